"""The exact passes change no answer, on random models with planted redundancy and on real ones."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from locations import CORPUS
from random_models import assert_agrees, probe_rows, random_model

from fuzzcompile import FuzzError, formats
from fuzzcompile.model import (
    And,
    Conclusion,
    Expectation,
    Expected,
    Formula,
    Is,
    Operators,
    Or,
    Rule,
    Term,
)
from fuzzcompile.model.operators import S_NORMS, T_NORMS
from fuzzcompile.model.validate import validate
from fuzzcompile.reference import predict
from fuzzcompile.simplification import exact

SEEDS = 120


def labels(variable):
    return variable.categories or [term.name for term in variable.terms]


def with_twin(rng, variable):
    if not variable.terms or rng.random() < 0.6:
        return variable
    return replace(variable, terms=(*variable.terms, Term("twin", variable.terms[0].definition)))


def planted(rng, model, rule):
    """The rule, with others that look redundant and under some operators are."""
    variable = rng.choice(model.inputs)
    tests = [Is(variable.name, label) for label in labels(variable)]
    one, other = rng.choice(tests), rng.choice(tests)
    own = rule.condition or Is(variable.name, None)

    def also(*parts):
        return replace(rule, condition=And((own, *parts)))

    twinned = tuple(
        replace(c, term="twin") if "twin" in labels(model.variables[c.variable]) else c
        for c in rule.conclusions
    )
    return rng.choice(
        (
            [rule, rule],
            [rule, replace(rule, weight=rng.choice((0.0, 0.5)))],
            [rule, replace(rule, conclusions=twinned)],
            [rule, Rule(one, twinned[:1])],
            [also(one), rule],
            [also(one), replace(rule, weight=0.5)],
            [also(one, other)],
            [also(Is(variable.name, None))],
            [also(Or((own, one)))],
            [replace(rule, condition=Or((own, And((one, other))))), rule],
            [also(one), also(other)],
            [also(one), also(replace(one, hedges=("not",)))],
            [also(test) for test in tests if test.term != "twin"],
        )
    )


def unconditional(rng, model):
    """Sometimes, a rule that always fires for each of two formulas of an output."""
    output = rng.choice(model.outputs)
    formulas = [term.name for term in output.terms if isinstance(term.definition, Formula)]
    drawn = formulas[:2] if rng.random() < 0.7 else []
    return tuple(Rule(None, (Conclusion(output.name, t),), rng.choice((1.0, 0.3))) for t in drawn)


@cache
def redundant_model(seed):
    rng = random.Random(seed)
    model = random_model(seed, rules=rng.randint(1, 5), aggregation=rng.choice((None, None, "sum")))
    model = replace(
        model,
        inputs=tuple(with_twin(rng, variable) for variable in model.inputs),
        outputs=tuple(with_twin(rng, variable) for variable in model.outputs),
    )
    any_operators = Operators(*(rng.choice(list(norms)) for norms in (T_NORMS, S_NORMS, T_NORMS)))
    linear = Operators("product", rng.choice(("max", "sum")), "product")
    blocks = []
    for block in model.blocks:
        rules = rng.sample(block.rules, min(len(block.rules), 4))
        rules = tuple(new for rule in rules for new in planted(rng, model, rule))
        operators = rng.choice((block.operators, block.operators, any_operators, linear))
        blocks.append(replace(block, rules=rules, operators=operators))
    blocks[0] = replace(blocks[0], rules=blocks[0].rules + unconditional(rng, model))
    return replace(model, blocks=tuple(blocks))


def assert_exact(before, seed, count):
    rows = probe_rows(before, seed, count)
    # A row with a gap is promised its answer only by an `expect` line. This one is never run.
    wanted = (Expected(before.outputs[0].name, None),)
    given = ([x if x == x else None for x in row] for row in rows)
    names = [variable.name for variable in before.inputs]
    lines = (Expectation(tuple(zip(names, row, strict=True)), wanted) for row in given)
    before = replace(before, expectations=tuple(lines))
    after = exact.simplified(before)
    if after == before:
        return
    assert validate(after) == []
    assert after.expectations == before.expectations
    assert exact.simplified(after) == after
    for row in rows:
        assert_agrees(before, row, predict(after, row))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_models_keep_their_answers(seed):
    assert_exact(redundant_model(seed), seed, 4)


@pytest.mark.slow
def test_more_random_models_keep_their_answers():
    for seed in range(SEEDS, 260):
        assert_exact(redundant_model(seed), seed, 5)


def test_every_pass_has_work_in_those_models():
    changed = Counter()
    for seed in range(SEEDS):
        model = redundant_model(seed)
        for name, apply in exact.PASSES:
            model, before = apply(model), model
            changed[name] += model != before
    assert min(changed.values()) >= SEEDS // 20, changed


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the shared corpus")
def test_real_models_keep_their_answers():
    loaded = 0
    for path in sorted(path for kind in formats.READERS for path in CORPUS.rglob(f"*.{kind}")):
        try:
            model = formats.read(path).model
        except FuzzError:
            continue
        assert_exact(model, 0, 4)
        loaded += 1
    assert loaded >= 15
