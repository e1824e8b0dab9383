import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile.cli import main

TIPPER = (EXAMPLES / "tipper.fuzz").read_text(encoding="utf-8")
UNTIDY = TIPPER.replace("if service is good", "if   service  is good")
MISSPELT = TIPPER.replace("is excellent", "is exellent")

# fuzzylite lets `very` reach the second conclusion too, and the reader warns that we do not.
HEDGED_FLL = """Engine: hedged
InputVariable: x
  range: 0 1
  term: high Ramp 0 1
OutputVariable: y
  defuzzifier: WeightedSum
  term: one Constant 1
OutputVariable: z
  defuzzifier: WeightedSum
  term: one Constant 1
RuleBlock:
  rule: if x is high then y is very one and z is one
"""


@pytest.fixture(autouse=True)
def folder_of_examples(tmp_path, monkeypatch):
    for model in EXAMPLES.glob("*.fuzz"):
        shutil.copy(model, tmp_path)
    monkeypatch.chdir(tmp_path)


def cli(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def process(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "fuzzcompile", *arguments]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment
    )


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_build_writes_the_same_module_to_a_file_and_to_stdout():
    built = cli("build", "tipper.fuzz", "-o", "tipper.py")
    assert (built.exit_code, built.output) == (0, "")
    assert cli("build", "tipper.fuzz").stdout_bytes == Path("tipper.py").read_bytes()
    assert runpy.run_path("tipper.py")["predict"](9.8, 6.5) == pytest.approx(19.85776, abs=1e-5)


def test_build_passes_on_its_target_and_name():
    code = cli("build", "tipper.fuzz", "--target", "numpy", "--name", "gratuity").stdout
    assert code == fuzzcompile.emit(fuzzcompile.load("tipper.fuzz"), "numpy", "gratuity")


@pytest.mark.parametrize("command", ["build", "check", "convert", "list", "run"])
def test_a_mistake_is_shown_in_place_and_exits_1(command):
    result = cli(command, write("bad.fuzz", MISSPELT))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "bad.fuzz:14:15" in result.stderr
    assert "did you mean `excellent`?" in result.stderr


@pytest.mark.parametrize("command", ["build", "check", "convert", "fmt", "list", "run"])
@pytest.mark.parametrize(("path", "cause"), [("absent.fuzz", "no such file"), (".", "a folder")])
def test_an_unreadable_model_exits_1(command, path, cause):
    result = cli(command, path)
    assert result.exit_code == 1
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["build", "convert", "list"])
def test_a_command_that_cannot_write_leaves_every_file_whole(command):
    write("bad.fuzz", MISSPELT)
    Path("link.fuzz").symlink_to("tipper.fuzz")
    before = files()
    for model, output, status, cause in [
        ("tipper.fuzz", "./tipper.fuzz", 2, "is the model itself"),
        ("tipper.fuzz", "link.fuzz", 2, "is the model itself"),
        ("tipper.fuzz", "absent/out.fuzz", 1, "its folder does not exist"),
        ("bad.fuzz", "room.fuzz", 1, "exellent"),
    ]:
        result = cli(command, model, "-o", output)
        assert result.exit_code == status
        assert cause in result.stderr
    assert files() == before


def test_ctrl_c_while_writing_leaves_every_file_whole(monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    write("untidy.fuzz", UNTIDY)
    before = files()
    monkeypatch.setattr(os, "fsync", interrupt)
    result = cli("fmt", "untidy.fuzz")
    assert (result.exit_code, result.output) == (130, "")
    assert files() == before


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = process("list", "tipper.fuzz", stdout=pipe)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_terminal_that_lacks_a_character_gets_an_escape_but_code_stays_utf8():
    write("wide.fuzz", TIPPER.replace("service", "服务"))
    listed = process("list", "wide.fuzz", PYTHONIOENCODING="latin-1")
    assert rb"If \u670d\u52a1 is good" in listed.stdout
    built = process("build", "wide.fuzz", PYTHONIOENCODING="latin-1")
    assert built.stdout.decode() == fuzzcompile.emit(fuzzcompile.load("wide.fuzz"))


def test_encoding_overrides_detection():
    model = write("russian.fuzz", TIPPER.replace("food", "пища"), "cp1251")
    assert "пища is rancid" in cli("list", model, "--encoding", "cp1251").stdout


@pytest.mark.parametrize(
    "arguments", [["build"], ["build", "tipper.fuzz", "--target", "cobol"], ["biuld"]]
)
def test_bad_usage_exits_2(arguments):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_run_prints_each_output():
    result = cli("run", "room.fuzz", "people=3", "temperature=33", "humidity=80")
    printed = dict(line.split(" = ") for line in result.stdout.splitlines())
    wanted = {"discomfort": 83.165312, "fan": 1671.7236}
    assert {name: float(text) for name, text in printed.items()} == pytest.approx(wanted)
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "answer", "note"),
    [
        (["tipper.fuzz", "service=11", "food=2"], "tip = 13.29528", "was clamped to 10"),
        (["tipper.fuzz", "service=", "food=2"], "tip = no answer", "`service` is missing"),
        (
            ["penguin.fuzz", "bill length=50", "flipper=190", "island=Torgersen"],
            "species = Adelie",
            "no rule fired for `species`, so its default Adelie stood in",
        ),
    ],
)
def test_run_notes_what_it_did_unasked(arguments, answer, note):
    result = cli("run", *arguments)
    assert result.stdout.startswith(answer)
    assert note in result.stderr


