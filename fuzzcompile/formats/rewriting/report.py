"""What a format cannot hold goes in; one error that names it all, or the warnings, come out."""

import warnings

from fuzzcompile.diagnostics import Diagnostic, FuzzError, FuzzWarning, listed, printable
from fuzzcompile.model import Model, Span
from fuzzcompile.model.allowances import carriers


class Report:
    """A writer notes all that it meets, and calls `finish` before it returns its text."""

    def __init__(self, format: str) -> None:
        self.format = format  # as messages name it, such as "FLL"
        self._refusals: dict[str, Diagnostic] = {}
        self._warnings: dict[str, None] = {}

    def refuse(self, construct: str, span: Span | None = None, help: str = "") -> None:
        """Note that the format "cannot hold `construct`". Only its first place is kept."""
        message = f"{self.format} cannot hold {construct}"
        self._refusals.setdefault(construct, Diagnostic(message, span, help))

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def drop_extras(self, model: Model, *, units: bool = True) -> None:
        """Warn of the lines that only `.fuzz` has, and of units unless the format has them."""
        with_unit = [name for name, variable in model.variables.items() if variable.unit]
        if units and with_unit:
            self.warn(f"{self.format} has no units, so {listed(with_unit)} will have none")
        if model.expectations:
            self.warn(f"{self.format} has no tests, so the `expect` lines are left out")
        if model.requirements:
            self.warn(f"{self.format} has no requirements, so the `require` lines are left out")
        if any(node.allowed for node in carriers(model)):
            self.warn(f"{self.format} cannot silence warnings, so each `allow` is left out")

    def finish(self) -> None:
        """Raise `FuzzError` if anything was refused, or else issue the warnings."""
        if self._refusals:
            raise FuzzError(self._refusals.values())
        for message in self._warnings:
            warnings.warn(f"warning: {printable(message)}", FuzzWarning, stacklevel=2)
