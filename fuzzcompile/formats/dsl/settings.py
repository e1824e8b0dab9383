"""The pairs after `using` in, checked settings under their own names out."""

from collections.abc import Collection
from typing import Any

from fuzzcompile.diagnostics import Diagnostic, quoted, suggestion
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.methods import meaning
from fuzzcompile.formats.dsl.records import Setting
from fuzzcompile.formats.dsl.vocabulary import METHOD_ALIASES, RULE_SETTINGS, SETTING_ALIASES
from fuzzcompile.model import Operators, Span
from fuzzcompile.model.activation import METHODS
from fuzzcompile.model.operators import (
    CLASS_DEFUZZIFIERS,
    S_NORMS,
    SET_DEFUZZIFIERS,
    T_NORMS,
    WEIGHTED_DEFUZZIFIERS,
)
from fuzzcompile.model.sampling import SCHEMES

Settings = dict[str, tuple[Any, Span]]

CHOICES: dict[str, Collection[str]] = {
    "and": T_NORMS,
    "or": S_NORMS,
    "implication": T_NORMS,
    "aggregation": S_NORMS,
    "defuzzifier": (*SET_DEFUZZIFIERS, *WEIGHTED_DEFUZZIFIERS, *CLASS_DEFUZZIFIERS),
    "sampling": (*SCHEMES, "exact"),
    "activation": METHODS,
}


def add_settings(
    settings: Settings, pairs: list[Setting], allowed: Collection[str]
) -> list[Diagnostic]:
    """Put the sound pairs into `settings`, and return what is wrong with the others."""
    mistakes = []
    for pair in pairs:
        word, value, _ = pair
        setting = SETTING_ALIASES.get(word.key, word.key)
        method = METHOD_ALIASES.get(value.key, value.key)
        if setting not in CHOICES:
            message = f"there is no setting {quoted(word.text)}"
            mistakes.append(Diagnostic(message, word.span, suggestion(setting, allowed)))
        elif setting not in allowed:
            home = "a `rules` line" if setting in RULE_SETTINGS else "an `output` line"
            help = f"set it on {home}, or for the whole model on a `using` line at the top"
            if setting == "activation":
                help = "set it on a `rules` line, since it chooses among the rules of one block"
            mistakes.append(Diagnostic(f"`{setting}` cannot be set here", word.span, help))
        elif setting in settings:
            related = ((settings[setting][1], "first set here"),)
            mistakes.append(Diagnostic(f"`{setting}` is set twice", word.span, related=related))
        elif method not in CHOICES[setting]:
            message = f"`{setting}` cannot be {quoted(value.text)}"
            mistakes.append(Diagnostic(message, value.span, suggestion(method, CHOICES[setting])))
        else:
            try:
                settings[setting] = meaning(method, pair), value.span
            except Mistake as mistake:
                mistakes.append(mistake.diagnostic)
    return mistakes


def operators_of(settings: Settings) -> Operators:
    return Operators(
        **{field: settings[name][0] for name, field in RULE_SETTINGS.items() if name in settings}
    )
