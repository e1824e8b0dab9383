"""IEEE 1855 FML, read and written, against hand-worked values."""

import csv
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from locations import CORPUS
from mutation import check_mutants

from fuzzcompile import FuzzError, FuzzWarning, formats, reference
from fuzzcompile.model import Shape
from fuzzcompile.model.arithmetic import ARRAYS
from fuzzcompile.model.terms import degree

pytestmark = pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")

RISING = '<rightLinearShape param1="0" param2="10"/>'
TRIANGLE = '<triangularShape param1="2" param2="4" param3="8"/>'
BELL = '<gaussianShape param1="5" param2="2"/>'
TSK = """<tskVariable name="y" type="output" defaultValue="-1">
<tskTerm name="zero" order="0"><tskValue>0</tskValue></tskTerm>
<tskTerm name="one" order="0"><tskValue>1</tskValue></tskTerm>
<tskTerm name="line" order="1">
<tskValue>1</tskValue><tskValue>2</tskValue><tskValue>3</tskValue></tskTerm>
</tskVariable>"""


def clause(variable, term, modifier="", tag="clause"):
    attribute = f' modifier="{modifier}"' * bool(modifier)
    return f"<{tag}{attribute}><variable>{variable}</variable><term>{term}</term></{tag}>"


A_UP, B_UP = clause("a", "up"), clause("b", "high")


def system(tests=A_UP, attributes="", terms="", variables="", then="one"):
    """With `then` left alone, the result is the rule's strength."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<fuzzySystem xmlns="http://www.ieee1855.org" name="probe">
<knowledgeBase>
<fuzzyVariable name="a" domainleft="0" domainright="10" scale="°C">
<fuzzyTerm name="up">{RISING}</fuzzyTerm>{terms}
</fuzzyVariable>
<fuzzyVariable name="b" domainleft="0" domainright="10" type="input">
<fuzzyTerm name="high">{RISING}</fuzzyTerm>
</fuzzyVariable>{variables}
{TSK}
</knowledgeBase>
<tskRuleBase name="rules" andMethod="PROD">
<tskRule name="r" {attributes}><antecedent>{tests}</antecedent><tskConsequent>
<tskThen>{clause("y", then, tag="tskClause")}</tskThen>
<tskElse>{clause("y", "zero", tag="tskClause")}</tskElse>
</tskConsequent></tskRule>
</tskRuleBase>
</fuzzySystem>
"""


def read(text):
    return formats.parse(text, "xml")


def result(text, a=6.0, b=5.0):
    return reference.predict(read(text), [a, b])[0]


def mistakes(text):
    with pytest.raises(FuzzError) as caught:
        read(text)
    return caught.value


def circular(word, norm, first="tri", second="up"):
    attribute = "t-norm" if word == "and" else "t-conorm"
    names = f"<termName>{first}</termName><termName>{second}</termName>"
    return f'<circularDefinition><{word} {attribute}="{norm}">{names}</{word}></circularDefinition>'


def tri(x):
    return np.interp(x, [2, 4, 8], [0, 1, 0])


def bell(x):
    return np.exp(-((x - 5) ** 2) / 8)


def rise(x, foot, top):
    t = np.clip((x - foot) / (top - foot), 0, 1)
    return np.where(t < 0.5, 2 * t * t, 1 - 2 * (1 - t) ** 2)


