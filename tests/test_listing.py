import re
from dataclasses import replace

import pytest
from locations import EXAMPLES
from markdown_it import MarkdownIt
from random_models import random_model

import fuzzcompile
from fuzzcompile.formats.dsl import name_text
from fuzzcompile.listings.term_words import describe_term
from fuzzcompile.listings.variable_words import describe_result
from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Input,
    Is,
    Model,
    Output,
    Rule,
    Shape,
    Term,
)
from fuzzcompile.model.operators import (
    CLASS_DEFUZZIFIERS,
    SET_DEFUZZIFIERS,
    WEIGHTED_DEFUZZIFIERS,
)
from fuzzcompile.model.terms import even_partition

INF = float("inf")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

HOSTILE = [
    r"\input{/etc/hostname} $x$ ^^5c % & # ~",
    "<script>alert(1)</script> &amp; ![a](b) `c`",
    "*a* _b_ ~~c~~ | d",
    "[first]",
    "1. one",
    "- dash",
    "__init__",
]


def example(name):
    return fuzzcompile.load(EXAMPLES / f"{name}.fuzz")


def prose(model):
    """The text listing without its line breaks."""
    return " ".join(fuzzcompile.listing(model).split())


def grid_model(labels, comment="", unit=""):
    """A full table in which every name and remark is the caller's."""
    terms = even_partition(labels, 0, 1)
    down, across, out = (f"{labels[0]}{place}" for place in range(3))
    rules = tuple(
        Rule(And((Is(down, row), Is(across, column))), (Conclusion(out, row),), comment=comment)
        for row in labels
        for column in labels
    )
    inputs = Input(down, (0, 1), terms, unit=unit), Input(across, (0, 1), terms)
    blocks = (Block(rules, name=labels[0], comment=comment),)
    return Model(labels[0], inputs, (Output(out, (0, 1), terms),), blocks, comment=comment)


def test_tipper_reads_as_plain_sentences():
    text = prose(example("tipper"))
    for sentence in [
        "How much to tip, from two scores out of ten.",
        "A number from 0 to 25, in %.",
        "A value outside this range counts as the nearer end.",
        "medium: fully true at 13; fades out at 0 and at 25.",
        "1. If service is poor or food is rancid, then tip is low.",
        '"or" takes the largest of the degrees that it joins.',
        "The result is its centre of gravity. If no rule fires, there is no answer.",
        "When service is 2 and food is 3, tip is 10.330496 (give or take 0.0000005).",
    ]:
        assert sentence in text
    assert '"and" takes' not in text


def test_rules_are_numbered_as_explain_numbers_them():
    model = example("room")
    fired = fuzzcompile.compile(model).explain(40, 100, 8)["rules"]
    assert 8 in [rule["number"] for rule in fired]
    assert "8. If discomfort is high, then fan is full." in prose(model)
    assert '<ol start="5">' in MARKDOWN.render(fuzzcompile.listing(model, "markdown"))
    assert r"\setcounter{enumi}{4}" in fuzzcompile.listing(model, "latex")


# Half-way points by hand: a Gaussian's lie sqrt(2 ln 2) = 1.1774 sigmas from its mean.
@pytest.mark.parametrize(
    ("kind", "parameters", "words"),
    [
        ("triangle", (0, 0, 5), "fully true at 0; fades out at 5"),
        ("triangle", (1, 1, 5), "fully true at 1 and false below that; fades out at 5"),
        ("triangle", (0.1 + 0.2, 1 / 3, 1.2345678), "0.333333; fades out at 0.3 and at 1.2345678"),
        ("trapezoid", (1, 2, 3, 4), "fully true from 2 to 3; fades out at 1 and at 4"),
        ("trapezoid", (-INF, -INF, 3, 4), "fully true up to 3; fades out at 4"),
        ("ramp", (40, 46), "fully true from 46 upwards; fades out at 40"),
        ("rectangle", (1, 2), "fully true from 1 to 2, and false elsewhere"),
        ("singleton", (7,), "fully true at 7, and false elsewhere"),
        ("step_down", (7,), "fully true up to 7 and false above that"),
        ("points", (0, 0, 1, 0.5, 2, 0), "true to the degree 0 at 0, 0.5 at 1 and 0 at 2; changes"),
        ("points", (0, 1, 1, 0, 2, 1), "true to the degree 1 at 0, 0 at 1 and 1 at 2; changes"),
        ("gaussian", (8, 6), "fully true at 8; at least half true from 0.94 to 15.06 (gaussian"),
        ("bell", (5, 2, 1), "fully true at 5; at least half true from 3 to 7 (bell curve: center"),
        ("sigmoid", (5, -2), "at least half true up to 5 (sigmoid curve: center 5, slope -2)"),
        ("s_shape", (2, 4), "from 4 upwards; at least half true from 3 upwards; fades out at 2 ("),
        (
            "pi_shape",
            (0, 2, 4, 8),
            "2 to 4; at least half true from 1 to 6; fades out at 0 and",
        ),
        ("cosine", (5, 4), "true at 5; at least half true from 4 to 6; fades out at 3 and at 7 ("),
        ("sigmoid_product", (5, 1, 5, -1), "never as much as half true (sigmoid product curve"),
    ],
)
def test_a_term_says_where_it_is_true(kind, parameters, words):
    assert words in describe_term(Term("t", Shape(kind, parameters)), Input("x", (0, 10)))