def test_run_lets_an_input_with_a_default_be_left_out():
    model = write("lenient.fuzz", TIPPER.replace("food in 0..10", "food in 0..10 default 3"))
    result = cli("run", model, "service=2")
    assert result.stdout.startswith("tip = 10.33049")
    assert result.stderr == "note: `food` is missing, so its default 3 stood in\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tipper.fuzz", "service=1"], "no value for `food`"),
        (["tipper.fuzz", "service=1", "fod=2"], "no input `fod`; did you mean `food`?"),
        (["tipper.fuzz", "service=1", "zzz=2"], "it has `service` and `food`"),
        (["tipper.fuzz", "service=1", "food=2", "food=3"], "`food` is given twice"),
        (["tipper.fuzz", "service=1", "food=6,5"], "`food` needs a number such as 2.5"),
        (["tipper.fuzz", "1", "2"], "`1` is not NAME=VALUE"),
        (["penguin.fuzz", "island=dream"], "no category `dream`; did you mean `Dream`?"),
    ],
)
def test_run_names_what_is_wrong_with_its_values(arguments, message):
    result = cli("run", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_check_goes_on_after_a_failure():
    wrong = write("wrong.fuzz", TIPPER.replace("10.330496", "10.330498"))
    result = cli("check", wrong, "absent.fuzz", "tipper.fuzz")
    assert result.exit_code == 1
    assert "`tip` should give 10.330498" in result.stderr
    assert "wrong.fuzz:17:" in result.stderr
    assert "wrong.fuzz: 1 error\n" in result.stdout
    assert "tipper.fuzz: no errors; 3 `expect` lines hold\n" in result.stdout


def test_list_takes_its_format_from_the_option_or_the_extension():
    assert cli("list", "tipper.fuzz").stdout.startswith("Model tipper\n====")
    assert cli("list", "tipper.fuzz", "--format", "markdown").stdout.startswith("# Model tipper")
    cli("list", "tipper.fuzz", "-o", "tipper.tex")
    assert Path("tipper.tex").read_text(encoding="utf-8").startswith(r"\documentclass")


def test_fmt_check_reports_and_changes_nothing():
    write("untidy.fuzz", UNTIDY)
    before = files()
    result = cli("fmt", "--check", "untidy.fuzz", "tipper.fuzz")
    assert (result.exit_code, result.stderr) == (1, "would reformat untidy.fuzz\n")
    assert files() == before


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_fmt_rewrites_in_place_and_keeps_line_ends(line_end):
    untidy = write("untidy.fuzz", UNTIDY.replace("\n", line_end))
    assert cli("fmt", untidy).exit_code == 0
    assert Path(untidy).read_bytes() == TIPPER.replace("\n", line_end).encode()
    assert cli("fmt", "--check", untidy).exit_code == 0


def test_fmt_leaves_what_it_cannot_read_and_goes_on():
    broken, foreign = write("broken.fuzz", "input x in (("), write("other.fll", "Engine: e")
    result = cli("fmt", broken, foreign, write("untidy.fuzz", UNTIDY))
    assert result.exit_code == 1
    assert "`other.fll` is not a `.fuzz` file" in result.stderr
    assert files()[broken] == b"input x in (("
    assert files()["untidy.fuzz"] == TIPPER.encode()


def test_convert_writes_an_equal_model():
    assert cli("convert", "room.fuzz", "-o", "copy.fuzz").exit_code == 0
    assert fuzzcompile.load("copy.fuzz") == fuzzcompile.load("room.fuzz")
    assert cli("convert", "room.fuzz").stdout_bytes == files()["copy.fuzz"]


def test_a_reader_warning_goes_to_stderr_and_the_result_to_stdout():
    result = cli("convert", write("hedged.fll", HEDGED_FLL))
    assert result.exit_code == 0
    assert result.stderr.startswith("warning: ")
    assert [output.name for output in fuzzcompile.parse(result.stdout).outputs] == ["y", "z"]


def test_convert_refuses_an_unknown_extension():
    result = cli("convert", "room.fuzz", "-o", "room.doc")
    assert result.exit_code == 1
    assert "`.doc` files are not supported" in result.stderr
    assert "room.doc" not in files()


def test_a_function_block_is_chosen_by_name():
    block = """FUNCTION_BLOCK {}
        VAR_INPUT x : REAL; END_VAR
        VAR_OUTPUT y : REAL; END_VAR
        FUZZIFY x TERM a := (0, 1) (1, 0); END_FUZZIFY
        DEFUZZIFY y TERM b := {}; METHOD : COGS; END_DEFUZZIFY
        RULEBLOCK r RULE 1 : IF x IS a THEN y IS b; END_RULEBLOCK
        END_FUNCTION_BLOCK
    """
    Path("two.fcl").write_text(block.format("one", 1) + block.format("two", 2))
    assert cli("run", "two.fcl", "x=0", "--function-block", "two").stdout == "y = 2\n"
    assert "only `tipper`" in cli("check", "tipper.fuzz", "--function-block", "two").stderr


@pytest.mark.parametrize(("file", "hint"), [("m.cpp", "use `.c`"), ("m.TS", "use `.js`")])
def test_python_is_not_written_to_another_languages_file(file, hint):
    refused = cli("build", "tipper.fuzz", "-o", file)
    assert refused.exit_code == 2 and hint in refused.stderr and file not in files()
    assert cli("build", "tipper.fuzz", "-o", file, "-t", "python").exit_code == 0
