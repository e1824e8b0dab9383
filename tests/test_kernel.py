"""The optimiser, seen through the Python that a small kernel prints as."""

import math
from textwrap import dedent

from fuzzcompile.codegen.constants import Constants
from fuzzcompile.codegen.python import MACHINE, PythonPrinter
from fuzzcompile.kernel.builder import Builder
from fuzzcompile.kernel.tables import Rows
from fuzzcompile.kernel.tally import Total


def printed(build):
    b = Builder(MACHINE)
    result = build(b, b.parameter("x"), b.parameter("y"))
    function = PythonPrinter(b.finish([result]), Constants()).function()
    return dedent(f"{function.body}\n    return {function.results[0]}").strip().splitlines()


def test_constants_fold():
    assert printed(lambda b, x, y: x * b.call("sqrt", 1.0) + b.maximum(2.0, 3.0) * y + 0.0) == [
        "return x + 3.0 * y"
    ]


def test_equal_steps_are_shared():
    assert printed(lambda b, x, y: (x + y) * (y + x)) == ["t1 = x + y", "return t1 * t1"]


def test_dead_code_goes():
    def build(b, x, y):
        unread = Total(b, "unread")
        with b.loop("n", 3):
            unread.add(x * y)
        return x - y

    assert printed(build) == ["return x - y"]


def test_bounds_remove_what_cannot_matter():
    def build(b, x, y):
        held = b.named(b.clamp(x, 1.0, 2.0), "x")
        return b.where(held < 0.0, y, b.call("log", b.maximum(held, 0.5)))

    assert printed(build)[1:] == ["return log(x)"]


def test_nothing_folds_that_nan_would_change():
    assert printed(lambda b, x, y: x * 0.0 + b.where(y < math.inf, 1.0, 2.0)) == [
        "return x * 0.0 + (1.0 if y < inf else 2.0)"
    ]


def test_sums_keep_their_order():
    assert printed(lambda b, x, y: x + (y + 1.0) - (x - y)) == ["return x + (y + 1.0) - (x - y)"]


def test_a_value_read_before_a_store_is_kept():
    def build(b, x, y):
        slot = b.variable("v", x)
        before = b.load(slot)
        b.store(slot, y)
        return before - b.load(slot)

    assert printed(build) == ["v = x", "t1 = v", "v = y", "return t1 - v"]


def test_the_same_code_unrolls_or_loops():
    def summed(count):
        def build(b, x, y):
            total = Total(b, "total")
            for (factor,) in Rows("my factors", "factor", [(n + 2.0,) for n in range(count)]).each(
                b, 2
            ):
                total.add(x * factor)
            return total.value

        return printed(build)

    assert summed(2) == ["total = x * 2.0", "total = total + x * 3.0", "return total"]
    assert summed(10_000) == [
        "total = 0.0",
        "for row in range(10000):",
        "    total += x * _MY_FACTORS[row]",
        "return total",
    ]


def test_the_bound_of_a_loop_keeps_its_name_until_the_loop_ends():
    """C and JavaScript read the bound again in every round."""

    def build(b, x, y):
        total = Total(b, "total")
        with b.loop("n", b.named(b.call("truncate", b.clamp(x, 0.0, 9.0)), "count")) as n:
            count = b.named(n + 2, "count")
            total.add(y * count * count)
        return total.value

    lines = printed(build)
    body = lines[lines.index("for n in range(count):") + 1 :]
    assert body[0].strip() == "count_2 = n + 2"


def test_a_long_chain_needs_no_deep_nesting():
    def build(b, x, y):
        for n in range(5000):
            x = x * y + float(n % 2)
        return x

    namespace = {}
    exec("def f(x, y):\n " + "\n ".join(printed(build)), namespace)
    assert namespace["f"](0.0, 1.0) == 2500
