"""One `term:` line -> a Term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fuzzcompile.formats.common.fuzzylite.formula import read_formula
from fuzzcompile.formats.common.recipes import Recipe, same, unsigned_widths
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.model import Definition, Expression, Formula, Membership, Number, Shape, Term
from fuzzcompile.model.formulas import linear


def _sorted(kind: str) -> Recipe:
    return lambda *values: (kind, sorted(values))


def _two_sigmoids(kind: str) -> Recipe:
    return lambda left, rising, falling, right: (kind, (left, rising, right, falling))


_SHAPES: dict[str, tuple[str, Recipe]] = {
    "Arc": ("start end", same("arc")),
    "Bell": ("center width slope", unsigned_widths("bell", 1)),
    "Binary": ("start direction", lambda at, to: ("step_up" if to > at else "step_down", [at])),
    "Concave": ("inflection end", same("concave")),
    "Cosine": ("center width", same("cosine")),
    "Discrete": ("", same("points")),
    "Gaussian": ("mean sigma", unsigned_widths("gaussian", 1)),
    "GaussianProduct": ("mean sigma mean sigma", unsigned_widths("gaussian2", 1, 3)),
    "PiShape": ("left top_left top_right right", same("pi_shape")),
    "Ramp": ("start end", same("ramp")),
    "Rectangle": ("start end", _sorted("rectangle")),
    "SemiEllipse": ("start end", _sorted("semi_ellipse")),
    "Sigmoid": ("inflection slope", same("sigmoid")),
    "SigmoidDifference": ("left rising falling right", _two_sigmoids("sigmoid_difference")),
    "SigmoidProduct": ("left rising falling right", _two_sigmoids("sigmoid_product")),
    "Spike": ("center width", unsigned_widths("spike", 1)),
    "SShape": ("start end", same("s_shape")),
    "Trapezoid": ("left top_left top_right right", same("trapezoid")),
    "Triangle": ("left peak right", same("triangle")),
    "ZShape": ("start end", same("z_shape")),
}
_KINDS = {kind: kind for kind in (*_SHAPES, "Constant", "Linear", "Function")}
_MONOTONE = ("Arc", "Concave", "Ramp", "Sigmoid", "SShape", "ZShape")


@dataclass(frozen=True, slots=True)
class Scope:
    """What a term's meaning depends on."""

    variable: str
    weighting: str | None  # the type of a weighted defuzzifier
    inputs: Sequence[str]
    variables: Mapping[str, str]  # by their spellings
    log: Log


def read_term(line: Text, scope: Scope) -> Term:
    """A term whose definition is faulty gets a stand-in, so that its rules still find it."""
    name, *rest = line.words() or [line]
    if not name.text:
        raise line.unexpected("a term's name")
    definition = (Formula if scope.weighting else Membership)(Number(0.0))
    with scope.log:
        if not rest:
            raise line.after(name).unexpected("a kind of term, such as `Triangle`")
        return Term(name.text, _definition(rest[0], line.after(rest[0]), scope), span=name.span)
    return Term(name.text, definition, span=name.span)


def _definition(word: Text, rest: Text, scope: Scope) -> Definition:
    kind = word.choice("kind of term", _KINDS)
    if kind not in _SHAPES:
        expression = _expression(kind, word, rest, scope)
        return (Formula if scope.weighting else Membership)(expression, span=rest.span)
    if scope.weighting and (scope.weighting == "TakagiSugeno" or kind not in _MONOTONE):
        raise Mistake(
            f"the weighted defuzzifier of `{scope.variable}` gives no meaning to a `{kind}`",
            word.span,
            "`TakagiSugeno` weighs Constant, Linear and Function terms, and `Tsukamoto` weighs "
            f"{', '.join(_MONOTONE)}; `Centroid` takes any shape",
        )
    return _shape(kind, word, [value.number() for value in rest.words()], rest)


def _shape(kind: str, word: Text, values: list[float], rest: Text) -> Shape:
    parameters, recipe = _SHAPES[kind]
    count = len(parameters.split()) or len(values) // 2 * 2
    if len(values) not in (count, count + 1):
        wanted = f"{count} numbers ({', '.join(parameters.split())}) and an optional height"
        raise Mistake(f"`{kind}` takes {wanted}, but has {len(values)}", word.span)
    if kind == "Binary" and not (values[1] < values[0] or values[1] > values[0]):
        hint = "write `inf` or `-inf`"
        raise Mistake("the direction must lie above or below the start", rest.span, hint)
    ours, arranged = recipe(*values[:count])
    return Shape(ours, tuple(arranged), *values[count:], span=(rest if values else word).span)


def _expression(kind: str, word: Text, rest: Text, scope: Scope) -> Expression:
    if kind == "Function":
        return read_formula(rest, lambda name: _variable(name, scope))
    values = [value.number() for value in rest.words()]
    if kind == "Constant":
        if len(values) != 1:
            raise Mistake(f"`Constant` takes 1 number, but has {len(values)}", word.span)
        return Number(values[0], span=rest.span)
    count = len(scope.inputs)
    if len(values) not in (count, count + 1):
        wanted = f"a coefficient for each of the {count} inputs and an optional constant"
        raise Mistake(f"`Linear` takes {wanted}, but has {len(values)} numbers", word.span)
    return linear(sum(values[count:], 0.0), dict(zip(scope.inputs, values, strict=False)))


def _variable(word: Text, scope: Scope) -> str | None:
    """fuzzylite keeps `x` for a term's argument: the value, or in a conclusion the degree."""
    if word.text != "x":
        return scope.variables.get(word.text)
    if not scope.weighting:
        return scope.variable
    if "x" not in scope.variables:
        raise Mistake(
            "here `x` is the degree of the rule, which a conclusion's formula cannot read",
            word.span,
            "name an input instead",
        )
    scope.log.warn(
        "`x` is read as the variable `x`, while fuzzylite keeps that name for the rule's degree",
        word.span,
        "rename the variable to get the same results from both",
    )
    return scope.variables["x"]
