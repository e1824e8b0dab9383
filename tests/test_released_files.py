"""A `.fuzz` file that a release saved opens whole in every later one, and gives the same answers.

Each folder holds files from one release's own printer, beside that release's answers on some rows.
They are never edited or written again: a new release adds a folder.
"""

import json
import re
from collections import Counter

import pytest
from locations import TEST_DATA

import fuzzcompile

SAVED = sorted(TEST_DATA.glob("released/*/*.fuzz"))

pytestmark = pytest.mark.parametrize("path", SAVED, ids=lambda p: f"{p.parent.name}/{p.stem}")


def words(text):
    return Counter(re.findall(r"[\w.]+|\S", text))


def about(answer):
    """Either release may be off by 1e-5 of an output's range."""
    return pytest.approx(answer, rel=1e-4, abs=1e-9) if isinstance(answer, float) else answer


def test_nothing_is_lost_but_the_layout(path):
    assert words(fuzzcompile.dumps(fuzzcompile.load(path))) == words(path.read_text("utf-8"))


def test_the_answers_are_the_same(path):
    predict = fuzzcompile.compile(fuzzcompile.load(path)).predict
    for row, frozen in json.loads(path.with_suffix(".json").read_text("utf-8")):
        found = predict(*row)
        answers = [None if x != x else x for x in (found if len(frozen) > 1 else [found])]
        assert answers == list(map(about, frozen)), row
