"""The FLL reader: what each construct means, what is refused, and real files' results."""

import csv
import math

import numpy as np
import pytest
from editing import with_changes
from locations import CORPUS
from mutation import check_mutants

from fuzzcompile import formats
from fuzzcompile.diagnostics import FuzzError, FuzzWarning, Source
from fuzzcompile.formats import fll
from fuzzcompile.model import And, Conclusion, Is, Operators, Or, Shape
from fuzzcompile.reference import predict

HEATER = """\
Engine: heater
  description: Keeps a room warm
InputVariable: room
  description: measured indoors
  enabled: true
  range: 0 40
  lock-range: true
  term: cold Ramp 20 0
  term: warm Triangle 10 25 40
InputVariable: wind
  range: 0 10
  term: calm Ramp 10 0
OutputVariable: power
  range: 0 6
  aggregation: Maximum
  defuzzifier: Centroid 100
  default: nan
  term: low Triangle 0 0 3
  term: high Triangle 3 6 6
OutputVariable: cost
  defuzzifier: WeightedAverage Automatic
  aggregation: none
  term: flat Constant 2
RuleBlock: main
  conjunction: Minimum
  disjunction: AlgebraicSum
  implication: AlgebraicProduct
  activation: General
  rule: if room is cold and wind is calm then power is high  # the usual case
  rule: if room is warm then power is low and cost is flat with 0.5
"""
RULE = "if room is warm then power is low and cost is flat with 0.5"


def edited(*changes):
    return with_changes(HEATER, *changes)


def model_of(*changes):
    return formats.parse(edited(*changes), "fll")


def warned(*changes):
    """The model, and the text of its one warning."""
    with pytest.warns(FuzzWarning):
        model = formats.parse(edited(*changes), "fll")
    _, (warning,) = fll.read(Source("heater.fll", edited(*changes)))
    assert warning.severity == "warning"
    return model, warning.message


def mistakes(text):
    """Each error as (the marked text, its message and help)."""
    with pytest.raises(FuzzError) as caught:
        formats.parse(text, "fll")
    lines = text.split("\n")
    return [
        (lines[d.span.line - 1][d.span.column - 1 :][: d.span.length], f"{d.message}; {d.help}")
        for d in caught.value.diagnostics
        if d.severity == "error"
    ]


def test_a_whole_file():
    model = model_of()
    assert (model.name, model.comment) == ("heater", "Keeps a room warm")
    room, wind = model.inputs
    assert (room.range, room.comment, room.clamped) == ((0, 40), "measured indoors", True)
    assert not wind.clamped
    assert model.blocks[0].operators == Operators("min", "probabilistic_sum", "product")
    # `high` (centroid 5) at 0.25, and `low` (centroid 1) at a third of its weight
    assert predict(model, (15, 0)) == pytest.approx(((5 / 4 + 1 / 6) / (1 / 4 + 1 / 6), 2))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + HEATER.replace("\n", "\r\n"),
        HEATER.replace("\n", "\n\n# a comment: with a colon\n"),
        HEATER.replace(": ", " :\t").replace(" is ", "  is\u00a0"),
        edited(
            "InputVariable", "inputvariable", "Ramp", "RAMP", "true", "True", " then ", " THEN "
        ),
        edited(
            *("aggregation", "accumulation", "default: nan", "lock-valid: false"),
            *("  activation: General\n", "", "implication", "activation"),
        ),
    ],
)
def test_other_spellings_of_the_same_file(text):
    assert formats.parse(text, "fll") == model_of()


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Arc 1 2", ("arc", (1, 2))),
        ("Bell 1 -2 3", ("bell", (1, 2, 3))),
        ("Binary 1 inf", ("step_up", (1,))),
        ("Binary 1 -inf 0.7", ("step_down", (1,), 0.7)),
        ("Concave 1 2", ("concave", (1, 2))),
        ("Cosine 1 2", ("cosine", (1, 2))),
        ("Discrete 1 0 2 1 0.5", ("points", (1, 0, 2, 1), 0.5)),
        ("Gaussian -1 -2", ("gaussian", (-1, 2))),
        ("GaussianProduct 1 2 3 4", ("gaussian2", (1, 2, 3, 4))),
        ("PiShape 1 2 3 4", ("pi_shape", (1, 2, 3, 4))),
        ("Rectangle 2 1", ("rectangle", (1, 2))),
        ("SemiEllipse 2 1", ("semi_ellipse", (1, 2))),
        ("Sigmoid 1 -2", ("sigmoid", (1, -2))),
        ("SigmoidDifference 1 2 3 4", ("sigmoid_difference", (1, 2, 4, 3))),
        ("SigmoidProduct 1 2 -3 4", ("sigmoid_product", (1, 2, 4, -3))),
        ("Spike 1 2", ("spike", (1, 2))),
        ("SShape 1 2", ("s_shape", (1, 2))),
        ("Trapezoid -inf -inf 3 4e0", ("trapezoid", (-math.inf, -math.inf, 3, 4))),
        ("Triangle 1 2 3 .5", ("triangle", (1, 2, 3), 0.5)),
        ("ZShape 1 2", ("z_shape", (1, 2))),
    ],
)
def test_shapes(written, expected):
    assert model_of("Ramp 20 0", written).inputs[0].terms[0].definition == Shape(*expected)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Linear 2 -1 0.5", 46.5),
        ("Linear 2 -1", 46),
        ("Function room - wind - 1 + 2*wind/8", 21),
        ("Function 2^3^2 + 2**2", 516),
        ("Function ~wind^2", 16),
        ("Function -wind^2 + .-1 * 2^-1", -16.5),
        ("Function 1e-1 * (room % ~7)", 0.4),
        ("Function !wind + !0 + 2*(wind and 0 or room and ~3)", 3),
        ("Function gt(wind,4) + 2*ge(wind,4) + 4*lt(wind,5) + 8*le(5,wind) + 16*neq(1,2)", 22),
        ("Function eq(wind, 4) + pow(wind, 0.5) + fabs(~1) + min(1, 2) + round(2.5)", 8),
        ("Function cos(pi) + sin(pi() / 2) + power", 1),
    ],
)
def test_formulas(written, expected):
    assert predict(model_of("Constant 2", written), (25, 4))[1] == pytest.approx(expected)


