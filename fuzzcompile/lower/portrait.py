"""The kernel behind a picture of each output: what the rules made of it, before it is one value."""

from collections.abc import Mapping

from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Kernel
from fuzzcompile.lower.levels import activations, may_underflow
from fuzzcompile.lower.scale import Linear
from fuzzcompile.lower.scene import Scene
from fuzzcompile.lower.selection import select
from fuzzcompile.lower.sets import fired_sets
from fuzzcompile.lower.sets.geometry import Floats
from fuzzcompile.model import Model
from fuzzcompile.model.dependencies import evaluation_order


def lower_portrait(model: Model, machine: Machine, places: Mapping[str, Floats]) -> Kernel:
    """The kernel takes the inputs and then the outputs, and gives an array for each output.

    For an output in `places`, which needs a rule, it holds the height of the joined set at each
    place. For any other it holds how strongly the rules concluded each term or class.
    """
    scene = Scene(model, machine, activations, select, commented=False)
    answers = {output.name: scene.b.parameter(output.name) for output in model.outputs}
    arrays = {}
    for output in evaluation_order(model):
        if output.name in places:
            fired = fired_sets(scene, output)
            tally = fired.joined_at([each.sample(places[output.name]) for each in fired.sets], 6)
        else:
            tally = activations(scene, output, Linear(scene.b))
        arrays[output.name] = tally.array()
        scene.missing(output)
        faint = may_underflow(scene, scene.firings[output.name])
        scene.publish(output, answers[output.name], faint)
    return scene.b.finish([arrays[output.name] for output in model.outputs])
