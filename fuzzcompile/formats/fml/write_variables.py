"""Variables -> the elements of a `knowledgeBase`."""

import math
from collections import Counter
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.fml.vocabulary import DEFUZZIFIERS, S_NORMS, SAMPLING
from fuzzcompile.formats.rewriting import Report, as_points, as_trapezoid, number
from fuzzcompile.formats.rewriting.names import spelling
from fuzzcompile.limits import LARGEST_NUMBER
from fuzzcompile.model import Formula, Input, Model, Output, Shape, Term, Variable
from fuzzcompile.model.formulas import as_linear
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.shapes import Point
from fuzzcompile.model.terms import landmarks

Domain = tuple[float, float]

_EVERYWHERE = (-LARGEST_NUMBER, LARGEST_NUMBER)
_SAME_PARAMETERS = {
    "gaussian": "gaussianShape",
    "gaussian_up": "rightGaussianShape",
    "gaussian_down": "leftGaussianShape",
    "s_shape": "sShape",
    "z_shape": "zShape",
}


def family(output: Output) -> str:
    """`mamdani`, `tsk` or `tsukamoto`, as in the tags of rule bases."""
    if output.defuzzifier in SET_DEFUZZIFIERS:
        return "mamdani"
    return "tsk" if any(isinstance(t.definition, Formula) for t in output.terms) else "tsukamoto"


def input_element(variable: Input, report: Report) -> Element:
    if variable.default is not None:
        report.warn(f"FML has no defaults for inputs, so {quoted(variable.name)} loses its own")
    element = _element("fuzzyVariable", variable, "input", report)
    element.extend(set_element(term, variable, report) for term in variable.terms)
    return element


def output_element(output: Output, model: Model, report: Report) -> Element:
    name, kind = quoted(output.name), family(output)
    tag = "fuzzyVariable" if kind == "mamdani" else f"{kind}Variable"
    element = _element(tag, output, "output", report)
    if kind == "mamdani":
        element.set("accumulation", spelling(output.aggregation, S_NORMS))
        element.set("defuzzifier", spelling(output.defuzzifier, DEFUZZIFIERS))
        if output.aggregation not in S_NORMS.values():
            report.refuse(f"the aggregation `{output.aggregation}` of {name}", output.span)
        if output.sampling not in (None, SAMPLING):
            report.refuse(f"the sampling of {name}", output.span, "leave it out, to integrate")
    else:
        element.set("combination", "WA")
        _check_weighting(output, model, report)
    default = output.default
    if output.clamped and output.range and isinstance(default, int | float):
        default = min(max(default, output.range[0]), output.range[1])
    element.set("defaultValue", number(default) if isinstance(default, int | float) else "NaN")
    if output.keeps_previous:
        report.warn(f"FML cannot keep a previous value, so {name} gives its default instead")
    for term in output.terms:
        if kind == "tsk":
            element.append(_tsk_element(term, model, report))
        else:
            element.append(set_element(term, output, report))
    return element


def set_element(term: Term, variable: Variable, report: Report) -> Element:
    inverted = isinstance(variable, Output) and family(variable) == "tsukamoto"
    element = Element("tsukamotoTerm" if inverted else "fuzzyTerm", name=term.name)
    definition, domain = term.definition, variable.range or _EVERYWHERE
    shape = None
    if points := as_points(definition):
        assert isinstance(definition, Shape)
        shape = _flank(points) if inverted else _straight(definition, domain)
        if shape is None:
            shape = _point_set(points, inverted)
    elif isinstance(definition, Shape) and definition.height == 1:
        shape = _curved(definition, domain, inverted)
    if shape is not None:
        element.append(shape)
    elif isinstance(definition, Shape):
        height = f" of height {definition.height:g}" * (definition.height != 1)
        report.refuse(f"the {definition.kind} {quoted(term.name)}{height}", term.span)
    else:
        report.refuse(f"the membership formula {quoted(term.name)}", term.span)
    return element


def _element(tag: str, variable: Variable, role: str, report: Report) -> Element:
    element, name = Element(tag, name=variable.name), quoted(variable.name)
    if unit := "".join(c for c in variable.unit if c.isprintable()):
        element.set("scale", unit)
    if unit != variable.unit:
        report.warn(f"the unit of {name} loses its unprintable characters")
    if tag != "tskVariable":
        low, high = variable.range or _EVERYWHERE
        element.attrib |= {"domainleft": number(low), "domainright": number(high)}
        if not variable.range:
            report.warn(f"FML needs a domain for {name}, so it gets ±{LARGEST_NUMBER:g}")
    elif variable.range:
        report.warn(f"FML has no range for a Takagi-Sugeno output, so {name} loses its own")
    element.set("type", role)
    return element


