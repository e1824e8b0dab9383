"""Reading `.fis` files: MATLAB's meaning, the other tools' extensions, and mistakes."""

import math
import re

import pytest
from locations import TEST_DATA
from mutation import check_mutants

import fuzzcompile
from fuzzcompile import FuzzError, FuzzWarning, formats, reference
from fuzzcompile.model import Sampling
from fuzzcompile.simplification.exact import simplified

TIPPER = (TEST_DATA / "matlab_tipper.fis").read_text()
HALF = "'rampmf',[0 10]"  # 0.5 at 5


def sugeno(function=HALF, rules=("1, 1 (1) : 1",), values=(1,), method="wtsum", version=2):
    """As it comes, the output is the degree of the input in `function`."""
    terms = "\n".join(f"MF{n}='c{n}':'constant',[{v}]" for n, v in enumerate(values, 1))
    return (
        f"[System]\nType='sugeno'\nVersion={version}\nAndMethod='prod'\nOrMethod='max'\n"
        f"AggMethod='max'\nDefuzzMethod='{method}'\n"
        f"[Input1]\nName='u'\nRange=[0 10]\nMF1='a':{function}\n"
        f"[Output1]\nName='y'\nRange=[0 60]\n{terms}\n[Rules]\n" + "\n".join(rules)
    )


def read(text):
    return formats.parse(text, "fis")


def answer(model, *row):
    (value,) = reference.predict(model, row)
    assert fuzzcompile.compile(model).predict(*row) == pytest.approx(value, abs=1e-3)
    return value


def logistic(value):
    return 1 / (1 + math.exp(-value))


@pytest.mark.parametrize(("row", "tip"), [((2, 1), 7.0169), ((4, 5), 14.4585), ((7, 8), 20.3414)])
def test_sampling_gives_the_digits_that_matlab_prints(row, tip):
    model = formats.parse(TIPPER, "fis", sampled=True)
    assert round(reference.predict(model, row)[0], 4) == tip
    assert round(fuzzcompile.compile(model).predict(*row), 4) == tip


def test_sugeno_sums_over_rules_whatever_the_aggregation():
    rules = ["1, 1 (1) : 1", "1, 1 (1) : 1", "1, 2 (1) : 1"]
    model = read(sugeno(rules=rules, values=(10, 40), method="wtaver"))
    assert answer(model, 5) == pytest.approx(20)
    assert answer(simplified(model), 5) == pytest.approx(20)


def test_inputs_are_not_clamped_and_no_rule_gives_the_middle():
    model = read(sugeno("'trimf',[0 10 20]"))
    assert answer(model, 15) == 0.5
    assert answer(model, 25) == 30


@pytest.mark.parametrize(
    ("function", "degree"),
    [
        ("'trimf',[0 4 8 0]", 0.75),
        ("'trapmf',[-Inf -Inf 2 6]", 0.75),
        ("'trapmf',[0 8 2 10]", 3 / 8),
        ("'gaussmf',[-2 5]", math.exp(-0.5)),
        ("'gauss2mf',[1 4 2 6]", math.exp(-0.5)),
        ("'gbellmf',[1 2 5]", 1 / 17),
        ("'gbellmf',[1 -2 5]", 16 / 17),
        ("'sigmf',[2 4]", logistic(-2)),
        ("'dsigmf',[2 1 3 5]", logistic(4) - logistic(-6)),
        ("'psigmf',[2 1 -3 5]", logistic(4) * logistic(6)),
        ("'smf',[2 6]", 0.125),
        ("'smf',[4 1]", 1),
        ("'zmf',[2 6]", 0.875),
        ("'pimf',[2 6 7 8]", 0.125),
        ("'linsmf',[2 6]", 0.25),
        ("'linzmf',[2 6]", 0.75),
        ("'discretemf',[2 0.2 4 0.6]", 0.4),
        ("'binarymf,[4 -inf]", 1),
        ("'function',[x/4]", 0.75),
    ],
)
def test_membership_functions_at_3(function, degree):
    assert answer(read(sugeno(function)), 3) == pytest.approx(degree)


@pytest.mark.parametrize(
    ("rule", "version", "value"),
    [
        ("-1, 1 (0.5) : 1", 2, 0.3),
        ("0, 1 (0.5) : 1", 2, 0.5),
        ("-1.3, 1 (1) : 1", 2, 1 - 0.4**3),
        ("1, 1.2 (1) : 1", 2, 0.4**0.5),
        ("1.300 , 1.000 (1.000) : 1", 6, 2 * 0.4**2),
        ("1, 1.2 (1) : 1", 6, 0.4**2),
        ("0.990, 1 (1) : 1", 6, 1),
    ],
)
def test_indexes_mean_what_their_tool_means(rule, version, value):
    assert answer(read(sugeno(rules=[rule], version=version)), 4) == pytest.approx(value)


def test_a_sugeno_rule_without_a_conclusion_counts_as_zero_in_matlab_alone():
    rules = ["1, 1 (1) : 1", "1, 0 (1) : 1"]
    with pytest.warns(FuzzWarning, match="towards 0"):
        assert answer(read(sugeno(rules=rules, values=[10], method="wtaver")), 5) == 5
    with pytest.warns(FuzzWarning, match="concludes nothing"):
        assert answer(read(sugeno(rules=rules, values=[10], method="wtaver", version=6)), 5) == 10


@pytest.mark.parametrize(
    ("old", "new", "sampling"),
    [
        ("", "", Sampling(101, "matlab")),
        ("2 0, 2", "2.2 0, 2", Sampling(101, "trapezoids")),
        ("Version=2.0", "Version=6.0", Sampling(100, "midpoints")),
    ],
)
def test_sampling_is_that_of_the_tool(old, new, sampling):
    assert (
        formats.parse(TIPPER.replace(old, new), "fis", sampled=True).outputs[0].sampling == sampling
    )


