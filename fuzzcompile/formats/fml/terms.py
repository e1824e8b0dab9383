"""The term elements of one variable -> Terms."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fuzzcompile.diagnostics import quoted, suggestion
from fuzzcompile.formats.common.recipes import Recipe, same, unsigned_widths
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.formats.fml.combining import Set, Universe, combined, point_set
from fuzzcompile.formats.fml.elements import Element, repeated
from fuzzcompile.formats.fml.vocabulary import BOOLEANS, S_NORMS, T_NORMS
from fuzzcompile.limits import MAX_DEPTH, MAX_EXPLAINED
from fuzzcompile.model import Formula, Number, Shape, Term
from fuzzcompile.model.formulas import linear
from fuzzcompile.model.terms import shape_fault

# Each shape's number of parameters, and our shape from them.
_MONOTONE: dict[str, tuple[int, Recipe]] = {
    "rightLinearShape": (2, same("ramp")),
    "leftLinearShape": (2, lambda top, foot: ("ramp", (foot, top))),
    "sShape": (2, same("s_shape")),
    "zShape": (2, same("z_shape")),
    "rightGaussianShape": (2, unsigned_widths("gaussian_up", 1)),
    "leftGaussianShape": (2, unsigned_widths("gaussian_down", 1)),
}
_SHAPES: dict[str, tuple[int, Recipe]] = {
    "triangularShape": (3, same("triangle")),
    "trapezoidShape": (4, same("trapezoid")),
    "rectangularShape": (2, same("rectangle")),
    "singletonShape": (1, same("singleton")),
    "gaussianShape": (2, unsigned_widths("gaussian", 1)),
    "piShape": (2, lambda foot, top: ("pi_shape", (foot, top, top, top + abs(top - foot)))),
    **_MONOTONE,
}
_BY_KIND = {tag.lower(): entry for tag, entry in _SHAPES.items()}
_RISES = {"rightlinearshape": True, "sshape": True, "leftlinearshape": False, "zshape": False}
_OPPOSITES = {"s_shape": "z_shape", "z_shape": "s_shape"}
_INTERPOLATIONS = {name: name for name in ("linear", "lagrange", "spline", "cubic")}
_STAND_IN = Shape("ramp", (0.0, 1.0))  # for a faulty set, which is reported once


def read_norm(element: Element, log: Log) -> str:
    """The operator of an `and` or `or` element."""
    if element.kind == "and":
        return element.choice("t-norm", T_NORMS, "min", log)
    return element.choice("t-conorm", S_NORMS, "max", log)


def operands(element: Element, leaf: str, log: Log) -> list[Element]:
    """The children of an `and` or `or` element."""
    attribute = "t-norm" if element.kind == "and" else "t-conorm"
    children = element.open([attribute], ["and", "or", leaf], log)
    if len(children) < len(element.children):
        raise repeated(log)
    if len(children) < 2:
        raise Mistake(f"`{element.kind}` needs two operands", element.span)
    return children


def tsk_term(element: Element, inputs: Sequence[str], log: Log) -> Term:
    children = element.open(["name", "order"], ["tskValue"], log)
    name, formula = element.require("name"), Formula(Number(0.0))
    with log:
        values = [child.value(log).number() for child in children]
        order = element.choice("order", {"0": 0, "1": 1}, 1, log)
        if not values or (order and len(values) > len(inputs) + 1):
            message = f"{quoted(name.text)} has {len(values)} values for {len(inputs)} inputs"
            raise Mistake(message, name.span, "give the constant, then one for each input")
        if not order and any(values[1:]):
            log.warn("a term of order 0 uses only its first value", children[1].span)
        elif order and len(values) <= len(inputs) and element.get("order"):
            log.warn(f"the last inputs have no coefficient in {quoted(name.text)}", name.span)
        slopes = dict(zip(inputs, values[1:], strict=False)) if order else {}
        formula = Formula(linear(values[0], slopes), span=element.span)
    return Term(name.text, formula, span=name.span)


class Sets:
    """A variable's sets, which may be defined by each other, in any order."""

    def __init__(self, elements: list[Element], universe: Universe, log: Log) -> None:
        self.elements, self.universe, self.log = elements, universe, log
        self.named = {name.text: each for each in elements if (name := each.get("name"))}
        self.known: dict[int, Set] = {}
        self.pending: set[int] = set()

    def terms(self) -> tuple[Term, ...]:
        terms = []
        for element in self.elements:
            with self.log:
                definition, name = self._set(element, 0), element.require("name")
                terms.append(Term(name.text, definition, span=name.span))
        return tuple(terms)

    def _set(self, term: Element, depth: int) -> Set:
        if id(term) not in self.known:
            self.pending.add(id(term))
            self.known[id(term)] = _STAND_IN
            with self.log:
                self.known[id(term)] = self._definition(term, depth)
            self.pending.remove(id(term))
        return self.known[id(term)]

    def _definition(self, term: Element, depth: int) -> Set:
        inverted = term.kind == "tsukamototerm"
        tags = [*_SHAPES, "pointSetShape", "circularDefinition"]
        tags = [*_MONOTONE, "pointSetMonotonicShape"] if inverted else tags
        children = term.open(["name", "complement"], tags, self.log)
        if term.children and not children:
            return _STAND_IN
        element = term.one(children, "shape")
        found: Set
        if element.kind == "circulardefinition":
            roots = element.open([], ["and", "or"], self.log)
            found = self._logic(element.one(roots, "`and` or `or`"), depth + 1)
        elif element.kind in _BY_KIND:
            found = self._shape(element, inverted)
        else:
            found = self._points(element)
        if isinstance(found, Shape) and (fault := shape_fault(found)):
            raise Mistake(f"this {quoted(element.tag.text)} is impossible: {fault}", element.span)
        return self._complemented(found, term)

    def _complemented(self, found: Set, element: Element) -> Set:
        if not element.choice("complement", BOOLEANS, False, self.log):
            return found
        if isinstance(found, Shape) and found.kind == "ramp":
            return replace(found, parameters=found.parameters[::-1])
        if isinstance(found, Shape) and found.kind in _OPPOSITES:
            return replace(found, kind=_OPPOSITES[found.kind])
        if element.kind == "tsukamototerm":
            message = "the complement of this shape is not supported in a Tsukamoto term"
            raise Mistake(message, element.require("complement").span)
        return combined("not", [found], self.universe, element.span)

    def _shape(self, element: Element, inverted: bool) -> Shape:
        count, recipe = _BY_KIND[element.kind]
        names = [f"param{number + 1}" for number in range(count)]
        element.open(names, [], self.log)
        values = [element.require(name).number() for name in names]
        kind, parameters = recipe(*values)
        if element.kind in _RISES and values[0] >= values[1]:
            if values[0] > values[1]:
                message = f"`param2` is below `param1`, so this is a step at {values[0]:g}"
                self.log.warn(message, element.require("param2").span, "put the lower one first")
            if _RISES[element.kind]:  # JFML's rising step is still 0 at the edge itself
                return Shape("step_up", (math.nextafter(values[0], math.inf),), span=element.span)
            return Shape("step_down", (values[0],), span=element.span)
        if kind in ("gaussian_up", "gaussian_down") and not inverted:
            # Within the domain these are shapes that the other formats know too.
            mean, sigma = parameters
            end = self.universe.high if kind == "gaussian_up" else self.universe.low
            left, right = (mean, end) if kind == "gaussian_up" else (end, mean)
            flat = ("gaussian2", (left, sigma, right, sigma))
            kind, parameters = flat if left < right else ("gaussian", parameters)
        return Shape(kind, tuple(parameters), span=element.span)

    def _points(self, element: Element) -> Shape:
        points = []
        for point in element.open(["interpolationMethod", "degree"], ["point"], self.log):
            point.open(["x", "y"], [], self.log)
            points.append((point.require("x").number(), point.require("y").number()))
        if not points:
            raise Mistake(f"{quoted(element.tag.text)} needs a `point`", element.span)
        points.sort(key=lambda point: point[0])
        method = element.choice("interpolationMethod", _INTERPOLATIONS, "linear", self.log)
        if method != "linear":
            self.log.warn(
                f"`{method}` interpolation is not applied: as in JFML, the points are joined by "
                "straight lines",
                element.require("interpolationMethod").span,
                'write `interpolationMethod="linear"`, with more points for a closer curve',
            )
        return point_set(points, element.span)

    def _logic(self, element: Element, depth: int) -> Set:
        if depth > MAX_DEPTH:
            message = f"this definition is nested more than {MAX_DEPTH} levels deep"
            raise Mistake(message, element.span)
        if element.kind == "termname":
            term = self._term(element.value(self.log, ["complement"]))
            return self._complemented(self._set(term, depth), element)
        norm = read_norm(element, self.log)
        result, *rest = (self._logic(e, depth + 1) for e in operands(element, "termName", self.log))
        for other in rest:
            result = combined(norm, [result, other], self.universe, element.span)
        return result

    def _term(self, name: Text) -> Element:
        if name.text not in self.named:
            message = f"{quoted(self.universe.name)} has no term {quoted(name.text)}"
            flooded = len(self.log) > MAX_EXPLAINED
            raise Mistake(message, name.span, "" if flooded else suggestion(name.text, self.named))
        if id(self.named[name.text]) in self.pending:
            raise Mistake(f"{quoted(name.text)} is defined by itself", name.span)
        return self.named[name.text]
