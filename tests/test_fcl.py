"""The FCL reader: what each dialect means, what is refused, and real files' results."""

import csv
import math
import re

import pytest
from editing import with_changes
from locations import CORPUS
from mutation import check_mutants

from fuzzcompile import formats
from fuzzcompile.diagnostics import FuzzError, Source
from fuzzcompile.formats import fcl
from fuzzcompile.model import And, Conclusion, Is, Not, Operators, Or, Sampling, Shape
from fuzzcompile.model.validate import validate
from fuzzcompile.reference import predict

pytestmark = pytest.mark.filterwarnings("ignore::fuzzcompile.FuzzWarning")


VALVE = """\
FUNCTION_BLOCK valve
VAR_INPUT
    a : REAL;
    b : REAL;
END_VAR
VAR_OUTPUT
    y : REAL;
END_VAR
FUZZIFY a
    TERM low := (0, 1) (10, 0);
    TERM high := (0, 0) (10, 1);
END_FUZZIFY
FUZZIFY b
    TERM up := (0, 0) (1, 1);
END_FUZZIFY
DEFUZZIFY y
    TERM shut := 0;
    TERM open := 100;
    METHOD : COGS;
    DEFAULT := 7;
END_DEFUZZIFY
RULEBLOCK main
    AND : MIN;
    ACCU : MAX;
    RULE 1 : IF a IS low THEN y IS shut;
    RULE 2 : IF a IS high THEN y IS open;
    RULE 3 : IF b IS up THEN y IS open WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""
SETS = (":= 0;", ":= (0, 0) (1, 1) (2, 0);", ":= 100;", ":= (4, 0) (5, 1) (6, 0);", "COGS", "COG")
FUZZYLITE = ("(0, 0) (1, 1);", "Ramp 0 1;")
LOW, HIGH, UP = Is("a", "low"), Is("a", "high"), Is("b", "up")


def edited(*changes):
    return with_changes(VALVE, *changes)


def read(*changes):
    model, found = fcl.read(Source("valve.fcl", edited(*changes)))
    assert not validate(model) and all(d.severity != "error" for d in found), found
    return model, "\n".join(d.message for d in found)


def errors(text):
    with pytest.raises(FuzzError) as caught:
        formats.parse(text, "fcl")
    return [d for d in caught.value.diagnostics if d.severity == "error"]


@pytest.mark.parametrize(
    ("accumulation", "opened"),
    [("ACCU : MAX;", 0.8), ("ACCU : BSUM;", 1), ("ACCU : PROBOR;", 0.9), ("", 1.3)],
)
def test_singletons_are_accumulated_by_term(accumulation, opened):
    model, _ = read("ACCU : MAX;", accumulation)
    assert predict(model, [8, 1]) == pytest.approx([100 * opened / (opened + 0.2)])


def test_missing_ranges_are_inferred_and_reported():
    model, said = read(*SETS)
    assert [v.range for v in model.variables.values()] == [(0, 10), (0, 1), (0, 6)]
    assert not model.inputs[0].clamped
    assert "no `RANGE` is given for `a` and `b`" in said
    assert "`y` has no `RANGE`, so it is 0..6" in said


@pytest.mark.parametrize(
    "change",
    [
        ("a : REAL;", "a : REAL; RANGE := (-1..20);"),
        ("FUZZIFY a", "FUZZIFY a\nRANGE := (-1.0 .. 2e1);"),
        ("FUZZIFY a", "FUZZIFY a\nRANGE(-1..20);"),
    ],
)
def test_a_stated_range_counts(change):
    assert read(*change)[0].inputs[0].range == (-1, 20)


def test_each_dialect_has_its_engines_sampling():
    assert read(*SETS)[0].outputs[0].sampling == Sampling(1000, "left_points")
    assert read(*FUZZYLITE, *SETS)[0].outputs[0].sampling == Sampling(100, "midpoints")


def test_each_dialect_has_its_own_precedence():
    mixed = ("IF a IS low", "IF a IS low OR a IS high AND b IS up")
    model, said = read(*mixed)
    assert model.rules[0].condition == And((Or((LOW, HIGH)), UP))
    assert "takes all that is left of it" in said
    model, said = read(*mixed, *FUZZYLITE)
    assert model.rules[0].condition == Or((LOW, And((HIGH, UP))))
    assert "left of it" not in said


@pytest.mark.parametrize(("accumulation", "top"), [("ACCU : MAX;", And), ("", Or)])
def test_rules_without_semicolons_are_fuzzylites_unless_it_would_reject_them(accumulation, top):
    text = edited(
        "IF a IS low", "IF a IS low OR a IS high AND b IS up", "ACCU : MAX;", accumulation
    )
    model = formats.parse(re.sub(r"(RULE .*);", r"\1", text), "fcl")
    assert isinstance(model.rules[0].condition, top)


def test_not_takes_one_operand():
    model, _ = read("IF a IS low", "IF NOT a IS low AND NOT (b IS NOT up)")
    assert model.rules[0].condition == And((Not(LOW), Not(Is("b", "up", ("not",)))))


@pytest.mark.parametrize(
    ("written", "operators"),
    [
        ("", Operators()),
        ("AND : PROD;", Operators("product", "probabilistic_sum")),
        ("OR : BSUM; ACT : PROD;", Operators("bounded_difference", "bounded_sum", "product")),
        ("AND : HAMACHER;", Operators("hamacher_product", "einstein_sum")),
        ("AND : PROD; OR : MAX;", Operators("product", "max")),
    ],
)
def test_a_missing_operator_is_the_dual(written, operators):
    assert read("AND : MIN;", written)[0].blocks[0].operators == operators


def test_weights_of_several_conclusions():
    shut, opened = Conclusion("y", "shut"), Conclusion("y", "open")
    whole = read("y IS shut", "y IS shut, y IS open WITH 0.2")[0].rules[0]
    assert (whole.conclusions, whole.weight) == ((shut, opened), 0.2)
    apart = read("y IS shut", "y IS shut WITH 0.2, (y IS open)")[0].rules[:2]
    assert [(r.conclusions, r.weight) for r in apart] == [((shut,), 0.2), ((opened,), 1)]


@pytest.mark.parametrize(
    ("changes", "default", "keeps"),
    [
        ((), 7, False),
        (("DEFAULT := 7;", ""), None, False),
        ((":= 7", ":= NC"), None, True),
        ((":= 7", ":= NC", "y : REAL", "y : REAL := 3"), 3, True),
        ((":= 7", ":= 2 | NC"), 2, True),
        ((":= 7", ":= nan"), None, False),
    ],
)
def test_defaults(changes, default, keeps):
    (output,) = read(*changes)[0].outputs
    assert (output.default, output.keeps_previous) == (default, keeps)


def logistic(value):
    return 1 / (1 + math.exp(-value))


@pytest.mark.parametrize(
    ("term", "at", "degree", "extent"),
    [
        ("TRIAN 0 2 6", 3, 0.75, (0, 6)),
        ("trape 0 1 2 6", 5, 0.25, (0, 6)),
        ("GAUSS 1 2", 3, math.exp(-0.5), (-7, 9)),
        ("GAUSS2 1 2 3 4", 7, math.exp(-0.5), (-7, 19)),
        ("GBELL 2 0.5 1", 7, 0.25, (-1997, 1999)),
        ("SIGM -3 1", 2, logistic(-3), (-2, 4)),
        ("COSINE 4 1", 3, 0.5, (-3, 5)),
        ("DSIGM 1 0 1 2", 1, logistic(1) - logistic(-1), (-9, 11)),
        ("DSIGM 1 0 3 2", 1, logistic(1) - logistic(-3), (-9, 9)),
        ("DSIGM 1 0 3 2", 4, 0, (-9, 9)),
        ("SINGLETONS (1, 0.3) (2, 0.6)", 2, 0.6, (1, 2)),
        ("SINGLETONS (1, 0.3) (2, 0.6)", 1.5, 0, (1, 2)),
        ("4", 4, 1, None),
        ("(1, 0.2), (2, 0.6)", 9, 0.6, (1, 2)),
        ("Bell 1 2 0.5", 7, 0.25, (-1997, 1999)),
        ("Trapezoid 1 0 2 3", 1, 1, (1, 3)),
    ],
)
def test_shapes(term, at, degree, extent):
    model, _ = read("(0, 0) (1, 1);", f"{term};")
    assert model.inputs[1].range == extent
    assert predict(model, [0, at]) == pytest.approx([100 * degree / (2 + degree)])


def test_fuzzylites_cosine_has_its_own_parameters():
    model, _ = read("(0, 1) (10, 0)", "Cosine 4 1", *FUZZYLITE)
    assert model.inputs[0].terms[0].definition == Shape("cosine", (4, 1))


@pytest.mark.parametrize(
    ("formula", "jfuzzylogic", "fuzzylite"),
    [
        ("(a * 2) + 1 -b", 21, 21),
        ("2 ^ 3 ^ 2", 64, 512),
        ("2 * a % 3", 2, 2),
        ("3 * a % 4", 6, 2),
        ("-2 ^ 2", 4, -4),
        ("log(a)", 1, math.log(10)),
        ("exp(b) +\n abs(b - a) / 4", 3.5, 3.5),
    ],
)
def test_each_dialect_has_its_own_formulas(formula, jfuzzylogic, fuzzylite):
    change = (":= 100", f":= FUNCTION {formula}")
    assert predict(read(*change)[0], [10, 0]) == pytest.approx([jfuzzylogic])
    assert predict(read(*change, *FUZZYLITE)[0], [10, 0]) == pytest.approx([fuzzylite])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (("RULE 3", "END_RULEBLOCK RULEBLOCK main RULE 3"), "both blocks called `main`"),
        ((":= 100", ":= 0"), "jFuzzyLogic joins them"),
        (("AND : MIN;", "AND : PROD; OR : MAX;"), "no dual pair"),
        ((*SETS, "ACCU : MAX;", ""), "sets are summed"),
        ((*SETS, "METHOD : COG;", ""), "has no `METHOD`"),
        (("AND : MIN;", "AND : MIN; AND : PROD;"), "already set on line 23"),
        (("END_RULEBLOCK", "END_RULEBLOCK\nOPTIONS\nfast := 1;\nEND_OPTIONS"), "`OPTIONS`"),
    ],
)
def test_doubts_are_reported(changes, words):
    assert words in read(*changes)[1]


def test_function_blocks_are_chosen_by_name():
    text = VALVE + edited("valve", "spare", ":= 7", ":= 8")
    assert formats.parse(text, "fcl", name="spare").outputs[0].default == 8
    model, found = fcl.read(Source("two.fcl", text))
    assert model.name == "valve"
    assert "only the first is read" in found[0].message and "`spare`" in found[0].help
    with pytest.raises(FuzzError, match="did you mean `spare`"):
        formats.parse(text, "fcl", name="spar")


@pytest.mark.parametrize(
    "text",
    [
        VALVE.lower(),
        "\ufeff" + VALVE.replace("\n", "\r\n") + "\x1a",
        VALVE.replace("\n", "\r"),
        VALVE.replace("\n", " "),
        VALVE.replace(" ", "\n"),
        VALVE.replace(" ", "\t\xa0"),
        VALVE.replace(" : ", ":").replace(" := ", ":=").replace(") (", ")("),
        VALVE.replace(";", ""),
        VALVE.replace("\n", " // END_VAR (*\n\n# note\n"),
        VALVE.replace(" ", " (* TERM;\n // *) /* RULE */ "),
        VALVE.replace("a IS low", "A IS Low"),
        edited("a : REAL;\n    b : REAL;", "a, b : LREAL;"),
    ],
)
def test_spelling_and_layout_do_not_matter(text):
    assert formats.parse(text, "fcl") == formats.parse(VALVE, "fcl")


@pytest.mark.parametrize("name", ["range", "var", "term", "rule", "method", "options", "größe"])
def test_a_setting_is_no_reserved_word(name):
    model = formats.parse(re.sub(r"\b(b|up)\b", name, VALVE), "fcl")
    assert model.rules[2].condition == Is(name, name)


@pytest.mark.parametrize(
    ("old", "new", "marked", "words"),
    [
        ("IS low", "IS lwo", "lwo", "did you mean `low`"),
        ("COGS", "COGSX", "COGSX", "did you mean `COGS`"),
        ("METHOD", "METOD", "METOD", "did you mean `METHOD`"),
        ("FUZZIFY b", "FUZIFY b", "FUZIFY", "did you mean `FUZZIFY`"),
        ("FUZZIFY b", "FUZZIFY bb", "bb", "did you mean `b`"),
        ("END_DEFUZZIFY", "", "DEFUZZIFY", "end it with `END_DEFUZZIFY`"),
        ("END_FUNCTION_BLOCK", "", "FUNCTION_BLOCK", "never closed"),
        ("RULE 3", "(* RULE 3", "(*", "never closed"),
        ("(0, 1) (10, 0)", "TRIANG 0 1 2", "TRIANG", "did you mean `TRIAN`"),
        ("(0, 1) (10, 0)", "TRIAN 0 1", "TRIAN", "takes 3 numbers"),
        ("(0, 1) (10, 0)", "TRIAN 2 1 0", "TRIAN", "must not go backwards"),
        ("(0, 1) (10, 0)", "GAUSS b 1", "b", "a variable as a shape's parameter"),
        ("(0, 1) (10, 0)", "(0, 1) (0,5, 0)", ",", "expected `)`"),
        ("(0, 1) (10, 0)", "FUNCTION a", "FUNCTION", "only as a conclusion"),
        (":= 100", ":= TRIAN 0 1 2", "TRIAN", "this term is a set"),
        (":= 100", ":= FUNCTION 2 * sqrt(a)", "sqrt", "unknown function"),
        ("WITH 0.5", "WITH b", "b", "a variable as a weight"),
        ("IF b IS up", "IF b", "b", "without `IS`"),
        ("y : REAL", "y : INT", "INT", "integer output"),
        ("y : REAL;", "y : REAL; z : REAL;", "z", "has no `DEFUZZIFY`"),
        ("FUZZIFY a", "VAR k : REAL; END_VAR\nFUZZIFY a", "V", "local variables"),
        ("METHOD", "ACCU : BSUM; METHOD", "main", "second, different `ACCU`"),
        ("AND : MIN", "ENABLED : FALSE", "FALSE", "not enabled"),
        ("METHOD", "RANGE := (9 .. 1); METHOD", "9", "backwards"),
        ("IF b IS up", "IF " + "(" * 500 + "b IS up", "(", "levels deep"),
        ("IF b IS up", "IF " + "NOT " * 500 + "b IS up", "NOT", "levels deep"),
        (":= 100", ":= FUNCTION " + "(" * 500, "(", "levels deep"),
    ],
)
def test_one_mistake_gets_one_error_at_its_place(old, new, marked, words):
    text = edited(old, new)
    (error,) = errors(text)
    line = text.split("\n")[error.span.line - 1]
    assert line[error.span.column - 1 :][: error.span.length] == marked
    assert words in f"{error.message} {error.help}"


def test_independent_mistakes_come_together():
    text = edited("(10, 0)", "(10 0)", "MIN", "MINN", "IS open;", "IS opn;", "IF b", "b")
    assert [error.span.line for error in errors(text)] == [10, 23, 26, 27]


@pytest.mark.parametrize("text", ["", "// nothing", "Engine: heater\nInputVariable: room"])
def test_other_text_is_no_model(text):
    (error,) = errors(text)
    assert "FUNCTION_BLOCK" in error.message


@pytest.mark.parametrize("changes", [(":= 100", ":= FUNCTION a * 2"), (*FUZZYLITE, *SETS)])
def test_damaged_files_end_in_a_model_or_a_diagnostic(changes):
    assert 0 < check_mutants(edited(*changes), "fcl", 150) < 150


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_real_files_give_other_engines_results():
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        entries = [e for e in csv.DictReader(file) if e["file"].endswith(".fcl") and e["oracle"]]
    assert entries
    for entry in entries:
        path, count = CORPUS / entry["file"], int(entry["n_inputs"])
        model = formats.load(path)
        widths = [float(width) for width in entry["widths"].split(";")]
        for line in path.with_suffix(".expected.csv").read_text("utf-8").splitlines()[1:4]:
            cells = line.split(",")
            got = predict(model, [float(cell) for cell in cells[:count]])
            for value, cell, width in zip(got, cells[count:], widths, strict=True):
                allowed = 2 * float(entry["tolerance"]) * width
                assert not cell or abs(value - float(cell)) <= allowed, path.name
