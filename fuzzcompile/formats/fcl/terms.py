"""One `TERM` statement -> a Term; and terms -> the range that jFuzzyLogic infers from them."""

import math
from collections.abc import Iterable
from dataclasses import replace

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.common.fuzzylite import terms as fuzzylite
from fuzzcompile.formats.common.text import Mistake, Text
from fuzzcompile.formats.fcl.dialects import FUZZYLITE_TERMS, Context
from fuzzcompile.formats.fcl.formula import read_function
from fuzzcompile.formats.fcl.sections import Statement
from fuzzcompile.formats.fcl.words import Words, joined
from fuzzcompile.model import Apply, Definition, Formula, Membership, Name, Number, Shape, Term
from fuzzcompile.model.shapes import SHAPES
from fuzzcompile.model.terms import landmarks, shape_fault

_SHAPES = {  # our kind, and its parameters in the order that jFuzzyLogic lists them
    "TRIAN": ("triangle", "left peak right"),
    "TRAPE": ("trapezoid", "left top_left top_right right"),
    "GAUSS": ("gaussian", "mean sigma"),
    "GAUSS2": ("gaussian2", "left_mean left_sigma right_mean right_sigma"),
    "GBELL": ("bell", "width slope center"),
    "SIGM": ("sigmoid", "slope center"),
    "DSIGM": ("sigmoid_difference", "left_slope left right_slope right"),
    "COSINE": ("cosine", "width center"),
}
_KINDS = {kind: kind for kind in (*_SHAPES, "FUNCTION", "SINGLETONS", *FUZZYLITE_TERMS)}


def read_term(statement: Statement, variable: str, weighted: bool, context: Context) -> Term:
    """A term whose definition is faulty gets a stand-in, so that its rules still find it."""
    words = Words(statement.words)
    words.take()
    name = words.name("a term's name")
    definition: Definition = (Formula if weighted else Membership)(Number(0.0))
    with context.log:
        words.assignment()
        definition = _definition(name, words, variable, weighted, context)
    return Term(name.text, definition, span=name.span)


def _definition(
    name: Text, words: Words, variable: str, weighted: bool, context: Context
) -> Definition:
    first, whole = words.next, words.rest()
    if not whole:
        raise first.unexpected("a number, points such as `(0, 1) (5, 0)`, or a shape")
    is_variable = not whole[1:] and context.variables.declared(first.text) in context.variables
    if first.is_number() or is_variable:
        return _single_value(words, weighted, context)
    kind = "points" if first.text == "(" else words.take().choice("kind of term", _KINDS)
    if kind in FUZZYLITE_TERMS or (context.fuzzylite and kind in ("COSINE", "FUNCTION")):
        weighting = "Automatic" if weighted else None
        scope = fuzzylite.Scope(variable, weighting, context.inputs, context.variables, context.log)
        return _overrun(fuzzylite.read_term(joined([name, *whole]), scope).definition, context)
    if kind == "FUNCTION":
        if not weighted:
            message = "a `FUNCTION` is supported only as a conclusion"
            raise Mistake(message, first.span, "use it in a `DEFUZZIFY` with `METHOD : COGF`")
        text = joined(whole).after(first)
        return Formula(read_function(text, context.variables), span=first.span)
    if kind in _SHAPES:
        definition = _shape(kind, first, words)
    else:
        points = _points(words)
        if kind == "SINGLETONS":
            if weighted and len(points) == 1 and points[0][1] == 1:
                return Formula(Number(points[0][0]), span=first.span)
            points = [(x, level) for x, y in sorted(points) for level in (0.0, y, 0.0)]
        values = tuple(value for point in points for value in point)
        definition = Shape("points", values, span=first.span)
    if weighted:
        raise Mistake(
            f"the method of {quoted(variable)} weighs single values, but this term is a set",
            first.span,
            "give the term one number, or write `METHOD : COG`",
        )
    return definition


