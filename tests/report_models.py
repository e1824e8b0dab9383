"""Models that the tests of the report share."""

from dataclasses import replace

from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.model import And, Block, Conclusion, Input, Is, Model, Output, Rule
from fuzzcompile.model.terms import even_partition

# No rule fires at service 2.5 and food 5, and nowhere else.
PINHOLE = """model pinhole
input service in 0..10
    poor = ramp(2.5, 0)
    fine = ramp(2.5, 10)
input food in 0..10: rancid, decent, delicious
output tip in 0..25: low, high
if service is poor or food is rancid then tip is low
if service is fine or food is delicious then tip is high
"""

# y is x up to 4, and no rule fires from there to 6.
BROKEN_LINE = """model line
input x in 0..10
    low = ramp(4, 0)
    high = ramp(6, 10)
output y default 1
    same = x
    seven = 7
if x is low then y is same
if x is high then y is seven
"""

MARKUP = "</script><b>"
AWKWARD = [MARKUP, "<!--<script>", "\" onclick='x' &amp;", "__proto__", "../../é\u2028\x07]]>"]


def example(name):
    return fuzzcompile.load(EXAMPLES / f"{name}.fuzz")


def awkward_model():
    """Every name, unit and comment is markup of some kind."""
    terms = tuple(replace(term, comment=MARKUP) for term in even_partition(AWKWARD, 0.0, 10.0))
    first, second, number, kind, label = AWKWARD
    inputs = (
        Input(first, (0.0, 10.0), terms, unit=MARKUP, comment=MARKUP),
        Input(second, (0.0, 10.0), terms),
        Input(kind, categories=tuple(AWKWARD)),
    )
    outputs = (
        Output(number, (0.0, 10.0), terms, unit=MARKUP),
        Output(label, categories=tuple(AWKWARD), defuzzifier="strongest", aggregation=None),
    )
    table = [
        Rule(And((Is(first, a), Is(second, b))), (Conclusion(number, a),), comment=MARKUP)
        for a in AWKWARD[:2]
        for b in AWKWARD[:2]
    ]
    others = [Rule(Is(kind, name), (Conclusion(label, name),)) for name in AWKWARD]
    return Model(MARKUP, inputs, outputs, (Block((*table, *others), name=MARKUP),), comment=MARKUP)


def large_model(inputs, terms, rules):
    sets = even_partition([f"t{n}" for n in range(terms)], 0.0, 1.0)
    return Model(
        "large",
        tuple(Input(f"x{n}", (0.0, 1.0), sets) for n in range(inputs)),
        (Output("y", (0.0, 1.0), sets),),
        (
            Block(
                tuple(
                    Rule(
                        Is(f"x{n // terms % inputs}", f"t{n % terms}"),
                        (Conclusion("y", f"t{(n + n // terms // inputs) % terms}"),),
                    )
                    for n in range(rules)
                )
            ),
        ),
    )
