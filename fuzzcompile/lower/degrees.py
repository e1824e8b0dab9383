"""The degrees of many terms as one array. Past a kernel's size limit, like terms share a loop."""

from collections import defaultdict
from collections.abc import Sequence

from fuzzcompile.kernel.ir import Declare, Slot
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally
from fuzzcompile.lower.scale import HUGE, Linear, Scale
from fuzzcompile.lower.scene import Scene
from fuzzcompile.model import Hedge, Is, Shape
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.terms import corners, curve

_FEWEST_IN_LOOP = 8

_Form = tuple[str, tuple[Hedge, ...]]


def _parameters(shape: object, huge: float) -> tuple[str, tuple[float, ...]] | None:
    """The kind and the row of a term whose formula takes its parameters at run time."""
    if not isinstance(shape, Shape) or shape.height != 1:
        return None
    if (kind := curve(shape)) and kind.log_degree:
        return shape.kind, tuple(map(float, shape.parameters))
    points = corners(shape) or []
    if [y for _, y in points] not in ([0, 1], [1, 0], [0, 1, 0], [0, 1, 1, 0]):
        return None
    # A missing flank stands beyond every input.
    (left, _), (top_left, _) = points[:2] if points[0][1] == 0 else ((-3 * huge, 0), (-2 * huge, 1))
    (top_right, _), (right, _) = (
        points[-2:] if points[-1][1] == 0 else ((2 * huge, 1), (3 * huge, 0))
    )
    if left == top_left or right == top_right:
        return None
    return "trapezoid", tuple(map(float, (left, top_left - left, right, right - top_right)))


def _degree(scale: Scale, kind: str, x: Num, row: Sequence[Num]) -> Num:
    b = scale.b
    if kind != "trapezoid":
        return scale.degree(Shape(kind, tuple(row)), x)
    left, rise, right, fall = row
    return scale.of(b.maximum(b.minimum((x - left) / rise, (right - x) / fall, 1.0), 0.0))


def degree_array(scene: Scene, scale: Scale, tests: Sequence[Is]) -> tuple[Slot, dict[Is, int]]:
    """An array with the degree of each test and its hedges, and each test's place in it.

    All outputs share the array, which grows by the tests that are new.
    """
    b = scene.b
    # An activation fires other rules, which must not find places that are taken but not yet filled.
    scene.prepare(scale, (test for test in tests if test.by_activation))
    empty = Slot("degrees", "real", 0, (0.0, 0.0))
    array, places = scene.degree_arrays.setdefault(type(scale), (empty, {}))
    new = dict(enumerate((t for t in dict.fromkeys(tests) if t not in places), len(places)))
    places |= {test: place for place, test in new.items()}
    # An activation can exceed 1, where rules are summed.
    most = HUGE if any(test.by_activation for test in places) else 1.0
    array.size = len(places)
    array.bounds = (
        (0.0, most * 1.001)
        if isinstance(scale, Linear)
        else (scale.zero * 10, 0.0 if most == 1 else 1e3)
    )
    with b.reopened(b.scopes[0]):
        if array is empty:
            b.append(Declare(array, None))
        _fill(scene, scale, array, new)
    return array, places


def _fill(scene: Scene, scale: Scale, array: Slot, tests: dict[int, Is]) -> None:
    b = scene.b
    forms: dict[_Form, list[tuple[int, tuple[float, ...]]]] = defaultdict(list)
    if not b.can_unroll(len(tests) + scene.degree_steps(scale, tests.values())):
        for place, test in tests.items():
            found = _parameters(
                scene.definitions.get((test.variable, test.term or "")), b.precision.huge
            )
            if found and not test.by_activation:
                forms[found[0], test.hedges].append((place, found[1]))
    forms = {form: members for form, members in forms.items() if len(members) >= _FEWEST_IN_LOOP}
    looped = {place for members in forms.values() for place, _ in members}
    single = {place: test for place, test in tests.items() if place not in looped}
    scene.prepare(scale, single.values())
    b.note("", heading=True)
    values = {n: scale.hedged(t.hedges, scene.degree(scale, t)) for n, t in single.items()}
    for place, value in values.items():
        b.store(array, value, place)
    names = {
        name: n for n, name in enumerate(dict.fromkeys(tests[p].variable for p in sorted(looped)))
    }
    inputs = Tally.of(b, "values", [scene.values[name] for name in names])
    for (kind, hedges), members in forms.items():
        b.note(f"How well the inputs fit {len(members)} {kind} terms", heading=True)
        fields = " ".join(f"p{n + 1}" for n in range(len(members[0][1])))
        cells = [(place, names[tests[place].variable], *row) for place, row in members]
        rows = Rows(f"{kind} terms", f"place variable {fields}", cells)
        with b.loop("term", len(cells)) as index:
            place, variable, *row = rows.at(b, index)
            x = b.hint(inputs[variable], "x")
            b.store(array, scale.hedged(hedges, _degree(scale, kind, x, row)), place)