@pytest.mark.parametrize("complement", [False, True])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (TRIANGLE, tri),
        (BELL, bell),
        (RISING, lambda x: x / 10),
        ('<leftLinearShape param1="2" param2="6"/>', lambda x: np.interp(x, [2, 6], [1, 0])),
        ('<leftGaussianShape param1="5" param2="2"/>', lambda x: bell(np.maximum(x, 5))),
        ('<rightGaussianShape param1="5" param2="2"/>', lambda x: bell(np.minimum(x, 5))),
        ('<piShape param1="1" param2="4"/>', lambda x: rise(x, 1, 4) * rise(x, 7, 4)),
        ('<sShape param1="1" param2="4"/>', lambda x: rise(x, 1, 4)),
        ('<zShape param1="1" param2="4"/>', lambda x: rise(x, 4, 1)),
        ('<sShape param1="4" param2="1"/>', lambda x: 1.0 * (x > 4)),
        ('<zShape param1="4" param2="1"/>', lambda x: 1.0 * (x <= 4)),
        ('<rectangularShape param1="2" param2="5"/>', lambda x: 1.0 * (x >= 2) * (x <= 5)),
        ('<singletonShape param1="3"/>', lambda x: 1.0 * (x == 3)),
        (
            '<trapezoidShape param1="0" param2="0" param3="2" param4="6"/>',
            lambda x: np.interp(x, [2, 6], [1, 0]),
        ),
        (
            '<pointSetShape><point x="7" y="0.2"/><point x="3" y="0.9"/></pointSetShape>',
            lambda x: np.interp(x, [3, 7], [0.9, 0.2]),
        ),
        (circular("or", "MAX"), lambda x: np.maximum(tri(x), x / 10)),
        (circular("and", "MIN"), lambda x: np.minimum(tri(x), x / 10)),
        (circular("or", "BSUM"), lambda x: np.minimum(tri(x) + x / 10, 1)),
        (circular("and", "BDIF"), lambda x: np.maximum(tri(x) + x / 10 - 1, 0)),
        (circular("and", "PROD", "bell"), lambda x: bell(x) * x / 10),
        (circular("and", "HPROD", "bell"), lambda x: bell(x) * x / (x + bell(x) * (10 - x))),
    ],
)
def test_shapes(shape, expected, complement):
    terms = f"""<fuzzyTerm name="t" complement="{complement}">{shape}</fuzzyTerm>
    <fuzzyTerm name="tri">{TRIANGLE}</fuzzyTerm><fuzzyTerm name="bell">{BELL}</fuzzyTerm>"""
    definition = read(system(terms=terms)).inputs[0].terms[1].definition
    x = np.arange(81) / 8
    wanted = 1 - expected(x) if complement else expected(x)
    assert degree(ARRAYS, definition, x) == pytest.approx(wanted, abs=1e-12)


def test_straight_sets_combine_into_corners():
    terms = f"""<fuzzyTerm name="t">{circular("or", "MAX")}</fuzzyTerm>
    <fuzzyTerm name="tri">{TRIANGLE}</fuzzyTerm>"""
    assert isinstance(read(system(terms=terms)).inputs[0].terms[1].definition, Shape)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (system(A_UP + B_UP), 0.3),
        (system(A_UP + B_UP, 'andMethod="MIN"'), 0.5),
        (system(A_UP + B_UP, 'connector="OR" orMethod="PROBOR" weight="0.5"'), 0.4),
        (system(then="line"), 0.6 * (1 + 2 * 6 + 3 * 5)),
        (system(clause("a", "up", "not")), 0.4),
        (system(clause("a", "up", "any")), 1),
        (system(clause("a", "up", "extremely")), 0.216),
        (system(clause("a", "up", "intensify")), 0.68),
        (system(clause("a", "up", "somewhat")), math.sqrt(0.6)),
    ],
    ids=range(9),
)
def test_rules_read_and_written_again(text, expected):
    assert result(text) == pytest.approx(expected)
    assert result(formats.dumps(read(text), "fml")) == pytest.approx(expected)


def aggregated(norm):
    return f"""<aggregatedFuzzyVariable name="both"><aggregatedFuzzyTerm name="good">
    <and t-norm="{norm}">{A_UP}{B_UP}</and></aggregatedFuzzyTerm></aggregatedFuzzyVariable>"""


@pytest.mark.parametrize(
    ("norm", "modifier", "expected"), [("MIN", "very", 0.25), ("PROD", "not", 0.7)]
)
def test_aggregated_terms(norm, modifier, expected):
    text = system(clause("both", "good", modifier), variables=aggregated(norm))
    assert result(text) == pytest.approx(expected)


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_tsukamoto_gaussian_flanks(side, sign):
    output = f"""<tsukamotoVariable name="y" domainleft="0" domainright="10" type="output">
    <tsukamotoTerm name="one"><{side}GaussianShape param1="5" param2="2"/></tsukamotoTerm>
    <tsukamotoTerm name="zero">{RISING}</tsukamotoTerm></tsukamotoVariable>"""
    text = system().replace(TSK, output).replace("tskRuleBase", "tsukamotoRuleBase")
    text = text.replace("tsk", "")
    expected = 0.6 * (5 + sign * 2 * math.sqrt(-2 * math.log(0.6))) + 0.4 * 4
    assert result(text) == pytest.approx(expected)
    assert result(formats.dumps(read(text), "xml")) == pytest.approx(expected)


