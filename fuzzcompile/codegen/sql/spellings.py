"""A kernel step in, its SQL out. NULL stands for NaN, and no step may make an engine raise.

Every number is a double, indexes too, so that no division is a whole one.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence

from fuzzcompile.codegen.spelling import ARITHMETIC, Binds, Spelling, call, infix
from fuzzcompile.codegen.sql.dialects import DUCKDB, POSTGRESQL, SPARK, SQLITE, Dialect
from fuzzcompile.codegen.sql.magnitudes import Magnitudes
from fuzzcompile.codegen.vocabulary import MATH
from fuzzcompile.kernel.ir import UNKNOWN, Operand, Table, Value, bounds_of

_OPERATORS = {
    **ARITHMETIC,
    "equal": infix("=", Binds.COMPARISON),
    "not_equal": Spelling("coalesce({0} <> {1}, TRUE)", needs=(Binds.SUM, Binds.SUM)),
    "isnan": Spelling("{0} IS NULL", Binds.COMPARISON, (Binds.ATOM,)),
    "logical_and": infix("AND", Binds.AND),
    "logical_or": infix("OR", Binds.OR),
    "logical_not": Spelling("(NOT coalesce({0}, FALSE))"),
}
_FUNCTIONS = {
    **MATH,
    "log": "ln",
    "abs": "abs",
    "power": "power",
    "minimum": "least",
    "maximum": "greatest",
    "truncate": "trunc",
    "fmod": "mod",
}
# What a function needs around it where its operand may lie outside its domain. `@` is the call.
_LOGARITHM = "CASE WHEN {0} > 0 THEN @ WHEN {0} = 0 THEN -INF END"
_DOMAINS = {
    "sqrt": "CASE WHEN {0} >= 0 THEN @ END",
    "log": _LOGARITHM,
    "log10": _LOGARITHM,
    "log1p": "CASE WHEN {0} > -1 THEN @ WHEN {0} = -1 THEN -INF END",
    **dict.fromkeys(("sin", "cos", "tan"), "CASE WHEN abs({0}) < INF THEN @ END"),
    **dict.fromkeys(("arcsin", "arccos"), "CASE WHEN abs({0}) <= 1 THEN @ END"),
    "arccosh": "CASE WHEN {0} >= 1 THEN @ END",
    "arctanh": "CASE WHEN abs({0}) < 1 THEN @ WHEN abs({0}) = 1 THEN {0} * INF END",
    "fmod": "CASE WHEN abs({0}) < abs({1}) THEN {0} WHEN {1} <> 0 AND abs({0}) < INF THEN @ END",
    "divide": "CASE WHEN {1} <> 0 THEN @ WHEN {1} = 0 AND {0} <> 0 THEN {0} * INF END",
    "power": (
        "CASE WHEN {1} = 0 OR {0} = 1 THEN 1 WHEN {0} = 0 AND {1} < 0 THEN INF"
        " WHEN {0} >= 0 OR {1} = floor({1}) THEN @ END"
    ),
}
# The logarithm of a result's size, and its sign, for an engine that raises when it is out of range.
_SIZES = {
    "multiply": ("ln(abs(nullif({0}, 0))) + ln(abs(nullif({1}, 0)))", "sign({0}) * sign({1}) * "),
    "divide": ("ln(abs(nullif({0}, 0))) - ln(abs({1}))", "sign({0}) * sign({1}) * "),
    "power": ("{1} * ln(abs(nullif({0}, 0)))", "power(sign({0}), {1}) * "),
    "exp": ("{0}", ""),
}
_MAKES_NAN = ("add", "subtract", "multiply", "divide", "quotient")


def function_name(op: str, dialect: Dialect) -> str:
    return dialect.functions.get(op, _FUNCTIONS[op])


def spelling(step: Value, dialect: Dialect, sizes: Magnitudes) -> Spelling:
    op = "divide" if step.op == "quotient" else step.op
    plain = _plain(op, step, dialect)
    text = plain.text
    if dialect.checks_range and op in _SIZES:
        text = _within_range(text, op, step, sizes)
    if step.op == "quotient":
        otherwise = "" if _is_nan(step.operands[2]) else " ELSE {2}"
        text = f"CASE WHEN {{1}} > 0 THEN {text}{otherwise} END"
    elif op in _DOMAINS and not step.in_domain:
        text = _DOMAINS[op].replace("@", text)
    infinite = sum(map(sizes.may_be_infinite, step.operands))
    if dialect.nan and step.op in _MAKES_NAN and infinite > (op != "multiply"):
        text = f"nullif({text}, {dialect.nan})"
    if text == plain.text:
        return plain
    return Spelling(text.replace("INF", dialect.infinity), needs=(Binds.SIGN, Binds.SIGN))


def _is_nan(operand: Operand) -> bool:
    return isinstance(operand, float) and math.isnan(operand)


def _within_range(text: str, op: str, step: Value, sizes: Magnitudes) -> str:
    size, sign = _SIZES[op]
    tests = [f"WHEN {size} < -744 THEN 0"] * (step in sizes.underflows)
    tests += [f"WHEN {size} > 709.78 THEN {sign}INF"] * (step in sizes.overflows)
    return f"CASE {' '.join(tests)} ELSE {text} END" if tests else text


def _plain(op: str, step: Value, dialect: Dialect) -> Spelling:
    match op, step.operands:
        case "copy", _:
            return Spelling("{0}", needs=(Binds.ATOM,))
        case "where", (_, chosen, otherwise):
            constants = not isinstance(chosen, Value) and not isinstance(otherwise, Value)
            cast = dialect.to_double if constants and step.kind != "flag" else ""
            if _is_nan(otherwise):
                return Spelling("CASE WHEN {0} THEN {1} END" + cast)
            return Spelling("CASE WHEN {0} THEN {1} ELSE {2} END" + cast)
        case "clamp", _:
            least, greatest = (function_name(name, dialect) for name in ("minimum", "maximum"))
            value = "coalesce({0}, {1})" if dialect is SQLITE else "{0}"  # the others skip a NULL
            return Spelling(f"{least}({greatest}({value}, {{1}}), {{2}})")
        case "lookup", _:
            return Spelling(dialect.element)
        case "cell", _:
            return Spelling("{0}")
        case "sum_rows", _:  # Spark lets no aggregate read both the outer row and the table's
            return Spelling("(SELECT sum(term) FROM (SELECT {1} AS term FROM {0}) AS terms)")
        case "search" | "search_steps", (Table() as table, value):
            stops = table.columns[0]
            low, high = (bisect_right(stops, end) for end in bounds_of(value))
            return Spelling(_halving(stops, low, high, dialect) + dialect.to_double)
        case "log1p", _ if dialect is not SPARK:
            return Spelling(
                "CASE WHEN abs({0}) < 1e-8 THEN {0} WHEN abs({0}) < 0.5"
                " THEN 2 * atanh({0} / (2 + {0})) ELSE ln(1 + {0}) END",
                needs=(Binds.SIGN,),
            )
        case "fmod", _ if dialect is POSTGRESQL:  # it has none for doubles
            return Spelling(
                "CASE WHEN abs({0} / {1}) < 1e15 THEN {0} - {1} * trunc({0} / {1}) END",
                needs=(Binds.SIGN, Binds.SIGN),
            )
        case "fmod", _ if dialect is DUCKDB:  # its `fmod` takes the sign of the divisor
            return Spelling("({0} % {1})", needs=(Binds.SIGN, Binds.SIGN))
        case "truncate", _ if dialect is SPARK:
            return Spelling("double(bigint({0}))")
        case "floor" | "ceil", (value,) if dialect is SPARK:  # these give whole numbers of 64 bits
            small = max(map(abs, bounds_of(value))) < 1e18 and bounds_of(value) != UNKNOWN
            whole = f"double({op}({{0}}))"
            return Spelling(
                whole if small else f"CASE WHEN abs({{0}}) < 1e18 THEN {whole} ELSE {{0}} END"
            )
    return _OPERATORS.get(op) or call(function_name(op, dialect), len(step.operands))


def _halving(stops: Sequence[float], low: int, high: int, dialect: Dialect) -> str:
    """How many of the stops are at or below `{1}`, given that it is from `low` to `high`."""
    if low == high:
        return dialect.number(low)
    stride = math.ceil((high - low + 1) / 8)
    *inner, last = range(low, high + 1, stride)
    tests = (
        f"WHEN {{1}} < {dialect.number(stops[start + stride - 1])}"
        f" THEN {_halving(stops, start, start + stride - 1, dialect)}"
        for start in inner
    )
    return f"CASE {' '.join(tests)} ELSE {_halving(stops, last, high, dialect)} END"
