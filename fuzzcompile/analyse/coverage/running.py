"""A model and one point in, what the reference evaluator makes of an output there out."""

from dataclasses import replace
from typing import Literal, NamedTuple

from fuzzcompile.analyse.verdicts import Point
from fuzzcompile.model import Model, Output
from fuzzcompile.model.dependencies import needed_by
from fuzzcompile.model.operators import SET_DEFUZZIFIERS
from fuzzcompile.model.values import Value
from fuzzcompile.reference import Inference

Cause = Literal["unfired", "weightless", "upstream"]
"""No rule fires; the sets that fire have nothing to weigh; an output that it reads is blank."""


class Trial(NamedTuple):
    cause: Cause | None  # None where the rules give an answer
    values: dict[str, Value]


def needed_for(model: Model, output: Output) -> Model:
    """The model without the outputs that this one does not depend on."""
    wanted = needed_by(model, output.name)
    return replace(model, outputs=tuple(each for each in model.outputs if each.name in wanted))


def trial(model: Model, output: Output, point: Point) -> Trial:
    """Runs the model, with the output's default taken away."""
    outputs = tuple(replace(o, default=None) if o is output else o for o in model.outputs)
    inference = Inference(replace(model, outputs=outputs), [value for _, value in point])
    inference.run()
    cause: Cause | None = None
    if output.name in inference.missing:
        cause = "upstream"
    elif not inference.fired[output.name]:
        cause = "unfired"
    elif output.defuzzifier in SET_DEFUZZIFIERS and inference.values[output.name] is None:
        cause = "weightless"
    return Trial(cause, inference.values)
