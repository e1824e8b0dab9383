"""The kernel behind `explain`: every degree and every rule's strength, given the answers."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial, reduce

from fuzzcompile.kernel.builder import Builder, Machine
from fuzzcompile.kernel.ir import Kernel
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Tally, Total
from fuzzcompile.lower.outputs import publish, scene_of
from fuzzcompile.lower.rules import fire
from fuzzcompile.lower.scale import Linear, Logarithmic
from fuzzcompile.lower.scene import Firing, Scene
from fuzzcompile.lower.sets import leaves_a_mark
from fuzzcompile.lower.underflow import may_underflow
from fuzzcompile.model import Input, Is, Model, Output
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import SET_DEFUZZIFIERS

_NEGLIGIBLE = math.log(1e-16)  # a share of the strongest rule that cannot show in the answer


@dataclass(frozen=True, slots=True)
class Trace:
    """The kernel takes the inputs and then the outputs, and gives three arrays.

    They hold the degree of each of `terms`, the strength of each rule, and for each output 1 if a
    rule fired, 0 if none did and -1 if an input was missing. Where an answer rests on strengths
    that underflow, each is given as minus its share of the strongest.
    """

    kernel: Kernel
    terms: list[tuple[str, str]]


def lower_trace(model: Model, machine: Machine) -> Trace:
    scene = scene_of(model, machine, commented=False)
    b, scale = scene.b, Linear(scene.b)
    answers = {output.name: b.parameter(output.name) for output in model.outputs}
    missing = {}
    for output in evaluation_order(model):
        missing[output.name] = scene.missing(output)
        publish(scene, output, answers[output.name])
    tests = (test for rule in model.rules for test in propositions(rule.condition))
    read = {test.variable for test in tests if not test.by_activation and test.term is not None}
    terms = [
        (variable.name, term.name)
        for variable in scene.variables.values()
        if isinstance(variable, Input) or variable.name in read
        for term in variable.terms
    ]
    scene.prepare(scale, (Is(*term) for term in terms))
    b.note("", heading=True)
    degrees = Tally.of(b, "degrees", [scene.degree(scale, Is(*term)) for term in terms]).array()
    strengths = Tally(b, "strengths", ["strength"] * len(model.rules))
    strengths.array()

    def record(skipped: Num, entry: Num, strength: Num) -> None:
        strengths.update(entry, "maximum", b.where(skipped, 0.0, strength))

    for outputs, firings in _rules_by_outputs(scene).items():
        skipped = reduce(lambda a, c: a & c, (missing[name] for name in outputs))
        fire(scene, scale, firings, partial(record, skipped))
    states = [_state(scene, o, strengths, missing[o.name]) for o in model.outputs]
    return Trace(
        b.finish([degrees, strengths.array(), Tally.of(b, "states", states).array()]), terms
    )


def _rules_by_outputs(scene: Scene) -> dict[tuple[str, ...], list[Firing]]:
    groups: dict[tuple[str, ...], dict[int, Firing]] = defaultdict(dict)
    for firings in scene.firings.values():
        for firing in firings:
            outputs = tuple(sorted({c.variable for c in firing.rule.conclusions}))
            plain = replace(firing.conclusion, degree_hedges=())
            groups[outputs][firing.number] = replace(
                firing, conclusion=plain, entry=firing.number - 1
            )
    return {outputs: list(firings.values()) for outputs, firings in groups.items()}


def _state(scene: Scene, output: Output, strengths: Tally, missing: Num) -> Num:
    """A rule has fired only if it can leave a mark on the answer."""
    b, firings = scene.b, scene.firings[output.name]
    if output.defuzzifier in SET_DEFUZZIFIERS:
        conclusions = {firing.conclusion for firing in firings}
        marking = {conclusion for conclusion in conclusions if leaves_a_mark(output, conclusion)}
        firings = [firing for firing in firings if firing.conclusion in marking]
    rules = Rows(f"{output.name} rules", "rule", [(firing.number - 1,) for firing in firings])
    if may_underflow(scene, firings):
        fired = _with_faint_rules(scene, firings, rules, strengths, missing)
    else:
        strongest = Total(b, "strongest", "maximum")
        if any(firing.conclusion.degree_hedges for firing in firings):
            fire(scene, Linear(b), firings, lambda _, strength: strongest.add(strength))
        else:
            for (rule,) in rules.each(b, 1000, "rule"):
                strongest.add(strengths.current(rule))
        fired = strongest.value > 0.0
    return b.where(missing, -1.0, b.where(fired, 1.0, 0.0))


def _with_faint_rules(
    scene: Scene, firings: list[Firing], rules: Rows, strengths: Tally, missing: Num
) -> Num:
    """Whether any of them fired. Those that count although they underflow go into `strengths`."""
    b, scale = scene.b, Logarithmic(scene.b)
    logs = Tally(b, "logs", ["log"] * len(strengths), scale.zero)
    logs.array()
    own = [replace(firing, entry=firing.number - 1) for firing in firings]
    fire(scene, scale, own, lambda entry, strength: logs.update(entry, "maximum", strength))
    strongest = Total(b, "strongest", "maximum", scale.zero)
    for (rule,) in rules.each(b, 1000, "rule"):
        strongest.add(logs.current(rule))
    top = strongest.value
    fired = top > scale.zero / 2
    floor = b.where(fired & (top < math.log(b.precision.faint)), top + _NEGLIGIBLE, 0.0)
    floor = b.where(missing, 0.0, floor)
    for (rule,) in rules.each(b, 1000, "rule"):
        log = logs.current(rule)
        counts, share = (floor < 0.0) & (log > floor), b.call("exp", b.minimum(log - top, 0.0))
        strengths.update(rule, partial(_unless_known, b), b.where(counts, -share, 0.0))
    return fired


def _unless_known(b: Builder, strength: Num, stand_in: Num) -> Num:
    return b.where(strength > 0.0, strength, b.minimum(strength, stand_in))
