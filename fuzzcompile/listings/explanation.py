"""The reasons for one row's answers in; out, the parts of a document that tells them."""

import math
from collections.abc import Iterator, Sequence

from fuzzcompile.diagnostics import counted, series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.document import Bullets, Heading, Paragraph, Part
from fuzzcompile.listings.rule_words import describe_activation, describe_rule
from fuzzcompile.listings.variable_words import describe_merging
from fuzzcompile.listings.words import number, percent, value
from fuzzcompile.model import Model, Output
from fuzzcompile.model.accuracy import shortened, significant
from fuzzcompile.model.operators import TIE
from fuzzcompile.model.values import Value
from fuzzcompile.scoring.reasons import Amount, Contribution, Outcome, Reading, Reasons
from fuzzcompile.scoring.rulebook import concludes

_LONGEST_LIST = 10
_VISIBLE = 1e-4  # a smaller degree reads "almost 0"
_NEGLIGIBLE = 1e-3  # as a share


def explained(model: Model, reasons: Reasons) -> Iterator[Part]:
    inputs = {variable.name for variable in model.inputs}
    readings = {reading.variable.name: reading for reading in reasons.readings}
    yield Heading(2, "The inputs")
    if any(reading.degrees for reading in reasons.readings):
        yield Paragraph("A degree runs from 0 (false) to 1 (fully true).")
    yield Bullets([_input(reading) for name, reading in readings.items() if name in inputs])
    for outcome in reasons.outcomes:
        name = name_text(outcome.output.name)
        answer = (
            "has no answer"
            if outcome.answer is None
            else f"is {_shown(outcome.answer, outcome.output)}"
        )
        yield Heading(2, f"Why {name} {answer}")
        yield from _outcome(model, outcome)
        if (reading := readings.get(outcome.output.name)) and reading.degrees:
            yield Paragraph(f"For the rules that read {name}, that is {_degrees(reading)}.")


def _shown(answer: Value, output: Output) -> str:
    return value(shortened(answer, output, 6) if isinstance(answer, float) else answer or 0.0)


def _size(size: float) -> str:
    return number(significant(size, 4)) if size >= _VISIBLE else "almost 0"


def _shown_count(amounts: Sequence[Amount]) -> int:
    """How many of the ranked amounts to list. A short list is whole."""
    if len(amounts) <= _LONGEST_LIST / 2:
        return len(amounts)
    telling = min(max(sum(a.share >= _NEGLIGIBLE for a in amounts), 1), _LONGEST_LIST)
    return telling + (telling == len(amounts) - 1)  # to leave out one would save nothing


def _input(reading: Reading) -> str:
    variable, given, used = reading.variable, reading.given, reading.used
    name = name_text(variable.name)
    if used is None:
        return f"{name} is missing, and has no default."
    if given is None:
        opening = f"{name} is missing, so its default {value(used)} stands in"
    elif given != used and variable.range and variable.clamped:
        low, high = map(number, variable.range)
        opening = (
            f"{name} is {value(given)}, outside its range of {low} to {high}, so it is clamped "
            f"and counts as {value(used)}"
        )
    else:
        opening = f"{name} is {value(given)}{f' {variable.unit}' if variable.unit else ''}"
    if not variable.terms:
        return f"{opening}."
    fit = f"is {_degrees(reading)}" if reading.degrees else "fits none of its terms"
    return f"{opening}{'. That' if given != used else ', which'} {fit}."


def _degrees(reading: Reading) -> str:
    ranked = list(reading.degrees.items())
    if ranked[0][1].size < _VISIBLE:
        return f"far from all its terms, and nearest to {name_text(ranked[0][0])}"
    shown = [(term, degree) for term, degree in ranked if degree.size >= _VISIBLE][:_LONGEST_LIST]
    words = [f"{name_text(term)} to degree {_size(degree.size)}" for term, degree in shown]
    if rest := [degree for _, degree in ranked[len(shown) :] if degree.size >= _VISIBLE]:
        words.append(f"{len(rest):,} more to lesser degrees")
    return series(words)


def _outcome(model: Model, outcome: Outcome) -> Iterator[Part]:
    output = outcome.output
    if outcome.state == "missing":
        lacking = series([name_text(name) for name in outcome.lacking])
        verb = "has" if len(outcome.lacking) == 1 else "have"
        yield Paragraph(f"Its rules need {lacking}, which {verb} no value.")
        return
    if outcome.rules:
        yield from _rules(model, outcome)
    for numbers, method in _blocks_with_activation(model, output):
        yield Paragraph(f"An activation method governs rules {numbers}. {method}")
    if outcome.state == "unfired":
        yield Paragraph(_without_rules(outcome))
    elif output.categories:
        yield from _classes(outcome)
    elif outcome.contributions:
        yield from _numbers(outcome)


def _blocks_with_activation(model: Model, output: Output) -> Iterator[tuple[str, str]]:
    first = 1
    for block in model.blocks:
        if block.activation and any(concludes(rule, output) for rule in block.rules):
            yield (
                f"{first} to {first + len(block.rules) - 1}",
                describe_activation(block.activation),
            )
        first += len(block.rules)


