"""A Model -> the text of a `.fis` file, laid out as MATLAB saves it."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from fuzzcompile.diagnostics import listed, quoted
from fuzzcompile.formats.common.fuzzylite.writing.formulas import FORMULA_WORDS
from fuzzcompile.formats.common.fuzzylite.writing.names import RULE_WORDS
from fuzzcompile.formats.fis.outputs import points_of, with_plain_outputs
from fuzzcompile.formats.fis.rule_writer import OR, Row, written_rules
from fuzzcompile.formats.fis.term_writer import limited_to, written_term
from fuzzcompile.formats.fis.variables import SAMPLINGS, middle
from fuzzcompile.formats.fis.vocabulary import DEFUZZIFIERS, MATLAB, S_NORMS, T_NORMS, Method
from fuzzcompile.formats.rewriting import Report, legal_names, number, shared_operators
from fuzzcompile.model import Input, Model, Operators, Output, Shape, Variable
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.terms import has_only_singletons, landmarks

# fuzzylite spells each rule out and parses it again, so its keywords and functions are no names.
_RESERVED = RULE_WORDS | FORMULA_WORDS


def write(model: Model) -> str:
    report = Report("`.fis`")
    report.drop_extras(model)
    model = with_plain_outputs(legal_names(model, report, _speller(model)), report)
    rows = written_rules(model, report)
    sections = [_system(model, rows, report)]
    inputs = [variable.name for variable in model.inputs]
    groups: dict[str, Sequence[Variable]] = {"Input": model.inputs, "Output": model.outputs}
    for kind, variables in groups.items():
        for place, variable in enumerate(variables, 1):
            sections.append([f"[{kind}{place}]", *_variable(variable, inputs, report)])
    sections.append(["[Rules]", *(row.line(model) for row in rows)])
    _report_inputs(model.inputs, report)
    for output in model.outputs:
        _report_output(output, rows, report)
    report.finish()
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _unbroken(name: str) -> str:
    """Without what Octave or fuzzylite would take for the end of a name."""
    return "".join(c if c.isprintable() and c not in " =:,'\"[]#%" else "_" for c in name)


def _speller(model: Model) -> Callable[[str], str]:
    """Names must differ in their ASCII letters, digits, `_` and `.`: fuzzylite drops the rest."""

    def seen(name: str) -> str:
        return re.sub(r"[^\w.]", "", name, flags=re.ASCII)

    terms = (term.name for variable in model.variables.values() for term in variable.terms)
    names = dict.fromkeys([*model.variables, *terms])
    taken = {"", *_RESERVED}
    spellings: dict[str, str] = {}
    suffixes = count(1)
    for name in sorted(names, key=lambda name: seen(name) != name):
        spelling = _unbroken(name)
        while seen(spelling) in taken:
            spelling = f"{_unbroken(name)}_{next(suffixes)}"
        taken.add(seen(spelling))
        spellings[name] = spelling
    return spellings.__getitem__


def _system(model: Model, rows: Sequence[Row], report: Report) -> list[str]:
    if not (operators := shared_operators(model)):
        report.refuse("blocks with different operators")
        operators = Operators()
    numeric = [output for output in model.outputs if not output.categories] or [Output("")]
    first = numeric[0]
    for setting in ("defuzzifier", "aggregation"):
        for output in numeric:
            if getattr(output, setting) != getattr(first, setting):
                report.refuse(f"outputs that differ in their {setting}", output.span)
    weighted = first.defuzzifier in WEIGHTED_DEFUZZIFIERS
    shaped = any(isinstance(t.definition, Shape) for output in numeric for t in output.terms)
    joined = {row.connective == OR for row in rows if len(row.tests) - row.tests.count("0") > 1}

    def method(ours: str, known: Mapping[str, Method], used: bool = True) -> str:
        name = next(name for name, entry in known.items() if entry.ours == ours)
        if not used and MATLAB not in known[name].tools:
            return next(iter(known))
        if used:
            limited_to(known[name].tools, f"the method `{name}`", report)
        return name

    return [
        "[System]",
        f"Name='{_unbroken(model.name) or 'model'}'",
        f"Type='{('tsukamoto' if shaped else 'sugeno') if weighted else 'mamdani'}'",
        "Version=2.0",
        f"NumInputs={len(model.inputs)}",
        f"NumOutputs={len(model.outputs)}",
        f"NumRules={len(rows)}",
        f"AndMethod='{method(operators.conjunction, T_NORMS, False in joined)}'",
        f"OrMethod='{method(operators.disjunction, S_NORMS, True in joined)}'",
        f"ImpMethod='{method('product' if weighted else operators.implication, T_NORMS)}'",
        f"AggMethod='{method(first.aggregation or 'sum', S_NORMS)}'",
        f"DefuzzMethod='{method(first.defuzzifier, DEFUZZIFIERS)}'",
    ]


def _ends(variable: Variable) -> tuple[float, float]:
    """The range, or else the span of the terms."""
    if variable.range:
        return variable.range
    points = [x for term in variable.terms for x in landmarks(term.definition)]
    if isinstance(variable, Output):
        points = points or points_of(variable) or []
    low, high = min(points, default=0.0), max(points, default=0.0)
    return (low, high) if low < high else (low - 1 - abs(low), high + 1 + abs(high))


def _variable(variable: Variable, inputs: Sequence[str], report: Report) -> list[str]:
    if variable.categories:
        report.refuse(f"the categories of {quoted(variable.name)}", variable.span)
        return []
    ends = _ends(variable)
    if not variable.range:
        report.warn(f"{quoted(variable.name)} needs a range, and gets {_vector(ends)}")
    lines = [f"Name='{variable.name}'", f"Range={_vector(ends)}", f"NumMFs={len(variable.terms)}"]
    for place, term in enumerate(variable.terms, 1):
        function, values = written_term(term, variable, ends, inputs, report)
        lines.append(f"MF{place}='{term.name}':'{function}',{_vector(values)}")
    return lines


def _vector(values: Sequence[float]) -> str:
    return f"[{' '.join(map(number, values))}]"


def _report_inputs(inputs: Sequence[Input], report: Report) -> None:
    if clamped := [each.name for each in inputs if each.clamped and each.range]:
        report.warn(f"`.fis` does not clamp, so keep {listed(clamped)} within range")
    if defaulted := [each.name for each in inputs if each.default is not None]:
        report.warn(f"`.fis` has no defaults for inputs, so {listed(defaulted)} must be given")


def _report_output(output: Output, rows: Sequence[Row], report: Report) -> None:
    name, (low, high) = quoted(output.name), _ends(output)
    if output.keeps_previous or output.default != middle(low, high):
        report.warn(
            f"where no rule fires, {name} will be {middle(low, high):g}, the middle of its range"
        )
    if output.sampling not in (None, SAMPLINGS[MATLAB]):
        report.warn(f"`.fis` does not say how a set is sampled, so {name} loses that setting")
    if has_only_singletons(output):
        limited_to([], f"the singletons of {name}, unless a sample falls on each", report)
    if output.defuzzifier in ("smallest_of_maxima", "largest_of_maxima") and low < 0:
        report.warn(f"MATLAB compares the maxima of {name} by magnitude, and not by signed value")
    averaged = output.defuzzifier == "weighted_average"
    if averaged and any(output.name not in row.conclusions for row in rows):
        help = "MATLAB would count that rule as concluding 0"
        report.refuse(f"a Sugeno rule that leaves out {name}", output.span, help)
    if output.clamped and output.defuzzifier in WEIGHTED_DEFUZZIFIERS:
        points = points_of(output)
        if not (averaged and points and all(low <= point <= high for point in points)):
            report.refuse(f"the clamping of {name}", output.span)