def test_tsukamoto():
    output = f"""<tsukamotoVariable name="y" domainleft="0" domainright="10" type="output">
    <tsukamotoTerm name="one" complement="true">{RISING}</tsukamotoTerm>
    <tsukamotoTerm name="zero"><sShape param1="0" param2="10"/></tsukamotoTerm>
    </tsukamotoVariable>"""
    text = system().replace(TSK, output).replace("tskRuleBase", "tsukamotoRuleBase")
    text = text.replace("tsk", "")
    expected = 0.6 * 4 + 0.4 * 10 * math.sqrt(0.2)
    assert result(text) == pytest.approx(expected)
    assert result(formats.dumps(read(text), "xml")) == pytest.approx(expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff\n  " + text.replace("\n", "\r\n"),
        lambda text: text.replace("UTF-8", "ISO-8859-1"),
        lambda text: text.replace(' xmlns="http://www.ieee1855.org"', ""),
        lambda text: re.sub(r"<(/?)(?=\w)", r"<\1f:", text).replace("xmlns", "xmlns:f"),
        lambda text: re.sub(r"(?<=[</])[a-z]\w+", lambda word: word[0].upper(), text),
        lambda text: text.replace("domainleft=", "\n domainLeft = ").replace('"', "'"),
        lambda text: text.replace("<term>up", "<!-- a --><term>\n u<!-- b -->&#112; "),
        lambda text: text.replace("PROD", "prod").replace("\n", " "),
    ],
)
def test_spellings_give_the_same_model(change):
    assert read(change(system(A_UP + B_UP))) == read(system(A_UP + B_UP))


def test_mistakes_come_together_with_place_and_suggestion():
    text = system(clause("a", "upp")).replace('"PROD"', '"PRODD"').replace("scale=", "scal=")
    error = mistakes(text)
    lines = text.split("\n")
    marked = [
        lines[d.span.line - 1][d.span.column - 1 :][: d.span.length] for d in error.diagnostics
    ]
    assert marked == ["scal", "PRODD", "upp"]
    assert [d.help for d in error.diagnostics] == [
        f"did you mean `{word}`?" for word in ("scale", "PROD", "up")
    ]


def term(body):
    return system(terms=f'<fuzzyTerm name="t">{body}</fuzzyTerm>')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        ("<svg/>", "no FML model"),
        (system().replace("</antecedent>", ""), "mismatched tag"),
        (system(variables='<anYaDataCloud name="c"/>'), "AnYa data clouds"),
        (system(variables='<type2FuzzyVariable name="c"/>'), "type-2"),
        (term('<customShape name="custom_a"/>'), "custom shapes"),
        (term('<gaussianShape param1="1"/>'), "needs a value for `param2`"),
        (term('<singletonShape param1="1,5"/>'), "decimal point"),
        (term(circular("or", "MAX", "t")), "defined by itself"),
        (system(clause("a", "up", "above")), "`above` is not supported"),
        (system(clause("both", "good") + A_UP, variables=aggregated("MIN")), "mix `min` and"),
        ("<fuzzySystem>" + "<and>" * 100_000, "nested more than 100 levels"),
    ],
    ids=range(12),
)
def test_refusals(text, message):
    error = mistakes(text)
    assert message in str(error)
    assert len(error.diagnostics) == 1
    assert error.diagnostics[0].span


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY half "u"><!ENTITY word "&half;p">]',
        '[<!ENTITY word SYSTEM "{folder}/word.txt">]',
        'SYSTEM "{folder}/words.dtd"',
    ],
)
def test_entities_are_neither_expanded_nor_fetched(doctype, tmp_path):
    """Each of these would be a valid model if they were."""
    (tmp_path / "word.txt").write_text("up")
    (tmp_path / "words.dtd").write_text('<!ENTITY word "up">')
    declaration = f"?><!DOCTYPE fuzzySystem {doctype.format(folder=tmp_path)}>"
    error = mistakes(system(clause("a", "&word;")).replace("?>", declaration))
    assert [d.message[:22] for d in error.diagnostics] == ["a `DOCTYPE` is refused"]


