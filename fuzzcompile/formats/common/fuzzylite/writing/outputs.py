"""A model in; out, an equal one whose outputs use only what fuzzylite has, where there is one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.common.fuzzylite.writing.joining import with_one_rule_a_term
from fuzzcompile.formats.rewriting import Report, as_points
from fuzzcompile.formats.rewriting.shapes import has_vertical_edge
from fuzzcompile.model import (
    Apply,
    Conclusion,
    Definition,
    Formula,
    Membership,
    Model,
    Name,
    Number,
    Output,
    Shape,
    Term,
)
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import MAXIMA, WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.terms import has_only_singletons, singleton_position


def with_plain_outputs(model: Model, report: Report) -> Model:
    for output in model.outputs:
        if output.defuzzifier in WEIGHTED_DEFUZZIFIERS:
            model = _with_own_terms(model, output, report)
        elif has_only_singletons(output):
            model = _with_constants(model, output, report)
        elif output.terms:
            model = _with_complements(model, output)
    for output in model.outputs:
        model = with_one_rule_a_term(model, output, report)
    return model


def _with_constants(model: Model, output: Output, report: Report) -> Model:
    """The centroid of singletons as a weighted average, since sampling would miss them."""
    assert output.range
    places = [singleton_position(term.definition) or 0.0 for term in output.terms]
    if not (
        output.defuzzifier == "centroid"
        and all(isinstance(t.definition, Shape) and _is_full(t.definition) for t in output.terms)
        and all(output.range[0] <= place <= output.range[1] for place in places)
        and (output.aggregation == "sum" or len(set(places)) == len(places))
        and not any(conclusion.hedges for conclusion in _conclusions(model, output))
        and not _strengths_can_pass_one(model)
    ):
        report.refuse(
            f"the `{output.defuzzifier}` of the singletons of {quoted(output.name)}",
            output.span,
            "it can hold the centroid of distinct, unhedged singletons of height 1 in the range",
        )
    terms = tuple(
        replace(term, definition=Formula(Number(place)))
        for term, place in zip(output.terms, places, strict=True)
    )
    weighted = replace(output, terms=terms, defuzzifier="weighted_average", sampling=None)
    return _with_output(model, weighted, lambda conclusion: conclusion)


def _is_full(shape: Shape) -> bool:
    return any(degree == 1 for _, degree in as_points(shape) or ())


def _strengths_can_pass_one(model: Model) -> bool:
    return any(block.operators.disjunction == "sum" for block in model.blocks) or any(
        rule.weight > 1 or any(read.by_activation for read in propositions(rule.condition))
        for rule in model.rules
    )


def _with_complements(model: Model, output: Output) -> Model:
    """`then y is not low` as a new term `not_low`, since FLL's `not` changes the strength."""
    terms = {term.name: term for term in output.terms}
    read = _read_by_activation(model, output)
    edges_count = output.defuzzifier in MAXIMA or output.sampling
    complements: dict[str, str] = {}
    for name in dict.fromkeys(c.term for c in _conclusions(model, output) if c.hedges == ("not",)):
        definition = terms[name].definition
        rest = _complement(definition, output.name)
        if rest and name not in read and not (edges_count and has_vertical_edge(definition)):
            new = complements[name] = next(n for n in _numbered(f"not_{name}") if n not in terms)
            terms[new] = Term(new, rest)

    def complemented(conclusion: Conclusion) -> Conclusion:
        if conclusion.hedges != ("not",) or conclusion.term not in complements:
            return conclusion
        return replace(conclusion, term=complements[conclusion.term], hedges=())

    if not complements:
        return model
    return _with_output(model, replace(output, terms=tuple(terms.values())), complemented)


def _complement(definition: Definition, own: str) -> Definition | None:
    if points := as_points(definition):
        return Shape("points", tuple(chain(*((x, 1 - y) for x, y in points))))
    match definition:
        case Shape("sigmoid", (center, slope), 1.0):
            return Shape("sigmoid", (center, -slope))
        case Shape("s_shape" | "z_shape" as kind, (start, end), 1.0) if start < end:
            return Shape("z_shape" if kind == "s_shape" else "s_shape", (start, end))
        case Shape("gaussian", (mean, sigma), 1.0):
            square = Apply("^", (Apply("+", (Name(own), Number(-mean))), Number(2.0)))
            bump = Apply("exp", (Apply("/", (square, Number(-2 * sigma * sigma))),))
            return Membership(Apply("+", (Number(1.0), Apply("neg", (bump,)))))
    return None


def _with_own_terms(model: Model, output: Output, report: Report) -> Model:
    """A copy of a Tsukamoto term for each further rule, since version 8 joins a term's rules."""
    terms = {term.name: term for term in output.terms}
    spare = {t.name: _numbered(t.name) for t in output.terms if isinstance(t.definition, Shape)}
    if output.aggregation or not spare:
        return model
    read = _read_by_activation(model, output)

    def separate(conclusion: Conclusion) -> Conclusion:
        old = conclusion.term
        if old not in spare:
            return conclusion
        new = next(name for name in spare[old] if name == old or name not in terms)
        if new != old and old in read:
            construct = f"the activation of the Tsukamoto term {quoted(old)}, which rules share"
            report.refuse(construct, conclusion.span)
        terms[new] = replace(terms[old], name=new)
        return replace(conclusion, term=new)

    model = _with_output(model, output, separate)
    return _with_output(model, replace(output, terms=tuple(terms.values())), lambda same: same)


def _numbered(stem: str) -> Iterator[str]:
    return chain([stem], (f"{stem}_{number}" for number in count(2)))


def _conclusions(model: Model, output: Output) -> list[Conclusion]:
    return [conclusion for _, _, conclusion in model.concluding[output.name]]


def _read_by_activation(model: Model, output: Output) -> set[str | None]:
    return {read.term for read in model.testing[output.name] if read.by_activation}


def _with_output(model: Model, output: Output, change: Callable[[Conclusion], Conclusion]) -> Model:
    """The model with this output in place of its namesake, and the conclusions on it changed."""

    def changed(conclusions: tuple[Conclusion, ...]) -> tuple[Conclusion, ...]:
        return tuple(change(c) if c.variable == output.name else c for c in conclusions)

    blocks = tuple(
        replace(b, rules=tuple(replace(r, conclusions=changed(r.conclusions)) for r in b.rules))
        for b in model.blocks
    )
    outputs = tuple(output if old.name == output.name else old for old in model.outputs)
    return replace(model, outputs=outputs, blocks=blocks)
