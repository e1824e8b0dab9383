"""What coverage must agree with: the reference evaluator, run on every cell or on many rows."""

import itertools
import math
import random
from dataclasses import replace

from fuzzcompile.model import Block, Formula
from fuzzcompile.model.nodes import Among
from fuzzcompile.model.terms import landmarks
from fuzzcompile.reference import Inference


def evaluated(model, name, row):
    """Whether the output's rules leave it without an answer, and every variable's value."""
    outputs = tuple(replace(o, default=None) if o.name == name else o for o in model.outputs)
    inference = Inference(replace(model, outputs=outputs), row)
    inference.run()
    formulas = any(isinstance(t.definition, Formula) for t in model.variables[name].terms)
    blank = not inference.fired.get(name) if formulas else inference.values[name] is None
    return blank, inference.values


def cell_values(variable):
    if variable.categories:
        return list(variable.categories)
    marks = {x for term in variable.terms for x in landmarks(term.definition)}
    low, high = variable.range or (min(marks, default=0) - 1, max(marks, default=0) + 1)
    cuts = sorted({low, high, *(x for x in marks if low < x < high)})
    return cuts + [(a + b) / 2 for a, b in itertools.pairwise(cuts)]


def every_cell(model):
    return itertools.product(*map(cell_values, model.inputs))


def sampled_rows(model, seed, count):
    rng, columns = random.Random(seed), [cell_values(variable) for variable in model.inputs]

    def drawn(column):
        if isinstance(column[0], str) or rng.random() < 0.5:
            return rng.choice(column)
        return rng.uniform(min(column), max(column))

    return [[drawn(column) for column in columns] for _ in range(count)]


def inside(region, values):
    def meets(constraint, x):
        if isinstance(constraint, Among):
            return x in constraint.categories
        low, high = constraint.low, constraint.high
        if x is None or math.isnan(x):
            return False
        above = low < x if constraint.low_open else low <= x
        return above and (x < high if constraint.high_open else x <= high)

    return all(meets(each, values[each.variable]) for each in region)


def assert_agrees(model, found, rows):
    """No row contradicts a proof or a gap's region, and each remedy closes its gap."""
    name, blanks = found.output.name, 0
    rows = [*rows, *([value for _, value in gap.witness] for gap in found.gaps)]
    mended = {
        gap: replace(model, blocks=(*model.blocks, Block((gap.remedy,))))
        for gap in found.gaps
        if gap.remedy
    }
    for gap in found.gaps:
        blank, values = evaluated(model, name, [value for _, value in gap.witness])
        assert blank and inside(gap.region, values), gap
    for row in rows:
        blank, values = evaluated(model, name, row)
        blanks += blank
        upstream = any(values[o.name] is None for o in model.outputs if o.name != name)
        assert upstream or not (blank and found.verdict.outcome == "proved"), row
        for gap in (each for each in found.gaps if inside(each.region, values)):
            assert blank, (gap, row)
            if gap.remedy and not upstream:
                assert not evaluated(mended[gap], name, row)[0], (gap, row)
    return blanks