def test_terms_that_double_their_formula_are_cut_short():
    terms = f'<fuzzyTerm name="t0">{BELL}</fuzzyTerm>' + "".join(
        f'<fuzzyTerm name="t{n + 1}">{circular("and", "PROD", f"t{n}", f"t{n}")}</fuzzyTerm>'
        for n in range(60)
    )
    assert "would pass the limits" in str(mistakes(system(terms=terms)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (system(attributes='colour="red"'), "no attribute `colour`, so it is ignored"),
        (system(clause("a", "up", "plus")), "JFML miscomputes `plus`"),
        (
            term(
                '<pointSetShape interpolationMethod="spline"><point x="1" y="1"/></pointSetShape>'
            ),
            "`spline` interpolation is not applied",
        ),
    ],
    ids=range(3),
)
def test_warnings(text, message):
    with pytest.warns(FuzzWarning, match=message):
        read(text)


def test_mutants_end_in_a_model_or_a_diagnostic():
    terms = f'<fuzzyTerm name="t">{circular("or", "BSUM", "up")}</fuzzyTerm>'
    text = system(clause("both", "good") + A_UP, terms=terms, variables=aggregated("PROD"))
    assert 0 < check_mutants(text, "xml", 600) < 600


HEAD = """
input a in 0..10 unit "<&\\"]]>": low, high
input "b <c>" in 0..10: low, high
output y in 0..10: low, mid, high
"""


@pytest.mark.parametrize(
    "rules",
    [
        'if a is low and (a is very not high or "b <c>" is low) then y is low with 0.3',
        'if not (a is low or "b <c>" is high) then y is not mid\nalways y is high with 0.1',
        "output z in 0..1: no, yes\nif y is high then z is yes\nif a is high then y is high",
        "output z\nu = 2 - a\nv = 0.1\nif a is low then z is u and y is low\nalways z is v",
    ],
)
def test_written_models_keep_their_results(rules):
    model = formats.parse(HEAD + rules)
    with pytest.warns(FuzzWarning, match="`b <c>` as `b_c_`"):
        text = formats.dumps(model, "xml")
    names = [e.get("name") for e in ElementTree.fromstring(text).iter() if e.get("name")]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[^\W\d][\w.-]*", name) for name in names)
    again = read(text)
    assert again.inputs[0].unit == '<&"]]>'
    for row in np.random.default_rng(1).uniform(0, 10, (6, 2)).tolist():
        assert reference.predict(again, row) == pytest.approx(reference.predict(model, row))


def test_the_writer_names_all_that_it_cannot_hold():
    rules = """output z using defuzzifier = weighted_sum
    square = a * a
    input c in 0..1
    round = bell(0, 1, 2)
    if c is very very round then z is square with 2"""
    with pytest.raises(FuzzError) as caught:
        formats.dumps(formats.parse(HEAD + rules), "xml")
    for construct in ("`weighted_sum`", "formula `square`", "bell", "`very very`", "above 1"):
        assert construct in str(caught.value)


def real_files():
    if not CORPUS.is_dir():
        return []
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        entries = [e for e in csv.DictReader(file) if e["file"].startswith("xml/") and e["oracle"]]
    # The Tsukamoto files' expected values are running averages over all the rows before.
    return [pytest.param(e, id=e["file"]) for e in entries if e["kind"] != "tsukamoto"]


@pytest.mark.parametrize("entry", real_files())
def test_real_files_against_other_engines_and_written_again(entry):
    path, count = CORPUS / entry["file"], int(entry["n_inputs"])
    table = np.genfromtxt(path.with_suffix(".expected.csv"), delimiter=",", skip_header=1)
    table = table[~np.isnan(table).any(axis=1)][:5]
    allowed = 2 * float(entry["tolerance"]) * np.array(entry["widths"].split(";"), float)
    model = formats.load(path)
    for version in (model, read(formats.dumps(model, "xml"))):
        got = [reference.predict(version, row) for row in table[:, :count].tolist()]
        assert (abs(got - table[:, count:]) <= allowed).all()