def test_a_formula_is_a_membership_function_unless_it_is_weighted():
    model = model_of("Triangle 0 0 3", "Function x / 6", "Triangle 10 25 40", "Constant 0.3")
    assert predict(model, (25, 0))[0] == pytest.approx(4)


def test_and_binds_tighter_than_or():
    cold, warm, calm = Is("room", "cold"), Is("room", "warm"), Is("wind", "calm")
    model = model_of("if room is cold", "if room is warm or room is cold")
    assert model.rules[0].condition == Or((warm, And((cold, calm))))
    model = model_of("if room is cold", "if(room is warm or room is cold)")
    assert model.rules[0].condition == And((Or((warm, cold)), calm))


def test_hedges_any_and_chaining():
    rule = "if power is not very high and wind is not any then cost is seldom flat"
    read = model_of(RULE, rule).rules[1]
    chained = Is("power", "high", ("not", "very"), by_activation=True)
    assert read.condition == And((chained, Is("wind", None, ("not",))))
    assert read.conclusions == (Conclusion("cost", "flat", degree_hedges=("seldom",)),)


def test_names_that_fuzzylite_would_shorten_or_that_look_like_hedges():
    model = model_of(
        *("InputVariable: wind", "InputVariable: wind speed", "term: calm", "term: very"),
        *("wind is calm", "windspeed is very very"),
    )
    assert model.rules[0].condition.operands[1] == Is("wind speed", "very", ("very",))


def test_output_settings():
    settings = "default: 9\nlock-range: true\nlock-previous: true"
    model = model_of("default: nan", settings, "Maximum", "NormalizedSum")
    assert model.outputs[0].keeps_previous
    assert model.outputs[0].aggregation == "bounded_sum"
    assert predict(model, (40, 0))[0] == 6


def test_tsukamoto_sums_the_strengths_of_a_term_before_inverting():
    model = model_of("Constant 2", "Ramp 0 10", RULE, f"{RULE}\nrule: {RULE}")
    assert predict(model, (19, 0))[1] == pytest.approx(6)


def test_disabled_parts():
    model, message = warned("enabled: true", "enabled: false", "is cold", "is not cold")
    assert "disabled" in message
    assert np.isnan(predict(model, (15, 0))).all()
    model, _ = warned("default: nan", "default: 1\nenabled: false")
    assert predict(model, (15, 0)) == pytest.approx((math.nan, 2), nan_ok=True)
    model, _ = warned(f"rule: {RULE}", f"RuleBlock: spare\nenabled: false\nrule: {RULE}")
    assert predict(model, (15, 0))[0] == pytest.approx(5)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (("is low", "is very low"), "later conclusions"),
        (("rule: if", "rule: if power is low then cost is flat\nrule: if"), "a later rule"),
        (("range: 0 6", "range: 0 5\nrange: 0 6"), "already set on line 14"),
    ],
)
def test_warnings(changes, said):
    assert said in warned(*changes)[1]


