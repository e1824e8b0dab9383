"""Removes the inputs that no rule, formula or `require` names, also from the `expect` lines.

    input x, input z, and rules on x alone  ->  input x

Exact under all operators, but callers must change, so it is not among the default passes.
"""

from dataclasses import replace

from fuzzcompile.facts.usage import named_variables
from fuzzcompile.model import Model
from fuzzcompile.model.requirements import required_variables


def without_unused_inputs(model: Model) -> Model:
    """A model needs an input, so the first stays if none is used."""
    used = named_variables(model) | required_variables(model)
    inputs = tuple(variable for variable in model.inputs if variable.name in used)
    inputs = inputs or model.inputs[:1]
    kept = {variable.name for variable in inputs}
    expectations = tuple(
        replace(line, inputs=tuple(given for given in line.inputs if given[0] in kept))
        for line in model.expectations
    )
    return replace(model, inputs=inputs, expectations=expectations)
