"""Two models in; out, a sentence for each thing that differs in what they say.

Variables and terms are matched by name, and rules by content, whatever the order of the rules and
of their conditions. Comments and layout do not count.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from fuzzcompile.diagnostics import counted, listed, quoted
from fuzzcompile.formats.dsl import phrases
from fuzzcompile.formats.dsl.methods import activation_text, sampling_text
from fuzzcompile.formats.dsl.vocabulary import RULE_SETTINGS
from fuzzcompile.model import And, Condition, Input, Is, Model, Not, Operators, Or, Rule, Variable

Renames = dict[tuple[str, str | None], str]


def changes(a: Model, b: Model) -> list[str]:
    """What turns `a` into `b`. Empty if they say the same."""
    renames: Renames = dict(_renames(a, b))
    return [
        *_changed("the model's name", quoted(a.name), quoted(b.name)),
        *_variables("input", a.inputs, b.inputs, renames),
        *_variables("output", a.outputs, b.outputs, renames),
        *_rules(a, b, renames),
        *_activations(a, b),
        *_expectations(a, b),
        *_requirements(a, b),
    ]


def _changed(what: str, old: str, new: str) -> Iterator[str]:
    if old != new:
        yield f"changed {what} from {old} to {new}"


def _renames(a: Model, b: Model) -> Iterator[tuple[tuple[str, str], str]]:
    """A term is renamed if its name is gone and a new one has its definition."""
    theirs = b.variables
    for name, old in a.variables.items():
        new = theirs.get(name, old)
        old_names, new_names = ({term.name for term in each.terms} for each in (old, new))
        arrivals = {t.definition: t.name for t in reversed(new.terms) if t.name not in old_names}
        for term in old.terms:
            if term.name not in new_names and term.definition in arrivals:
                yield (name, term.name), arrivals.pop(term.definition)


def _variables(
    kind: str, a: Sequence[Variable], b: Sequence[Variable], renames: Renames
) -> Iterator[str]:
    old, new = ({variable.name: variable for variable in side} for side in (a, b))
    yield from (f"removed the {kind} {quoted(name)}" for name in old if name not in new)
    yield from (f"added the {kind} {quoted(name)}" for name in new if name not in old)
    common, reordered = [n for n in old if n in new], [n for n in new if n in old]
    if common != reordered:
        yield f"reordered the {kind}s as {listed(new)}"
    for name in common:
        before, after = _settings(old[name]), _settings(new[name])
        for setting, value in before.items():
            yield from _changed(f"the {setting} of {quoted(name)}", value, after[setting])
        yield from _terms(old[name], new[name], renames)


def _settings(variable: Variable) -> dict[str, str]:
    default = variable.default
    if default is not None:
        default = quoted(default) if isinstance(default, str) else phrases.number_text(default)
    settings = {
        "range": "..".join(map(phrases.number_text, variable.range or ())),
        "categories": ", ".join(map(quoted, variable.categories)),
        "unit": variable.unit and quoted(variable.unit),
        "default": default,
        "clamping": "on" if variable.clamped else "off",
    }
    if not isinstance(variable, Input):
        settings |= {
            "defuzzifier": variable.defuzzifier,
            "aggregation": variable.aggregation,
            "sampling": sampling_text(variable.sampling) if variable.sampling else None,
            "priors": ", ".join(map(phrases.number_text, variable.priors)),
            "`keep previous`": "on" if variable.keeps_previous else "off",
        }
    return {setting: value or "none" for setting, value in settings.items()}


def _terms(a: Variable, b: Variable, renames: Renames) -> Iterator[str]:
    new = {term.name: phrases.definition_text(term.definition) for term in b.terms}
    owner = quoted(a.name)
    for term in a.terms:
        what = f"the term {quoted(term.name)} of {owner}"
        if name := renames.get((a.name, term.name)):
            del new[name]
            yield f"renamed {what} to {quoted(name)}"
        elif term.name in new:
            yield from _changed(what, phrases.definition_text(term.definition), new.pop(term.name))
        else:
            yield f"removed {what}"
    yield from (f"added the term {quoted(name)} = {text} to {owner}" for name, text in new.items())


@dataclass(frozen=True, slots=True)
class _Stated:
    """A rule, with keys that ignore order and follow renamed terms."""

    rule: Rule
    operators: Operators
    condition: Hashable
    conclusions: Hashable

    def __str__(self) -> str:
        return f"`{phrases.rule_text(self.rule)}`"


def _stated(model: Model, renames: Renames) -> list[_Stated]:
    def key(condition: Condition | None) -> Hashable:
        if isinstance(condition, Is):
            term = renames.get((condition.variable, condition.term), condition.term)
            return condition.variable, term, condition.hedges, condition.by_activation
        if isinstance(condition, Not):
            return Not, key(condition.operand)
        if isinstance(condition, And | Or):
            parts = Counter(map(key, condition.operands))
            return isinstance(condition, And), frozenset(parts.items())
        return None

    def drawn(rule: Rule) -> Hashable:
        each = (
            replace(c, term=renames.get((c.variable, c.term), c.term)) for c in rule.conclusions
        )
        return frozenset(Counter(each).items())

    return [
        _Stated(rule, block.operators, key(rule.condition), drawn(rule))
        for block in model.blocks
        for rule in block.rules
    ]


def _paired(
    old: list[_Stated], new: list[_Stated], key: Callable[[_Stated], Hashable]
) -> list[tuple[_Stated, _Stated]]:
    """Takes the rules that agree in `key` out of both lists."""
    waiting = defaultdict(list)
    for place in reversed(range(len(new))):
        waiting[key(new[place])].append(place)
    partners = {at: same.pop() for at, each in enumerate(old) if (same := waiting.get(key(each)))}
    pairs = [(old[at], new[place]) for at, place in partners.items()]
    for side, taken in ((old, set(partners)), (new, set(partners.values()))):
        side[:] = [each for place, each in enumerate(side) if place not in taken]
    return pairs


def _rules(a: Model, b: Model, renames: Renames) -> Iterator[str]:
    old, new = _stated(a, renames), _stated(b, {})
    overall = [{each.operators for each in side} for side in (old, new)]
    _paired(old, new, lambda s: (s.condition, s.conclusions, s.rule.weight, s.operators))
    moved = _paired(old, new, lambda s: (s.condition, s.conclusions, s.rule.weight))
    reweighted = _paired(old, new, lambda s: (s.condition, s.conclusions))
    redirected = _paired(
        old, new, lambda s: (s.condition, frozenset(c.variable for c in s.rule.conclusions))
    )
    if all(len(side) == 1 for side in overall):
        yield from _operators(overall[0].pop(), overall[1].pop())
    else:
        pairs = (*moved, *reweighted, *redirected)
        for pair, count in Counter((x.operators, y.operators) for x, y in pairs).items():
            yield from (f"{change} in {counted(count, 'rule')}" for change in _operators(*pair))
    for before, after in reweighted:
        weights = (phrases.number_text(each.rule.weight) for each in (before, after))
        yield from _changed(
            f"the weight of `{phrases.rule_text(replace(after.rule, weight=1))}`", *weights
        )
    for before, after in redirected:
        yield f"changed the rule {before} to end `{phrases.rule_clauses(after.rule)[-1]}`"
    yield from (f"removed the rule {each}" for each in old)
    yield from (f"added the rule {each}" for each in new)


def _operators(a: Operators, b: Operators) -> Iterator[str]:
    for setting, field in RULE_SETTINGS.items():
        yield from _changed(f"`{setting}`", getattr(a, field), getattr(b, field))


def _activations(a: Model, b: Model) -> Iterator[str]:
    """Under an activation method it also counts which rules share a block, and in what order."""
    old, new = ([(x.activation, x.rules) for x in m.blocks if x.activation] for m in (a, b))
    before, after = (
        ", ".join(activation_text(x) for x, _ in side) or "none" for side in (old, new)
    )
    yield from _changed("the activation", before, after)
    if before == after and old != new:
        yield f"changed the rules, or their order, under the activation {after}"


def _expectations(a: Model, b: Model) -> Iterator[str]:
    old, new = Counter(a.expectations), Counter(b.expectations)
    for verb, lines in (("removed", old - new), ("added", new - old)):
        if lines:
            yield f"{verb} {counted(lines.total(), '`expect` line')}"


def _requirements(a: Model, b: Model) -> Iterator[str]:
    old, new = Counter(a.requirements), Counter(b.requirements)
    for verb, lines in (("removed", old - new), ("added", new - old)):
        yield from (f"{verb} `{phrases.requirement_text(line)}`" for line in lines)
