"""The kernel of a whole model: each output in turn, with its default and its missing inputs."""

import math

from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Kernel
from fuzzcompile.lower.answer import Answer
from fuzzcompile.lower.classes import winning_class
from fuzzcompile.lower.levels import activations
from fuzzcompile.lower.scene import Scene
from fuzzcompile.lower.selection import select
from fuzzcompile.lower.sets import defuzzified
from fuzzcompile.lower.underflow import may_underflow
from fuzzcompile.lower.weighted import weighted
from fuzzcompile.model import Model, Output
from fuzzcompile.model.arithmetic import Num
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.operators import WEIGHTED_DEFUZZIFIERS
from fuzzcompile.model.values import as_number


def lower(model: Model, machine: Machine) -> Kernel:
    """A kernel from the inputs to the outputs. A category is its index, and nothing is NaN."""
    scene = scene_of(model, machine)
    return scene.b.finish(_outputs(scene, model)[0])


def lower_with_states(model: Model, machine: Machine) -> Kernel:
    """As `lower`, for a caller that passes any number as a category and wants to know the causes.

    After the outputs come, for each of them, whether an input is missing and whether a rule fired.
    """
    scene = scene_of(model, machine, checks_categories=True)
    values, fired = _outputs(scene, model)
    missing = [scene.missing(output) for output in model.outputs]
    return scene.b.finish([*values, *missing, *fired])


def scene_of(model: Model, machine: Machine, **options: bool) -> Scene:
    """A scene that can fire rules of its own, where an activation or a selection needs that."""
    return Scene(model, machine, activations, select, **options)


def publish(scene: Scene, output: Output, value: Num) -> None:
    """Lets later rules read a finished output."""
    scene.publish(output, value, faint=may_underflow(scene, scene.firings[output.name]))


def _outputs(scene: Scene, model: Model) -> tuple[list[Num], list[Num]]:
    values, fired = {}, {}
    for output in evaluation_order(model):
        answer = _answer(scene, output)
        values[output.name], fired[output.name] = _finished(scene, output, answer), answer.fired
        publish(scene, output, values[output.name])
    return [values[o.name] for o in model.outputs], [fired[o.name] for o in model.outputs]


def _answer(scene: Scene, output: Output) -> Answer:
    if not scene.firings[output.name]:
        return Answer(math.nan, False)
    if output.categories:
        return winning_class(scene, output)
    if output.defuzzifier in WEIGHTED_DEFUZZIFIERS:
        return weighted(scene, output)
    return defuzzified(scene, output)


def _finished(scene: Scene, output: Output, answer: Answer) -> Num:
    b, value = scene.b, answer.value
    if output.default is not None:
        value = b.where(
            answer.fired, b.named(value, output.name), as_number(output, output.default)
        )
    if output.clamped and output.range:
        value = b.named(value, output.name)
        value = b.where(b.call("isnan", value), value, b.clamp(value, *map(float, output.range)))
    value = b.where(scene.missing(output), math.nan, b.named(value, output.name))
    return (b.named if len(scene.firings) > 1 else b.hint)(value, output.name)
