"""What an emitted `predict` returned in; out, each output's answer by name, or None."""

import math
from typing import Any

from fuzzcompile.model import Model
from fuzzcompile.model.values import Value


def by_output(model: Model, returned: Any) -> dict[str, Value]:
    answers = returned if model.outputs[1:] else (returned,)
    return {
        output.name: None if isinstance(answer, float) and math.isnan(answer) else answer
        for output, answer in zip(model.outputs, answers, strict=True)
    }
