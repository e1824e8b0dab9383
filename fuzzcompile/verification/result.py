"""What a target's run against the reference evaluator found in; out, how that reads."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fuzzcompile.diagnostics import counted, printable
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.model.values import Value


@dataclass(frozen=True, slots=True)
class Finding:
    """An output's worst row. None is a missing input, or no answer."""

    output: str
    error: float  # infinite for another class, or where only one side has an answer
    allowed: float
    inputs: Mapping[str, Value]
    got: Value
    expected: Value
    forgiven: int  # worse rows that were left out, since rounding decides the answer there

    @property
    def passed(self) -> bool:
        return self.error <= self.allowed

    def lines(self) -> Iterator[str]:
        if not self.error:
            found = "the same on every row"
        elif math.isinf(self.error):
            found = "another answer"
        else:
            found = f"largest error {self.error:.2g}, allowed {self.allowed:.2g}"
        yield f"{name_text(self.output)}: {found}"
        if self.error:
            where = ", ".join(
                f"{name_text(name)} = {_shown(value, 'missing')}"
                for name, value in self.inputs.items()
            )
            got, expected = (_shown(value, "no answer") for value in (self.got, self.expected))
            yield f"  got {got}, expected {expected}"
            yield f"  at {where}"
        if self.forgiven:
            yield f"  leaving out {counted(self.forgiven, 'row')} where rounding decides the answer"


@dataclass(frozen=True, slots=True)
class Verification:
    target: str
    rows: int
    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    def __str__(self) -> str:
        verdict = "within" if self.passed else "BEYOND"
        lines = [line for finding in self.findings for line in finding.lines()]
        lines.append(
            f"On {counted(self.rows, 'row')}, the {self.target} code is {verdict}"
            " the promised accuracy."
        )
        return "\n".join(map(printable, lines))


def _shown(value: Value, blank: str) -> str:
    if value is None:
        return blank
    return name_text(value) if isinstance(value, str) else repr(value)
