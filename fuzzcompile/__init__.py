"""A compiler for fuzzy models: linguistic rules in, an exact and fast standalone predictor out.

    model = fuzzcompile.load("tipper.fuzz")
    tipper = fuzzcompile.compile(model)
    tipper.predict(service=9.8, food=6.5)

Each name is imported when first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

__all__ = [
    "Diagnostic",
    "FuzzError",
    "FuzzWarning",
    "Model",
    "__version__",
    "check",
    "compile",
    "diff",
    "dumps",
    "emit",
    "examine",
    "learn",
    "learn_and_score",
    "listing",
    "load",
    "parse",
    "report",
    "rule_statistics",
    "save",
    "score_table",
    "simplify",
    "simplify_and_report",
    "sweep",
    "verify",
]

if TYPE_CHECKING:
    from fuzzcompile.analyse import check, examine
    from fuzzcompile.codegen.driver import compile, emit
    from fuzzcompile.comparison.difference import diff
    from fuzzcompile.diagnostics import Diagnostic, FuzzError, FuzzWarning
    from fuzzcompile.formats import dumps, load, parse, save
    from fuzzcompile.learning.driver import learn, learn_and_score
    from fuzzcompile.listings.driver import listing
    from fuzzcompile.model import Model
    from fuzzcompile.reporting.driver import report
    from fuzzcompile.scoring import rule_statistics, score_table
    from fuzzcompile.simplification.driver import simplify, simplify_and_report
    from fuzzcompile.simplification.sweep import sweep
    from fuzzcompile.verification.driver import verify
else:
    _HOMES = {
        "analyse": ("check", "examine"),
        "codegen.driver": ("compile", "emit"),
        "comparison.difference": ("diff",),
        "diagnostics": ("Diagnostic", "FuzzError", "FuzzWarning"),
        "formats": ("dumps", "load", "parse", "save"),
        "learning.driver": ("learn", "learn_and_score"),
        "model": ("Model",),
        "listings.driver": ("listing",),
        "reporting.driver": ("report",),
        "scoring": ("rule_statistics", "score_table"),
        "simplification.driver": ("simplify", "simplify_and_report"),
        "simplification.sweep": ("sweep",),
        "verification.driver": ("verify",),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