def _check_weighting(output: Output, model: Model, report: Report) -> None:
    name = quoted(output.name)
    if output.defuzzifier != "weighted_average":
        report.refuse(f"the defuzzifier `{output.defuzzifier}` of {name}", output.span)
    uses = Counter(c.term for _, _, c in model.concluding[output.name])
    adds = output.aggregation is None or (output.aggregation, family(output)) == ("sum", "tsk")
    if not adds and max(uses.values(), default=0) > 1:
        report.refuse(f"joining each term of {name} by `{output.aggregation}`", output.span)
    if output.clamped and not all(_stays_within(term, output) for term in output.terms):
        report.refuse(f"the clamping of {name}", output.span)


def _stays_within(term: Term, output: Output) -> bool:
    low, high = output.range or _EVERYWHERE
    if isinstance(definition := term.definition, Formula):
        line = as_linear(definition.expression)
        return line is not None and not any(line[1].values()) and low <= line[0] <= high
    bounded = isinstance(definition, Shape) and definition.kind in ("ramp", "s_shape", "z_shape")
    return bounded and all(low <= x <= high for x in landmarks(definition))


def _tsk_element(term: Term, model: Model, report: Report) -> Element:
    definition, name = term.definition, quoted(term.name)
    line = as_linear(definition.expression) if isinstance(definition, Formula) else None
    constant, slopes = line or (0.0, {})
    values = [constant, *(slopes.pop(variable.name, 0.0) for variable in model.inputs)]
    if not isinstance(definition, Formula):
        report.refuse(f"the shape {name} among numbers and formulas", term.span)
    elif not line or slopes or not all(map(math.isfinite, values)):
        report.refuse(f"the formula {name}, which is not linear in the inputs", term.span)
    order = any(values[1:])
    element = Element("tskTerm", name=term.name, order=str(int(order)))
    for value in values if order else values[:1]:
        SubElement(element, "tskValue").text = number(value)
    return element


def _shape(tag: str, *values: float) -> Element:
    return Element(tag, {f"param{n}": number(value) for n, value in enumerate(values, 1)})


def _flank(points: list[Point]) -> Element | None:
    """A Tsukamoto term is only inverted, so its slope is all that counts."""
    match [(a, b) for a, b in pairwise(points) if a[0] < b[0] and a[1] != b[1]]:
        case [((left, start), (right, end))] if {start, end} == {0, 1}:
            return _shape("rightLinearShape" if end else "leftLinearShape", left, right)
    return None


def _straight(shape: Shape, domain: Domain) -> Element | None:
    (a, b, c, d), height = as_trapezoid(shape) or ((0, 0, 0, 0), 0)
    if height != 1:
        return None
    if a == b and c == d:
        left = min(domain[0], c - 1) if math.isinf(a) else a
        right = max(domain[1], b + 1) if math.isinf(d) else d
        return _shape("singletonShape", a) if a == d else _shape("rectangularShape", left, right)
    if math.isinf(a):
        return _shape("leftLinearShape", c, d)
    if math.isinf(d):
        return _shape("rightLinearShape", a, b)
    return _shape("triangularShape", a, b, d) if b == c else _shape("trapezoidShape", a, b, c, d)


def _point_set(points: list[Point], inverted: bool) -> Element:
    element = Element("pointSetMonotonicShape" if inverted else "pointSetShape")
    element.extend(Element("point", x=number(x), y=number(y)) for x, y in points)
    return element


def _curved(shape: Shape, domain: Domain, inverted: bool) -> Element | None:
    match shape.kind, shape.parameters:
        case "z_shape" | "s_shape", (start, end) if start == end:
            step = Shape("step_up" if shape.kind == "s_shape" else "step_down", (start,))
            return None if inverted else _straight(step, domain)
        case kind, values if kind in _SAME_PARAMETERS:
            return _shape(_SAME_PARAMETERS[kind], *values)
        case "gaussian2", (a, sigma_a, b, sigma_b) if (a, sigma_a) == (b, sigma_b):
            return _shape("gaussianShape", a, sigma_a)
        case "gaussian2", (a, _, b, sigma) if a <= domain[0]:
            return _shape("leftGaussianShape", b, sigma)
        case "gaussian2", (a, sigma, b, _) if b >= domain[1]:
            return _shape("rightGaussianShape", a, sigma)
        case "pi_shape", (a, b, c, d) if a < b == c and abs(d - b - (b - a)) <= 2 * math.ulp(d):
            return _shape("piShape", a, b)
    return None