@pytest.mark.parametrize(
    ("old", "new", "marked", "said"),
    [
        ("InputVariable: wind", "InputVarible: wind", "InputVarible", "`InputVariable`?"),
        ("lock-range", "lock_range", "lock_range", "`lock-range`?"),
        ("enabled: true", "default: 3", "default", "belongs in `OutputVariable`"),
        ("enabled: true", "enabled: yes", "yes", "`true` or `false`"),
        ("enabled: true", "enabled", "enabled", "`key: value`"),
        ("RuleBlock: main", "Engine: other\nRuleBlock: main", "other", "one `Engine`"),
        ("range: 0 6", "range: 0 6,5", "6,5", "decimal point"),
        ("range: 0 6", "range: 6 0", "6 0", "backwards"),
        ("range: 0 6", "range: -inf inf", "-inf inf", "finite range"),
        ("range: 0 40", "range: 0 inf", "0 inf", "`lock-range` needs"),
        ("Ramp 20 0", "Rmap 20 0", "Rmap", "`Ramp`?"),
        ("Ramp 20 0", "Ramp 20", "Ramp", "takes 2 numbers"),
        ("Ramp 20 0", "Binary 1 1", "1 1", "direction"),
        ("Ramp 20 0", "Function x * wind", "wind", "cannot read `wind`"),
        ("10 25 40", "40 25 10", "40 25 10", "backwards"),
        ("Constant 2", "Linear 1", "Linear", "each of the 2 inputs"),
        ("Constant 2", "Triangle 0 0 1", "Triangle", "no meaning"),
        ("Constant 2", "Function sine(room)", "sine", "`sin`?"),
        ("Constant 2", "Function pow(room)", "pow", "takes 2 arguments"),
        ("Constant 2", "Function 2 rooms", "rooms", "an operator"),
        ("Constant 2", "Function 2 * rooms", "rooms", "`room`?"),
        ("Constant 2", "Function 2 * x", "x", "degree of the rule"),
        ("WeightedAverage", "WeightedAverge", "WeightedAverge", "`WeightedAverage`?"),
        ("Centroid 100", "none", "none", "no defuzzifier"),
        ("aggregation: Maximum", "aggregation: none", "none", "needs an aggregation"),
        ("Minimum", "none", "and", "`conjunction`"),
        ("AlgebraicProduct", "none", "power", "`implication`"),
        ("AlgebraicSum", "Minimum", "Minimum", "unknown disjunction"),
        ("General", "Highest 2.5", "2.5", "a whole number"),
        ("is cold", "is cool", "cool", "no term `cool`"),
        ("is cold", "is vary cold", "vary", "`very`?"),
        ("room is cold", "room cold", "cold", "expected `is`"),
        ("if room is warm", "if (room is warm", "then", "`)`"),
        ("with 0.5", "with half", "half", "a number"),
        ("with 0.5", "or cost is flat", "or", "`and` or `with`"),
    ],
)
def test_a_mistake_is_reported_once_at_its_place(old, new, marked, said):
    ((place, message),) = mistakes(edited(old, new))
    assert place == marked
    assert said in message


def test_independent_mistakes_come_together():
    text = edited("Ramp 20 0", "Rmap 20 0", "Maximum", "Max", "is calm", "is clam", "0.5", "x")
    assert [place for place, _ in mistakes(text)] == ["Rmap", "Max", "clam", "x"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("room is warm", "(" * 5000 + "room is warm" + ")" * 5000),
        ("is warm", "is " + "very " * 5000 + "warm"),
        *(("Constant 2", f"Function {step * 5000}1") for step in ("(", "~", "2^", "sin(")),
    ],
    ids=lambda text: text[:12],
)
def test_deep_nesting_is_refused(old, new):
    ((_, message),) = mistakes(edited(old, new))
    assert "levels deep" in message


def test_long_flat_formulas_are_fine():
    model = model_of("Constant 2", "Function " + " + ".join(["wind"] * 3000))
    assert predict(model, (25, 1))[1] == 3000


@pytest.mark.parametrize("text", ["", "[System]\nName='tipper'\n"])
def test_other_files_are_refused_briefly(text):
    with pytest.raises(FuzzError, match="no FLL model") as caught:
        formats.parse(text, "fll")
    assert len(caught.value.diagnostics) <= 2


def test_a_damaged_file_gives_a_working_model_or_diagnostics():
    text = edited("Constant 2", "Function max ( room , 2 ) ^ 2")
    assert 20 < check_mutants(text, "fll", 300) < 200


def corpus():
    if not CORPUS.exists():
        return []
    with (CORPUS / "manifest.csv").open(encoding="utf-8") as file:
        return [entry for entry in csv.DictReader(file) if entry["file"].endswith(".fll")]


@pytest.mark.parametrize("entry", corpus(), ids=lambda entry: entry["file"])
def test_real_files_against_other_engines(entry):
    path = CORPUS / entry["file"]
    if "invalid:" in entry["features"]:
        with pytest.raises(FuzzError):
            formats.read(path)
        return
    model = formats.read(path).model
    assert len(model.rules) == int(entry["n_rules"])
    table = np.genfromtxt(path.with_suffix(".expected.csv"), delimiter=",", skip_header=1)[:20]
    rows, expected = np.hsplit(table, [len(model.inputs)])
    errors = abs(np.array([predict(model, row) for row in rows.tolist()]) - expected)
    allowed = float(entry["tolerance"]) * np.array(entry["widths"].split(";"), float)
    assert np.all((errors <= allowed) | np.isnan(expected))
