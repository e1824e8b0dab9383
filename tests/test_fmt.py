"""Laying out a file changes its spaces, and nothing that it says."""

import re
from itertools import islice

import pytest
from locations import EXAMPLES, TEST_DATA
from mutation import model_or_diagnostic, mutants

from fuzzcompile.diagnostics import FuzzError, Source
from fuzzcompile.formats import dumps, parse
from fuzzcompile.formats.dsl import format_text

SAMPLES = [*sorted(EXAMPLES.glob("*.fuzz")), TEST_DATA / "everything.fuzz"]

UNTIDY = """

  #top
MODEL   m
Input x IN - 1.0 .. 1e1 default - 2 :End,b#why
input 温度 in 0 .. .5
# about cold
冷=ramp ( 0.50,0 )


warmer=points((0,0),
(1,1))
output y
a=-x*-2.00-( x+1 ) ^ 2
rules r using AND=product
TABLE y BY x,温度
|冷|warmer # heading
End|a|-
   b|a with .5|a
if x is b
# within
then y is a
# last
END
expect x=-1,温度=0->y=1.0+-0.1
  # bottom

"""

TIDY = """\
#top
model m
input x in -1.0..1e1 default -2: End, b    #why
input 温度 in 0.. .5
    # about cold
    冷     = ramp(0.50, 0)

    warmer = points((0, 0),
        (1, 1))
output y
    a = -x * -2.00 - (x + 1)^2
rules r using and = product
    table y by x, 温度
            | 冷        | warmer    # heading
        End | a         | -
        b   | a with .5 | a
    if x is b
        # within
        then y is a
    # last
end
expect x = -1, 温度 = 0 -> y = 1.0 +- 0.1
# bottom
"""


def fmt(text):
    return format_text(Source("m.fuzz", text))


def test_layout():
    assert fmt(UNTIDY) == TIDY
    assert parse(UNTIDY) == parse(TIDY)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_tidy_files_keep_their_lines(path):
    text = path.read_text(encoding="utf-8")
    assert re.sub(" +=", " =", fmt(text)) == re.sub(" +=", " =", text)


def test_only_syntax_errors_stop_it():
    assert fmt("if  x is unknown then y is too") == "if x is unknown then y is too\n"
    assert fmt("") == ""
    with pytest.raises(FuzzError) as raised:
        fmt("input x in\noutput y in {\nif")
    assert [d.span.line for d in raised.value.diagnostics] == [1, 2, 3]


def check_damaged(text):
    """Whether it still loads. Either way, nothing but a clear error may come of it."""
    try:
        model = parse(text)
    except FuzzError as error:
        assert not re.search(r"__ANON|\$END|LPAR|NUMBER", str(error)), text
        model = None
    try:
        tidy = fmt(text)
    except FuzzError:
        assert model is None, text
        return False
    assert fmt(tidy) == tidy, text
    assert "".join(tidy.lower().split()) == "".join(text.lower().split()), text
    assert model is None or parse(tidy) == model == parse(dumps(model)), text
    return model is not None


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_damaged_files(path):
    texts = list(islice(mutants(path.read_text(encoding="utf-8"), 1), 100))
    loaded = [text for text in texts if check_damaged(text)]
    assert 0 < len(loaded) < len(texts)
    for text in loaded[:3]:
        model_or_diagnostic(text, "fuzz")
