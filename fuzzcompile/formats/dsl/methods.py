"""The settings that take numbers, as in `highest(2)`: their words in, a node out, and back."""

from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.phrases import number_text
from fuzzcompile.formats.dsl.records import Setting
from fuzzcompile.formats.dsl.tokens import Token
from fuzzcompile.model import Activation, Sampling
from fuzzcompile.model.activation import COUNTING, LIMITING
from fuzzcompile.model.sampling import SCHEMES

_FORMS = {
    "first": "`first`, `first(2)` or `first(2, >= 0.1)`",
    "last": "`last`, `last(2)` or `last(2, >= 0.1)`",
    "highest": "`highest` or `highest(2)`",
    "lowest": "`lowest` or `lowest(2)`",
    "threshold": "`threshold(>= 0.5)`, with any comparison",
    **{scheme: f"`{scheme}` or `{scheme}({usual.points})`" for scheme, usual in SCHEMES.items()},
}


def meaning(method: str, setting: Setting) -> str | Sampling | Activation:
    """`method` is the known name that the setting's value stands for."""
    span, left = setting.value.span, list(setting.arguments)
    help = f"write {_FORMS.get(method, f'`{method}` alone')}"
    count = None
    if left and not left[0][0] and (method in SCHEMES or method in COUNTING):
        count = _whole(left.pop(0)[1])
    comparison, threshold = ">=", 0.0
    if left and method in LIMITING and (method == "threshold" or left[0][0] == ">="):
        sign, number = left.pop(0)
        comparison, threshold = sign or comparison, float(number.text)
    elif method == "threshold":
        raise Mistake("`threshold` needs a strength to compare with", span, help)
    if left:
        raise Mistake(f"`{method}` has no use for this number", left[0][1].span, help)
    if method in SCHEMES:
        return Sampling(SCHEMES[method].points if count is None else count, method, span=span)
    if setting.name.key == "activation":
        return Activation(method, 1 if count is None else count, threshold, comparison, span=span)
    return method


def _whole(number: Token) -> int:
    if not float(number.text).is_integer():
        raise Mistake("this must be a whole number", number.span)
    return int(float(number.text))


def sampling_text(sampling: Sampling) -> str:
    return f"{sampling.scheme}({sampling.points})"


def activation_text(activation: Activation) -> str:
    method = activation.method
    parts = [str(activation.count)] if method in COUNTING else []
    if method == "threshold":
        parts.append(f"{activation.comparison} {number_text(activation.threshold)}")
    elif method in LIMITING and activation.threshold:
        parts.append(f">= {number_text(activation.threshold)}")
    return f"{method}({', '.join(parts)})" if parts else method
