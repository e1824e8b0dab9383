"""A Model and one row in, its outputs out, slowly and plainly. The oracle for the targets.

It shares the model layer's formulas with them, and nothing else. Degrees are `np.longdouble`, whose
exponent on x86 and 64-bit ARM Linux keeps products of far Gaussian tails from underflowing.
"""

from collections.abc import Sequence

from fuzzcompile.model import Model
from fuzzcompile.model.values import Value
from fuzzcompile.reference.inference import Inference

__all__ = ["Inference", "predict"]


def predict(model: Model, row: Sequence[Value]) -> tuple[Value, ...]:
    """One value for each output: a number or NaN, or a class or None.

    `row` has the inputs in their order, with categories as labels and None or NaN where missing.
    """
    return Inference(model, row).run()