def _rules(model: Model, outcome: Outcome) -> Iterator[Part]:
    rules, ranked = model.rules, list(outcome.rules.items())
    own = sum(concludes(rule, outcome.output) for rule in rules)
    faint = ranked[0][1].size < _VISIBLE and len(ranked) > 1
    opening = (
        f"{len(ranked):,} of its {counted(own, 'rule')} fired" if own > 1 else "Its rule fired"
    )
    if faint:
        yield Paragraph(
            f"{opening}, but only very faintly: no rule fits these inputs well, so treat the "
            "answer with care. The nearest rules decide, by their shares of all the strength:"
        )
    else:
        yield Paragraph(f"{opening}, the strongest first:" if len(ranked) > 1 else f"{opening}:")
    count = _shown_count([amount for _, amount in ranked])
    items = [
        f"Rule {rule}, {_strength(amount, faint)}: {describe_rule(rules[rule - 1])}"
        for rule, amount in ranked[:count]
    ]
    yield Bullets([*items, *_rest([amount for _, amount in ranked[count:]], "weaker rule")])
    if any(rules[rule - 1].weight != 1 for rule, _ in ranked[:count]):
        yield Paragraph("A rule's strength is how true its condition is, times its weight.")


def _strength(amount: Amount, as_share: bool) -> str:
    if as_share:
        return f"with a share of {_share(amount.share)}"
    return f"at strength {_size(amount.size)}"


def _share(share: float) -> str:
    """Of something above 0, so never 0%."""
    return percent(max(share, _NEGLIGIBLE / 10))


def _rest(amounts: Sequence[Amount], noun: str) -> Iterator[str]:
    if amounts:
        share = _share(sum(amount.share for amount in amounts))
        yield f"{counted(len(amounts), noun)}, with {share} of all the strength between them."


def _without_rules(outcome: Outcome) -> str:
    output, answer = outcome.output, outcome.answer
    cause = "No rule fired for these inputs"
    if outcome.rules:
        cause = "What these rules conclude covers nothing within the range, as if no rule had fired"
    result = (
        "and there is no default"
        if answer is None
        else f"so the default {_shown(answer, output)} stands in"
    )
    kept = (
        " In a series of rows, the previous answer would be kept." if output.keeps_previous else ""
    )
    return f"{cause}, {result}.{kept}"


def _classes(outcome: Outcome) -> Iterator[Part]:
    output, concluded = outcome.output, {part.term: part.level for part in outcome.contributions}
    priors = dict(zip(output.categories, output.priors, strict=True)) if any(output.priors) else {}
    scores = {label: level.size for label, level in concluded.items()}
    scores |= {label: scores.get(label, 0.0) + prior for label, prior in priors.items()}
    ranked = sorted(scores, key=lambda label: -scores[label])
    as_shares = not priors and max(scores.values(), default=0.0) < _VISIBLE

    def score(label: str) -> str:
        if as_shares:
            return f"has {_share(concluded[label].share)} of all the scores"
        if not priors:
            return f"scores {_size(scores[label])}"
        earned = _size(concluded[label].size) if label in concluded else "nothing"
        total = number(significant(scores[label], 4))
        return f"scores {total}: it starts at {number(priors[label])}, and its rules add {earned}"

    voting = output.defuzzifier == "vote"
    yield Paragraph(
        "Each rule votes for its class with its strength:"
        if voting
        else "Each class scores as much as its strongest rule:"
    )
    items = [f"{name_text(label)} {score(label)}." for label in ranked[:_LONGEST_LIST]]
    rest = len(ranked) - len(items)
    yield Bullets([*items, *([f"{rest:,} more scored less."] if rest else [])])
    merits = [scores[label] if priors else concluded[label].share for label in ranked]
    tied = [
        name_text(c)
        for c, m in zip(ranked, merits, strict=True)
        if math.isclose(m, merits[0], rel_tol=TIE)
    ]
    winner = _shown(outcome.answer, outcome.output)
    if len(tied) > 1:
        yield Paragraph(f"{series(tied)} tie. {winner} wins, since the model lists it first.")
    else:
        yield Paragraph(f"{winner} has the highest score, and wins.")


def _numbers(outcome: Outcome) -> Iterator[Part]:
    output, parts, answer = outcome.output, outcome.contributions, outcome.answer
    faint = parts[0].level.size < _VISIBLE and len(parts) > 1
    weighted = parts[0].value is not None
    count = _shown_count([part.level for part in parts])
    items = [_contribution(part, output, faint) for part in parts[:count]]
    one, several = ("proposes", "propose") if weighted else ("concludes", "conclude")
    yield Paragraph(f"Together they {several}:" if len(outcome.rules) > 1 else f"It {one}:")
    yield Bullets([*items, *_rest([part.level for part in parts[count:]], "other")])
    if answer is None:
        yield Paragraph("A formula is undefined for these inputs, so there is no answer.")
        return
    held = output.clamped and output.range and answer in output.range
    ending = ", an end of the range that the result is held within" if held else ""
    yield Paragraph(
        f"{describe_merging(output, len(parts))} Here that is {_shown(answer, output)}{ending}."
    )


def _contribution(part: Contribution, output: Output, faint: bool) -> str:
    term, strength = name_text(part.term), _strength(part.level, faint)
    if part.value is None:
        return f"{name_text(output.name)} is {term}, {strength}."
    proposal = _shown(part.value, output) if math.isfinite(part.value) else "An undefined value"
    if part.term != number(part.value):
        proposal += f" (from {term})"
    if output.defuzzifier == "weighted_average" and not faint:
        strength += f", which is {_share(part.level.share)} of the weight"
    return f"{proposal}, {strength}."