def _single_value(words: Words, weighted: bool, context: Context) -> Definition:
    word = words.next
    if weighted and not word.is_number():
        return Formula(Name(context.variables.declared(word.text), span=word.span))
    value = words.number("a term's position")
    words.end()
    if weighted:
        return Formula(Number(value), span=word.span)
    if not context.fuzzylite:
        return Shape("singleton", (value,), span=word.span)
    message = "in fuzzylite's dialect, this number is a constant degree and not a singleton"
    context.log.warn(message, word.span, "for a singleton, write `Rectangle` and the value twice")
    return Membership(Number(value), span=word.span)


def _points(words: Words) -> list[tuple[float, float]]:
    points: list[tuple[float, float]] = []
    while words.keyword or not points:
        words.expect("(", "`(` or `;`" if points else "`(`")
        x = words.number("a point's position")
        words.expect(",")
        points.append((x, words.number("a point's degree")))
        words.expect(")")
        words.accept(",")
    return points


def _shape(keyword: str, word: Text, words: Words) -> Shape:
    kind, order = _SHAPES[keyword]
    names, values = order.split(), []
    while words.keyword:
        values.append(words.number("a shape's parameter"))
    if len(values) != len(names):
        wanted = f"{len(names)} numbers ({', '.join(names)})"
        raise Mistake(f"`{keyword}` takes {wanted}, but has {len(values)}", word.span)
    given = dict(zip(names, values, strict=True))
    if kind == "cosine":
        given["width"] *= 2  # it is measured from the centre
    return Shape(kind, tuple(given[name] for name in SHAPES[kind].parameters), span=word.span)


def without_negative_part(term: Term, variable: str) -> Term:
    """`DSIGM` is 0 where its second sigmoid is the higher, while our shape takes the distance."""
    shape = term.definition
    if not isinstance(shape, Shape) or shape.kind != "sigmoid_difference" or shape_fault(shape):
        return term
    left, rise, right, fall = shape.parameters
    if rise == fall and rise * (right - left) >= 0:
        return term

    def sigmoid(center: float, slope: float) -> Apply:
        offset = Apply("+", (Name(variable), Number(-center)))
        growth = Apply("exp", (Apply("*", (Number(-slope), offset)),))
        return Apply("/", (Number(1.0), Apply("+", (Number(1.0), growth))))

    difference = Apply("+", (sigmoid(left, rise), Apply("neg", (sigmoid(right, fall),))))
    return replace(term, definition=Membership(difference, span=shape.span))


def _overrun(definition: Definition, context: Context) -> Definition:
    """fuzzylite cuts off a trapezoid's top where it runs past a foot."""
    if not (isinstance(definition, Shape) and definition.kind == "trapezoid"):
        return definition
    left, top_left, top_right, right = definition.parameters
    cut = replace(definition, parameters=(left, max(left, top_left), min(top_right, right), right))
    if not shape_fault(definition) or shape_fault(cut):
        return definition
    points = " ".join(f"{value:g}" for value in cut.parameters)
    message = f"this top runs past a foot, so as in fuzzylite it is `Trapezoid {points}`"
    context.log.warn(message, definition.span)
    return cut


def extent(shapes: Iterable[Shape]) -> tuple[float, float] | None:
    """The stretch that shapes cover, or None if it has no width."""
    ends = [x for shape in shapes if not shape_fault(shape) for x in _ends(shape)]
    if ends and 0 < max(ends) - min(ends) < math.inf:
        return min(ends), max(ends)
    return None


def _ends(shape: Shape) -> list[float]:
    """Endless tails are cut where jFuzzyLogic cuts them."""
    pairs = list(zip(shape.parameters[::2], shape.parameters[1::2], strict=False))
    match shape.kind, shape.parameters:
        case "gaussian", (mean, sigma):
            return [mean - 4 * sigma, mean + 4 * sigma]
        case "gaussian2", (left, left_sigma, right, right_sigma):
            return [left - 4 * left_sigma, right + 4 * right_sigma]
        case "bell", (center, width, slope):
            reach = width * 999 ** min(0.5 / slope, 100)
            return [center - reach, center + reach]
        case kind, _ if kind.startswith("sigmoid"):
            return [center + side / slope for center, slope in pairs for side in (-9, 9)]
    return landmarks(shape)
