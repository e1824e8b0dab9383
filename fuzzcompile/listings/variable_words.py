"""A variable in, plain sentences on its values and on how it gets them out."""

from fuzzcompile.diagnostics import series
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.words import norm, number, value
from fuzzcompile.model import Formula, Input, Output, Variable
from fuzzcompile.model.operators import SET_DEFUZZIFIERS, WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.sampling import TOOLS, sampling_of
from fuzzcompile.model.terms import has_only_singletons

_RESULTS = {
    "centroid": "The result is its centre of gravity.",
    "bisector": "The result is the value that splits its area in half.",
    "mean_of_maxima": "The result is the average of the values at which it is highest.",
    "smallest_of_maxima": "The result is the smallest value at which it is highest.",
    "largest_of_maxima": "The result is the largest value at which it is highest.",
    "weighted_average": "The result is the average of these values, weighted by strength.",
    "weighted_sum": "The result is the sum of these values, each multiplied by its strength.",
    "strongest": "The class of the strongest rule wins.",
    "vote": "Each rule votes for its class with its strength, and the highest total wins.",
}


def describe_values(variable: Variable) -> str:
    if variable.categories:
        return f"One of {series([name_text(category) for category in variable.categories], 'or')}."
    limits = " from {} to {}".format(*map(number, variable.range)) if variable.range else ""
    unit = f", in {variable.unit}" if variable.unit else ""
    return f"A number{limits}{unit}."


def describe_input(variable: Input) -> str:
    sentences = [describe_values(variable)]
    if variable.range:
        treatment = "counts as the nearer end" if variable.clamped else "is used as it is"
        sentences.append(f"A value outside this range {treatment}.")
    if variable.default is not None:
        sentences.append(f"If it is missing, {value(variable.default)} stands in.")
    return " ".join(sentences)


def describe_result(output: Output) -> str:
    """How the rules that fire become one answer, and what happens when none does."""
    sentences = [*_combination(output), _RESULTS[output.defuzzifier]]
    if sampling := sampling_of(output):
        sentences.append(
            f"It is found from {sampling.points:,} evenly spaced samples of the shape, as "
            f"{TOOLS[sampling.scheme]} does, and so is approximate."
        )
    if output.priors:
        starts = zip(output.categories, output.priors, strict=True)
        listed = series(
            [f"{number(prior)} for {name_text(category)}" for category, prior in starts]
        )
        sentences.append(f"The totals start at {listed}.")
    if output.categories:
        sentences.append("In a tie, the class listed first wins.")
    if output.clamped:
        sentences.append("A result outside the range is moved to the nearer end.")
    return " ".join([*sentences, _when_no_rule_fires(output)])


def describe_merging(output: Output, terms: int) -> str:
    """For an explanation, which has just listed the terms that the rules concluded."""
    sentences = [_RESULTS[output.defuzzifier]]
    if output.defuzzifier in SET_DEFUZZIFIERS:
        several = "The shapes of these terms, each limited by its strength, are merged into one."
        alone = "The shape of this term is limited by its strength."
        sentences.insert(0, several if terms > 1 else alone)
    if sampling := sampling_of(output):
        sentences.append(f"It is found from {sampling.points:,} samples of the shape.")
    return " ".join(sentences)


def _combination(output: Output) -> list[str]:
    joined = norm(output.aggregation or "sum")
    if output.defuzzifier in SET_DEFUZZIFIERS:
        sentences = [
            f"The shapes that the rules conclude are merged into one, by taking {joined} of their "
            "degrees at each value."
        ]
        if has_only_singletons(output):
            sentences.append("Its points have no width, so their heights stand for their areas.")
        return sentences
    if output.defuzzifier not in WEIGHTED_DEFUZZIFIERS:
        return []
    sentences = ["Each rule that fires proposes the value of its term."]
    if not all(isinstance(term.definition, Formula) for term in output.terms):
        sentences.append("A shape's value is where its degree equals the rule's strength.")
    if output.aggregation:
        sentences.append(
            f"Rules with the same term count as one, with {joined} of their strengths."
        )
    return sentences


def _when_no_rule_fires(output: Output) -> str:
    default = output.default
    outcome = "there is no answer" if default is None else f"the result is {value(default)}"
    if output.keeps_previous:
        return f"If no rule fires, the previous result is kept; without one, {outcome}."
    return f"If no rule fires, {outcome}."
