"""A `require` line in; out, the tolerance that it is held to and the variables that it names."""

from fuzzcompile.model.nodes import Among, Model, Requirement, Trend

_SHARE_OF_RANGE = 1e-3
_WITHOUT_RANGE = 1e-3


def tolerance_of(model: Model, requirement: Requirement) -> float:
    """The stated tolerance, or else a thousandth of the output's range. A class has none."""
    if requirement.tolerance is not None:
        return requirement.tolerance
    if isinstance(requirement.claim, Among):
        return 0.0
    span = model.variables[requirement.claim.variable].range
    return _SHARE_OF_RANGE * (span[1] - span[0]) if span else _WITHOUT_RANGE


def required_variables(model: Model) -> set[str]:
    """The inputs and outputs that any `require` line names."""
    names: set[str] = set()
    for requirement in model.requirements:
        names.update(part.variable for part in (requirement.claim, *requirement.when))
        if isinstance(requirement.claim, Trend):
            names.add(requirement.claim.input)
    return names