def test_the_settings_of_older_fuzzylite():
    text = TIPPER.replace("[0 30]", "[0 30]\nDefault=nan\nLockPrevious=1\nLockRange=1")
    (tip,) = read(text).outputs
    assert (tip.default, tip.keeps_previous, tip.clamped) == (None, True, True)


def test_repeated_and_empty_names_are_made_distinct():
    text = re.sub("'(cheap|average)'", "'a'", TIPPER).replace("'generous'", "'a_2'")
    with pytest.warns(FuzzWarning) as caught:
        model = read(text.replace("'poor'", "''").replace("'food'", "'service'"))
    assert len(caught) == 3
    assert list(model.variables) == ["service", "service_2", "tip"]
    assert model.inputs[0].terms[0].name == "mf1"
    assert [term.name for term in model.outputs[0].terms] == ["a", "a_2_2", "a_2"]
    assert answer(model, 4, 5) == answer(read(TIPPER), 4, 5)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " % it's a remark\r\r\t"),
        lambda text: text.replace("=", " = ").replace("':'", "' : '").replace(" ", "\t "),
        lambda text: re.sub(r"\w+=|\[[A-Z]\w+|\w+mf|'m..'|mamdani", lambda m: m[0].upper(), text),
        lambda text: text.replace("'", '"'),
        lambda text: re.sub(r"(\d) (\d)", r"\1, \2", text),
    ],
)
def test_other_spellings_give_the_same_model(respell):
    assert read(respell(TIPPER)) == read(TIPPER)


def test_names_keep_their_punctuation():
    assert (
        read(TIPPER.replace("'poor'", "'10% : #1, [x]'")).inputs[0].terms[0].name == "10% : #1, [x]"
    )


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Обслуживание", "ЂЃќђ плохо", "хорошо", "чаевые"]),
        ("gbk", ["服务", "模糊控制器", "好的輸入", "小费"]),
        ("utf-16", ["服务", "плохо", "gut", "Trinkgeld"]),
    ],
)
@pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")
def test_files_in_other_encodings_compute(tmp_path, encoding, names):
    text = TIPPER
    for old, new in zip(["service", "poor", "good", "tip"], names, strict=True):
        text = text.replace(f"'{old}'", f"'{new}'")
    (path := tmp_path / "model.fis").write_bytes(text.encode(encoding))
    assert fuzzcompile.load(path, encoding).inputs[0].name == names[0]
    if encoding == "cp1251":  # cp1252 has no letter for three of those bytes
        path.write_bytes(text.replace("ЂЃќђ ", "").encode(encoding))
    assert answer(fuzzcompile.load(path), 4, 5) == answer(read(TIPPER), 4, 5)


@pytest.mark.parametrize(
    ("old", "new", "message", "marked"),
    [
        ("'gaussmf',[1.5 5]", "'gausmf',[1.5 5]", "custom.*did you mean `gaussmf`", "gausmf"),
        ("AndMethod='min'", "AndMethod='mine'", "custom `AndMethod` function `mine`", "mine"),
        ("[1.5 5]", "[1.5 5],[1],[0.2 0.2]", "type-2", "[1],[0.2 0.2]"),
        ("Version=2.0", "TypeReductionMethod='ekm'", "type-2", "ekm"),
        ("'centroid'", "'wtaver'", "cannot be defuzzified", "'wtaver'"),
        ("[1.5 5]", "[1.5]", "takes 2 numbers, but has 1", "gaussmf"),
        ("[0 5 10]", "[0 15 10]", "backwards", "[0 15 10]"),
        ("[0 30]", "[30 0]", "from low to high", "[30 0]"),
        ("[0 30]", "[0 thirty]", "expected a number", "thirty"),
        ("2 0, 2", "2 3, 2", "`food` has no term number `3`", "3"),
        ("2 0, 2", "2, 0 2", "an index for each input", "2, 0 2"),
        ("2 0, 2", "2.001 0, 2", "names no hedge", "2.001"),
        ("2 (1) : 1", "2 (1) : 3", "1 for `and`", "3"),
        ("[Input2]", "[Input3]", r"expected `\[Input2\]`", "[Input3]"),
        ("[Rules]", "[Rulez]", "did you mean `Rules`", "Rulez"),
        ("Name='tip'", "Name='tip'\nEnabled=0", "disabled", "0"),
    ],
)
def test_a_mistake_is_named_once_at_its_place(old, new, message, marked):
    text = TIPPER.replace(old, new)
    with pytest.raises(FuzzError) as caught:
        read(text)
    (error,) = [d for d in caught.value.diagnostics if d.severity == "error"]
    assert re.search(message, f"{error.message} {error.help}")
    assert (
        text.split("\n")[error.span.line - 1][error.span.column - 1 :][: error.span.length]
        == marked
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NumRules=3", "NumRules=5", "the file lists 3"),
        ("[0 5 10]", "[0 5 10 0.5]", "the rest are ignored"),
        ("AndMethod='min'", "", "`AndMethod` is not given"),
        ("Version=2.0", "Colour='red'", "`Colour` is unknown"),
    ],
)
def test_what_is_inferred_or_ignored_is_reported(old, new, message):
    with pytest.warns(FuzzWarning, match=message):
        assert read(TIPPER.replace(old, new)) == read(TIPPER)


def test_damaged_files_end_in_a_model_or_a_diagnostic():
    assert 0 < check_mutants(TIPPER, "fis", 100) < 100
    assert 0 < check_mutants(sugeno(method="wtaver"), "fis", 200) < 200
