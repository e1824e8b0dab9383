"""A model in; out, the same model with names that a format allows."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import TypeVar

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.rewriting.report import Report
from fuzzcompile.model import (
    Apply,
    Condition,
    Expression,
    Input,
    Is,
    Model,
    Name,
    Not,
    Output,
    Requirement,
    Rule,
    Shape,
    Term,
    Trend,
)

_SHOWN = 6
_Variable = TypeVar("_Variable", Input, Output)


def spelling(ours: object, known: Mapping[str, object]) -> str:
    """A format's first name for something of ours, or "" if it has none."""
    return next((name for name, meaning in known.items() if meaning == ours), "")


def identifier(name: str) -> str:
    """ASCII letters, digits and `_`, with no digit first. Accents are dropped."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    word = re.sub(r"\W+", "_", letters, flags=re.ASCII)
    if word != name and not word.strip("_"):
        return "name"
    return word if re.match(r"\D", word) else f"_{word}"


def respelled(
    names: Iterable[str],
    spell: Callable[[str], str] = identifier,
    reserved: Collection[str] = (),
    *,
    ignore_case: bool = False,
) -> dict[str, str]:
    """A distinct legal spelling for each name. Those that are legal already keep theirs.

    `reserved` words are in lower case, and are avoided in any case.
    """
    key: Callable[[str], str] = str.casefold if ignore_case else str
    stems = {name: spell(name) for name in names}
    stems = {name: f"{stem}_" if stem.lower() in reserved else stem for name, stem in stems.items()}
    taken: set[str] = set()
    numbers = {key(stem): count(2) for stem in stems.values()}
    for name in sorted(stems, key=lambda name: stems[name] != name):
        stem = stems[name]
        while key(stems[name]) in taken:
            stems[name] = f"{stem}_{next(numbers[key(stem)])}"
        taken.add(key(stems[name]))
    return stems


def legal_names(
    model: Model,
    report: Report,
    spell: Callable[[str], str] = identifier,
    reserved: Collection[str] = (),
    *,
    ignore_case: bool = False,
) -> Model:
    """The model with its variables and terms `respelled`, and a warning if any changed.

    The names of the model and its blocks, which nothing refers to, are left to the writer.
    """
    variables = respelled(model.variables, spell, reserved, ignore_case=ignore_case)
    terms = {
        name: respelled((t.name for t in variable.terms), spell, reserved, ignore_case=ignore_case)
        for name, variable in model.variables.items()
    }
    changes = {
        f"{quoted(old)} as {quoted(new)}": None
        for spellings in (variables, *terms.values())
        for old, new in spellings.items()
        if old != new
    }
    if not changes:
        return model
    rest = f", and {len(changes) - _SHOWN} more" if len(changes) > _SHOWN else ""
    report.warn(f"names are respelled for {report.format}: {', '.join([*changes][:_SHOWN])}{rest}")
    return renamed(model, variables, terms)


def renamed(
    model: Model, variables: Mapping[str, str], terms: Mapping[str, Mapping[str, str]]
) -> Model:
    """The model under new names. Both maps have every variable, by its old name."""

    def formula(node: Expression) -> Expression:
        if isinstance(node, Apply):
            return replace(node, arguments=tuple(map(formula, node.arguments)))
        return replace(node, name=variables[node.name]) if isinstance(node, Name) else node

    def term(old: Term, owner: str) -> Term:
        definition = old.definition
        if not isinstance(definition, Shape):
            definition = replace(definition, expression=formula(definition.expression))
        return replace(old, name=terms[owner].get(old.name, old.name), definition=definition)

    def variable(old: _Variable) -> _Variable:
        new_terms = tuple(term(each, old.name) for each in old.terms)
        return replace(old, name=variables[old.name], terms=new_terms)

    def condition(node: Condition) -> Condition:
        if isinstance(node, Is):
            new = None if node.term is None else terms[node.variable].get(node.term, node.term)
            return replace(node, variable=variables[node.variable], term=new)
        if isinstance(node, Not):
            return replace(node, operand=condition(node.operand))
        return replace(node, operands=tuple(map(condition, node.operands)))

    def rule(old: Rule) -> Rule:
        conclusions = tuple(
            replace(c, variable=variables[c.variable], term=terms[c.variable].get(c.term, c.term))
            for c in old.conclusions
        )
        test = condition(old.condition) if old.condition else None
        return replace(old, condition=test, conclusions=conclusions)

    def requirement(old: Requirement) -> Requirement:
        claim = replace(old.claim, variable=variables[old.claim.variable])
        if isinstance(claim, Trend):
            claim = replace(claim, input=variables[claim.input])
        when = tuple(replace(each, variable=variables[each.variable]) for each in old.when)
        return replace(old, claim=claim, when=when)

    return replace(
        model,
        inputs=tuple(variable(each) for each in model.inputs),
        outputs=tuple(variable(each) for each in model.outputs),
        blocks=tuple(replace(b, rules=tuple(map(rule, b.rules))) for b in model.blocks),
        expectations=tuple(
            replace(
                test,
                inputs=tuple((variables[name], value) for name, value in test.inputs),
                outputs=tuple(replace(e, variable=variables[e.variable]) for e in test.outputs),
            )
            for test in model.expectations
        ),
        requirements=tuple(map(requirement, model.requirements)),
    )
