"""A model from FLL or FCL -> warnings where fuzzylite, which works in file order, differs."""

from fuzzcompile.formats.common.text import Log
from fuzzcompile.model import Formula, Model
from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import propositions


def warn_of_differences(model: Model, log: Log) -> None:
    _leaking_hedges(model, log)
    _early_activations(model, log)
    _early_values(model, log)


def _leaking_hedges(model: Model, log: Log) -> None:
    for rule in model.rules:
        if first := next((c for c in rule.conclusions[:-1] if c.degree_hedges), None):
            log.warn(
                "fuzzylite lets this hedge change the rule's later conclusions too; here it "
                "changes only its own, so results differ",
                first.span,
                "give each hedged conclusion a rule of its own to get the same results from both",
            )


def _early_activations(model: Model, log: Log) -> None:
    rules = model.rules
    last = {(c.variable, c.term): place for place, r in enumerate(rules) for c in r.conclusions}
    for place, rule in enumerate(rules):
        for read in propositions(rule.condition):
            if read.by_activation and last.get((read.variable, read.term or ""), -1) > place:
                log.warn(
                    f"a later rule also concludes `{read.variable} is {read.term}`; it counts "
                    "here but not in fuzzylite, so results differ",
                    read.span,
                    "move this rule below that one to get the same results from both",
                )


def _early_values(model: Model, log: Log) -> None:
    places = {output.name: place for place, output in enumerate(model.outputs)}
    for place, output in enumerate(model.outputs):
        formulas = [t.definition for t in output.terms if isinstance(t.definition, Formula)]
        for read in (name for formula in formulas for name in names(formula.expression)):
            if places.get(read.name, -1) > place:
                log.warn(
                    f"`{read.name}` is declared later, so fuzzylite reads its value from the "
                    "previous call; here it is the current one",
                    read.span,
                    f"declare it before `{output.name}` to get the same results from both",
                )
