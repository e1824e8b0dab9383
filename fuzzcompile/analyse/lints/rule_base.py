"""A model in; out, its rules by place, as the lints of rules share them."""

from collections.abc import Iterator

from fuzzcompile.analyse.lints.warning import Related, warning
from fuzzcompile.diagnostics import Diagnostic
from fuzzcompile.facts.conditions import Codes, operands
from fuzzcompile.facts.laws import Laws
from fuzzcompile.model import And, Conclusion, Model
from fuzzcompile.model.allowances import is_silenced
from fuzzcompile.model.editing import definitions_of


class RuleBase:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.rules = model.rules
        self.blocks = [block for block in model.blocks for _ in block.rules]
        self.outputs = {output.name: output for output in model.outputs}
        self.definitions = definitions_of(model)
        self.laws = Laws(model)
        codes = Codes()
        # Equal for conditions that differ only in order and brackets.
        self.conditions = [codes.of_all(operands(And, rule.condition)) for rule in self.rules]
        # What has been found to add nothing, whether or not that was silenced.
        self.idle: set[tuple[int, Conclusion]] = set()

    def live_conclusions(self) -> Iterator[tuple[int, Conclusion]]:
        for place, rule in enumerate(self.rules):
            for conclusion in rule.conclusions:
                if not self.idle or (place, conclusion) not in self.idle:
                    yield place, conclusion

    def this(self, place: int) -> str:
        """What a message calls the rule that it points at."""
        return "this rule" if self.rules[place].span else f"rule {place + 1}"

    def other(self, place: int) -> str:
        span = self.rules[place].span
        return f"the rule on line {span.line}" if span else f"rule {place + 1}"

    def warn(
        self, code: str, places: tuple[int, ...], message: str, fix: str, related: Related = ()
    ) -> Iterator[Diagnostic]:
        """A warning at the first of these rules, unless any of them silences it."""
        holders = (node for place in places for node in (self.rules[place], self.blocks[place]))
        if not is_silenced(code, self.model, *holders):
            span = self.rules[places[0]].span
            yield warning(code, message, span, fix, "the rule or its table", related)