def test_every_construct_has_words():
    text = prose(
        fuzzcompile.parse("""
        model everything
        input x in 0..10 default 4 unclamped
            low = triangle(0, 0, 10, height = 0.5)
            odd = membership(x / 10)
        input kind in {a, "b c"} default a
        output y in 0..1 default 0.5 clamped keep previous using defuzzifier = bisector
            up = ramp(0, 1)
        output t in 0..1 using defuzzifier = weighted_average, aggregation = max
            up = ramp(0, 1)
        output z
            line = 2 * x + 1
        output c in {yes, no} using defuzzifier = vote priors {yes = 0.25, no = 0.75}
        rules first using and = hamacher_product, implication = product
            if not (x is very low and kind is "b c") or x is any then y is not up and t is up
            if y is up by activation then z is line at somewhat strength with 0.5
            if x is power(3) odd then c is no
            always c is yes
        end
        expect x is missing, kind = a -> z = no answer
        """)
    )
    for sentence in [
        "A value outside this range is used as it is. If it is missing, 4 stands in.",
        "all scaled down, so that its degree is at most 0.5",
        "true to the degree x / 10, kept between 0 and 1",
        "at least half true from 5 upwards",
        'One of a or "b c". If it is missing, a stands in.',
        "line: 2 * x + 1.",
        "Group first",
        '1. If (it is not true that (x is very low and kind is "b c")) or x is anything, '
        "then y is not up and t is up.",
        "2. If y has been concluded to be up, then z is line (to the degree that this rule is "
        "somewhat strong). This rule has a weight of 0.5.",
        "3. If x is (odd to the power 3), then c is no.",
        "4. In every case, c is yes.",
        '"and" takes the Hamacher product',
        '"very" squares the degree',
        "A concluded shape is scaled down by the rule's strength.",
        "splits its area in half. A result outside the range is moved to the nearer end. If no "
        "rule fires, the previous result is kept; without one, the result is 0.5.",
        "where its degree equals the rule's strength. Rules with the same term count as one",
        "The totals start at 0.25 for yes and 0.75 for no.",
        "When x is missing and kind is a, z has no answer.",
    ]:
        assert sentence in text


@pytest.mark.filterwarnings("error")
def test_a_random_model_is_listed_with_every_rule():
    for seed in range(60):
        model = random_model(seed)
        numbers = re.findall(r"^(\d+)\. I", fuzzcompile.listing(model, "markdown"), re.MULTILINE)
        assert list(map(int, numbers)) == list(range(1, len(model.rules) + 1))


def test_each_defuzzifier_has_its_own_words():
    names = (*SET_DEFUZZIFIERS, *WEIGHTED_DEFUZZIFIERS, *CLASS_DEFUZZIFIERS)
    assert len({describe_result(Output("y", defuzzifier=name)) for name in names}) == len(names)


def test_a_grid_is_a_table_in_declared_order_with_its_gaps_marked():
    model = example("pendulum")
    shuffled = replace(model, blocks=(Block(model.rules[:0:-1]),))
    assert (
        "            | leftward  | still     | rightward\n"
        "  ----------+-----------+-----------+----------\n"
        "  far_left  | -         | hard_pull | pull\n"
        "  left      | hard_pull | pull      | rest\n"
    ) in fuzzcompile.listing(shuffled)
    assert "Rules 1 to 14 as a table of force" in prose(shuffled)
    assert "A dash means that no rule applies." in prose(shuffled)


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_keeps_names_as_text(text):
    def tokens(model):
        return MARKDOWN.parse(fuzzcompile.listing(model, "markdown"))

    hostile = tokens(grid_model([text, "b"], comment=text, unit=text))
    tame = tokens(grid_model(["a", "b"], comment="c", unit="u"))
    assert [token.type for token in hostile] == [token.type for token in tame]
    inline = [child for token in hostile for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert text in [child.content for child in inline]


@pytest.mark.parametrize("text", HOSTILE)
def test_latex_keeps_names_as_text(text):
    def structure(model):
        latex = fuzzcompile.listing(model, "latex")
        printed = r"\\text[a-z]+\{\}|\\allowbreak\{\}|\\[#$%&{}_]|\{[][*]\}|\{\}"
        return re.findall(r"\\[a-zA-Z]*|[][#$%&{}_^~*]", re.sub(printed, "", latex))

    hostile = grid_model([text, "b"], comment=text, unit=text)
    as_wide = "a" * len(name_text(text))
    assert structure(hostile) == structure(grid_model([as_wide, "b"], comment="c", unit="u"))


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_control_characters_are_spelled_out(format):
    text = "a\x1b[2J\n\u202eb\0"
    listing = fuzzcompile.listing(grid_model([text, "b"], comment=text, unit=text), format)
    assert listing.replace("\n", "").isprintable()


def test_latex_has_a_stand_in_for_each_character_beyond_ascii():
    latex = fuzzcompile.listing(grid_model(["λ", "温"], unit="°C"), "latex")
    assert "in °C." in latex
    assert r"\standin{λ}{03BB}{\ensuremath{\lambda}}" in latex
    assert r"\standin{温}{6E29}{{[U+6E29]}}" in latex


def test_latex_splits_a_wide_table_and_repeats_its_labels():
    latex = fuzzcompile.listing(grid_model([f"label{place}" for place in range(10)]), "latex")
    assert latex.count(r"\begin{longtable}") == 2
    assert r"\bfseries label9 & label9 & label9 & label9 \\" in latex


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="`markdown`"):
        fuzzcompile.listing(example("tipper"), "html")
    with pytest.raises(fuzzcompile.FuzzError, match="no inputs"):
        fuzzcompile.listing(Model("m", (), (), ()))
