"""A Term -> what follows its name on a `term:` line."""

import math

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.common.fuzzylite.writing.formulas import formula_text
from fuzzcompile.formats.rewriting import Report, as_points, as_trapezoid, number
from fuzzcompile.formats.rewriting.shapes import as_ramp, has_vertical_edge
from fuzzcompile.model import (
    Apply,
    Expression,
    Formula,
    Input,
    Membership,
    Model,
    Number,
    Shape,
    Term,
    Variable,
)
from fuzzcompile.model.formulas import as_linear, names
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS

_SPELLED_ALIKE = (
    *("triangle", "trapezoid", "rectangle", "ramp", "gaussian", "bell", "sigmoid", "cosine"),
    *("sigmoid_difference", "sigmoid_product", "s_shape", "z_shape", "pi_shape", "spike"),
    *("concave", "arc"),
)
_KINDS = {
    **{kind: kind.title().replace("_", "") for kind in _SPELLED_ALIKE},
    **dict.fromkeys(("step_up", "step_down"), "Binary"),
    "gaussian2": "GaussianProduct",
    "points": "Discrete",
}
_ELLIPSES = ("arc", "semi_ellipse")  # version 6 lacks them
_TSUKAMOTO_CAVEATS = {
    "arc": "is unknown to fuzzylite 6",
    "concave": "gives other results in fuzzylite 6, and NaN at strength 0 in pyfuzzylite 8",
    "sigmoid": "gives no finite result at strength 0 or 1 in pyfuzzylite 8",
    **dict.fromkeys(("s_shape", "z_shape"), "gives other results in fuzzylite 6"),
}


def term_text(term: Term, variable: Variable, model: Model, report: Report) -> str:
    definition, where = term.definition, f"{quoted(term.name)} of {quoted(variable.name)}"
    if isinstance(definition, Membership):
        return f"Function {_held(definition.expression, variable)}"
    if isinstance(definition, Formula):
        _refuse_later_outputs(definition, variable, model, report)
        return _linear(definition, model) or f"Function {formula_text(definition.expression)}"
    if not isinstance(variable, Input) and variable.defuzzifier in WEIGHTED_DEFUZZIFIERS:
        return _monotone(definition, where, report)
    if definition.kind in _ELLIPSES:
        return f"Function {_ellipse(definition)}"
    shape = _nearest(definition)
    if shape.kind not in _KINDS:
        report.refuse(f"the `{shape.kind}` {where}", definition.span)
        return ""
    if shape.kind == "points" and has_vertical_edge(shape) and isinstance(variable, Input):
        report.warn(f"exactly on a vertical edge of {where}, fuzzylite may take the lower degree")
    return _shape(shape)


def needs_function(term: Term, model: Model) -> bool:
    definition = term.definition
    if isinstance(definition, Shape):
        return definition.kind in _ELLIPSES
    return isinstance(definition, Membership) or not _linear(definition, model)


def _linear(formula: Formula, model: Model) -> str | None:
    if not (found := as_linear(formula.expression)):
        return None
    constant, slopes = found
    if not slopes:
        return f"Constant {number(constant)}"
    coefficients = [slopes.pop(variable.name, 0.0) for variable in model.inputs]
    return None if slopes else f"Linear {' '.join(map(number, [*coefficients, constant]))}"


def _refuse_later_outputs(formula: Formula, owner: Variable, model: Model, report: Report) -> None:
    order = [output.name for output in model.outputs]
    for read in names(formula.expression):
        if read.name in order[order.index(owner.name) :]:
            report.refuse(
                f"a formula of {quoted(owner.name)} that reads the later {quoted(read.name)}",
                read.span,
                f"fuzzylite computes outputs in their order, so declare {quoted(read.name)} first",
            )


def _held(expression: Expression, variable: Variable) -> str:
    """fuzzylite does not keep a formula within 0..1 by itself. One that already is stays so."""
    match expression:
        case Apply("min", (Number(1.0), Apply("max", (Number(0.0), inner)))):
            expression = inner
        case Apply("+", (Apply("*", (Apply("*", (inner, _)), _)), _)) if (
            _capped(inner, inner) == expression
        ):
            expression = inner
    if isinstance(variable, Input):
        return f"min(1, max(0, {formula_text(expression, variable.name)}))"
    return formula_text(_capped(expression, expression), variable.name)


def _capped(value: Expression, progress: Expression) -> Expression:
    """0 up to a `progress` of 0, then `value`, and 1 from a `progress` of 1.

    pyfuzzylite samples an output's terms as arrays, on which its `min` and `max` fail.
    """
    started = Apply("*", (value, Apply(">", (progress, Number(0.0)))))
    between = Apply("*", (started, Apply("<", (progress, Number(1.0)))))
    return Apply("+", (between, Apply(">=", (progress, Number(1.0)))))


def _ellipse(shape: Shape) -> str:
    start, end = (formula_text(Number(value)) for value in shape.parameters)
    done = f"(x - {start}) / ({end} - {start})"
    if shape.kind == "arc":
        curve = f"sqrt(abs({done} * (2 - {done}))) * gt({done}, 0) * lt({done}, 1) + ge({done}, 1)"
    else:
        curve = f"2 * sqrt(abs({done} * (1 - {done}))) * gt(x, {start}) * lt(x, {end})"
    return curve if shape.height == 1 else f"{formula_text(Number(shape.height))} * ({curve})"


def _monotone(shape: Shape, where: str, report: Report) -> str:
    plain = as_ramp(shape) if as_points(shape) else shape
    if plain is None or plain.height != 1 or plain.kind not in ("ramp", *_TSUKAMOTO_CAVEATS):
        report.refuse(
            f"the Tsukamoto term {where}",
            shape.span,
            "fuzzylite inverts only a line, or one of its own curves, from degree 0 to degree 1",
        )
        return ""
    if caveat := _TSUKAMOTO_CAVEATS.get(plain.kind):
        report.warn(f"as a Tsukamoto term, `{plain.kind}` {caveat}")
    return _shape(plain)


def _nearest(shape: Shape) -> Shape:
    """The same set as a shape whose vertical edges have their tops in fuzzylite too."""
    first, last = shape.parameters[0], shape.parameters[-1]
    if shape.kind == "singleton":
        return Shape("rectangle", (first, first), shape.height)
    if shape.kind in ("s_shape", "z_shape") and first == last:
        return Shape("step_up" if shape.kind == "s_shape" else "step_down", (first,), shape.height)
    if shape.kind == "points" and has_vertical_edge(shape) and (found := as_trapezoid(shape)):
        return Shape("trapezoid", *found)
    return shape


def _shape(shape: Shape) -> str:
    values = list(shape.parameters)
    if shape.kind in ("step_up", "step_down"):
        values.append(math.inf if shape.kind == "step_up" else -math.inf)
    elif shape.kind in ("sigmoid_difference", "sigmoid_product"):
        values[2:] = values[3], values[2]
    if shape.height != 1:
        values.append(shape.height)
    return " ".join([_KINDS[shape.kind], *map(number, values)])
