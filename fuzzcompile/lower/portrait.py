"""The kernel behind a picture of each output: what the rules made of it, before it is one value."""

from collections.abc import Mapping

from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.ir import Kernel
from fuzzcompile.lower.levels import by_term, levels
from fuzzcompile.lower.outputs import publish, scene_of
from fuzzcompile.lower.sets import fired_sets
from fuzzcompile.lower.sets.geometry import Floats
from fuzzcompile.model import Model
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.operators import activation_norm
from fuzzcompile.model.values import term_names


def lower_portrait(model: Model, machine: Machine, places: Mapping[str, Floats]) -> Kernel:
    """The kernel takes the inputs and then the outputs, and gives an array for each output.

    For an output in `places`, which needs a rule, it holds the height of the joined set at each
    place. For any other it holds how strongly the rules concluded each term or class. Levels that
    would underflow are scaled up together, as they are for the answer.
    """
    scene = scene_of(model, machine, commented=False)
    answers = {output.name: scene.b.parameter(output.name) for output in model.outputs}
    arrays = {}
    for output in evaluation_order(model):
        if output.name in places:
            fired = fired_sets(scene, output)
            tally = fired.joined_at([each.sample(places[output.name]) for each in fired.sets], 6)
        else:
            firings, norm = by_term(scene, output), activation_norm(output)
            tally = levels(scene, output.name, term_names(output), firings, norm).values
        arrays[output.name] = tally.array()
        scene.missing(output)
        publish(scene, output, answers[output.name])
    return scene.b.finish([arrays[output.name] for output in model.outputs])
