"""The C target, built by real compilers with every warning an error, and run."""

import math
import re
import shutil
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from locations import EXAMPLES, TEST_DATA
from random_models import assert_agrees, probe_rows, random_model

import fuzzcompile
from benchmarks import avr
from fuzzcompile import reference
from fuzzcompile.cli import main
from fuzzcompile.codegen.driver import emit_files
from fuzzcompile.verification import c
from fuzzcompile.verification.toolchain import output_of

EXAMPLE_FILES = sorted(EXAMPLES.glob("*.fuzz"))
SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def needs(*programs):
    absent = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {', '.join(absent)}")


pytestmark = needs("cc")


def write(model, path, **options):
    for file, text in emit_files(model, path, "c", **options).items():
        file.write_text(text, encoding="utf-8")


def assert_both_ways_agree(seed, **how):
    model = random_model(seed)
    rows = probe_rows(model, seed, 6)
    for row, got in zip(rows, c.run(model, rows, batch=bool(seed % 2), **how), strict=True):
        assert_agrees(model, row, got)


@pytest.mark.parametrize("seed", range(10))
def test_random_models(seed):
    assert_both_ways_agree(seed, flags=["-O0"])


@pytest.mark.slow
@needs("gcc", "clang")
@pytest.mark.parametrize("seed", range(10, 42))
def test_random_models_optimised_and_under_sanitizers(seed):
    flags = SANITIZED if seed % 8 < 4 else ("-O3", "-march=native", "-std=gnu99")
    assert_both_ways_agree(seed, compiler="gcc" if seed % 4 < 2 else "clang", flags=flags)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        *map(fuzzcompile.load, EXAMPLE_FILES),
        random_model(73),
        random_model(3, layout="clusters", kind="sugeno"),
    ],
    ids=lambda model: model.name,
)
def test_float32_has_no_double_arithmetic_and_is_close(model, batch):
    rows = probe_rows(model, 1, 8)
    answers = c.run(model, rows, batch=batch, float32=True, flags=["-O0", "-Wdouble-promotion"])
    for row, got in zip(rows, answers, strict=True):
        for output, value, true in zip(
            model.outputs, got, reference.predict(model, row), strict=True
        ):
            close = 1e-4 * np.ptp(output.range or 0)
            assert value == (true if output.categories else pytest.approx(true, 1e-4, close, True))


def test_statuses_categories_and_memory_from_c_plus_plus(tmp_path):
    if not shutil.which("c++"):
        pytest.skip("needs c++")
    model = fuzzcompile.parse(r"""model "a */ model\\"
        input int in 0..1: off, on
        input "??/" in {auto, "manual mode"}
        output y default -1 keep previous
            five = 5
        if int is on and "??/" is "manual mode" then y is five""")
    write(model, tmp_path / "m.c", name="m")
    (tmp_path / "main.cpp").write_text("""
        #include <cmath>
        #include <cstdio>
        #include "m.h"
        int main() {
            m_memory memory = {};
            const double rows[][M_INPUTS] = {
                {0, 1}, {1, M_MANUAL_MODE}, {1, M_AUTO}, {NAN, 1}, {1, 0.5}, {1, 2}};
            for (const double *in : rows) {
                double plain, kept;
                int status = m_predict(in, &plain);
                m_predict_keeping(&memory, in, &kept);
                std::printf("%d %g %g\\n", status, plain, kept);
            }
        }""")
    output_of(
        ["c++", "-Wall", "-Wextra", "-Werror", "main.cpp", "-x", "c", "m.c", "-o", "main"],
        folder=tmp_path,
    )
    printed = list(map(float, output_of([tmp_path / "main"]).split()))
    missing = [1, math.nan, math.nan]
    assert printed == pytest.approx([2, -1, -1, 0, 5, 5, 2, -1, 5, *missing * 3], nan_ok=True)


def test_no_heap_and_no_mutable_globals(tmp_path):
    write(fuzzcompile.load(TEST_DATA / "everything.fuzz"), tmp_path / "m.c")
    output_of(["cc", "-std=c99", "-c", "m.c"], folder=tmp_path)
    symbols = output_of(["nm", "m.o"], folder=tmp_path)
    assert " T " in symbols and not re.search(r" [BbCDd] |alloc", symbols)


@needs("avr-gcc", "simavr")
def test_a_seven_by_seven_table_fits_a_board_with_2_kb():
    terms = [f"t{n}" for n in range(7)]
    head = "".join(
        f"{kind} in 0..6: {', '.join(terms)}\n" for kind in ("input a", "input b", "output y")
    )
    rules = (
        f"if a is t{a} and b is t{b} then y is t{(a + b) // 2}\n"
        for a in range(7)
        for b in range(7)
    )
    figures = avr.measure(fuzzcompile.parse(f"model m\n{head}{''.join(rules)}"), count=20)
    assert figures.ram < 2048 and figures.flash < 32768 and figures.error < 1e-4


@needs("avr-gcc", "avr-g++", "simavr")
def test_the_arduino_sketch(tmp_path):
    room = fuzzcompile.load(EXAMPLES / "room.fuzz")
    write(room, tmp_path / "room.c", float32=True)
    output_of(["avr-gcc", *avr.COMPILE, "-c", "room.c"], folder=tmp_path)
    sources = [TEST_DATA / "arduino_stand_in.cpp", "room.o", "-lm"]
    includes = ["-I.", "-I", EXAMPLES / "arduino/fan"]
    output_of(["avr-g++", *avr.COMPILE, *includes, *sources, "-o", "fan"], folder=tmp_path)
    command = ["simavr", "-m", "atmega328p", "-f", "16000000", "fan"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    _, rpm = reference.predict(room, (10 + 30 * 784 / 1023, 100 * 818 / 1023, 8 * 384 / 1023))
    assert f"duty {round(255 * rpm / 2000)}" in done.stdout + done.stderr


@needs("avr-gcc", "simavr")
def test_functions_that_avr_libc_lacks():
    formulas = ("log1p(x)", "asinh(9 * x)", "acosh(x + 2)", "atanh(x)")
    outputs = "".join(f"output y{n}\n v = {f}\nalways y{n} is v\n" for n, f in enumerate(formulas))
    assert avr.measure(fuzzcompile.parse(f"input x in -0.9..0.9\n{outputs}"), 20).error < 1e-6


def test_a_long_model_name_leaves_the_constants_their_own_names():
    name = "adaptive_cruise_controller_for_heavy_goods_lorry"
    text = fuzzcompile.emit(fuzzcompile.load(EXAMPLES / "tipper.fuzz"), "c", name)
    assert f"{name.upper()}_IN_FOOD = " in text and f"{name.upper()}_OUT_TIP = 0" in text


@pytest.mark.parametrize(("a", "b"), [("search double", "b"), ("in a", "a stops")])
def test_names_do_not_meet_those_of_helpers_and_tables(a, b, tmp_path):
    terms = ", ".join(f"t{n}" for n in range(9))
    head = "".join(f"{v} in 0..8: {terms}\n" for v in (f'input "{a}"', f'input "{b}"', "output y"))
    rules = (
        f'if "{a}" is t{m} and "{b}" is t{n} then y is t{m * n % 9}\n'
        for m in range(9)
        for n in range(9)
    )
    write(fuzzcompile.parse(f"model table\n{head}{''.join(rules)}"), tmp_path / "m.c")
    assert "search_double(TABLE_" in (tmp_path / "m.c").read_text(encoding="utf-8")
    output_of(["cc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "m.c"], folder=tmp_path)


def test_models_named_without_ascii_take_their_files_names_and_link_together(tmp_path):
    tipper = fuzzcompile.load(EXAMPLES / "tipper.fuzz")
    write(tipper, tmp_path / "heat.c", name="温度")
    write(tipper, tmp_path / "damp.c", name="湿度")
    (tmp_path / "main.c").write_text("""
        #include "heat.h"
        #include "damp.h"
        int main(void) {
            double in[] = {5, 5}, out[1];
            return heat_predict(in, out) != HEAT_OK || damp_predict(in, out) != DAMP_OK;
        }""")
    output_of(["cc", "main.c", "heat.c", "damp.c", "-lm", "-o", "main"], folder=tmp_path)
    output_of([tmp_path / "main"])


def test_two_models_of_one_name_are_refused_in_one_program(tmp_path):
    for stem in ("tipper", "pendulum"):
        write(fuzzcompile.load(EXAMPLES / f"{stem}.fuzz"), tmp_path / f"{stem}.c", name="m")
    command = ["cc", "-fsyntax-only", "-x", "c", "-"]
    output_of(command, '#include "tipper.h"\n#include "tipper.h"\n', tmp_path)
    with pytest.raises(fuzzcompile.FuzzError, match="build this model with --name"):
        output_of(command, '#include "tipper.h"\n#include "pendulum.h"\n', tmp_path)


def test_a_header_that_would_hide_a_standard_one_is_refused():
    with pytest.raises(fuzzcompile.FuzzError, match="could hide the standard header"):
        emit_files(fuzzcompile.load(EXAMPLES / "tipper.fuzz"), "math.c", "c")


@pytest.mark.parametrize(
    ("float32", "flags"),
    [(False, ["-O2"]), (True, ["-O2"]), (False, ["-O2", "-funsafe-math-optimizations"])],
)
def test_the_batch_has_its_own_exp_that_is_right_to_the_last_digits(float32, flags):
    model = fuzzcompile.parse("input x\noutput y\n value = exp(x)\nalways y is value")
    real = np.float32 if float32 else np.float64
    top = math.log(np.finfo(real).max)
    # Linked with unsafe arithmetic, a program takes subnormal numbers for 0.
    low = -1.2 * top if len(flags) == 1 else -0.99 * top
    x = np.array([*np.linspace(low, 1.1 * top, 997), 0, -1e9, 1e9], real)
    got = np.ravel(c.run(model, x[:, None], batch=True, float32=float32, flags=flags))
    with np.errstate(over="ignore"):
        true = np.exp(np.longdouble(x)).astype(real)
    np.testing.assert_allclose(got, true, 2 * np.finfo(real).eps, np.finfo(real).smallest_subnormal)


def test_a_batch_of_any_length_writes_just_its_own_rows(tmp_path):
    write(fuzzcompile.load(EXAMPLES / "tipper.fuzz"), tmp_path / "m.c", name="m")
    (tmp_path / "main.c").write_text("""
        #include <math.h>
        #include "m.h"
        int main(void) {
            double in[600], out[300], one;
            for (int k = 0; k < 600; k++) in[k] = k % 41 / 4.0;
            for (int n = 0; n < 300; n++) {
                for (int k = 0; k < 300; k++) out[k] = -1;
                m_predict_batch(in, out, n);
                for (int k = 0; k < 300; k++) {
                    m_predict(in + 2 * k, &one);
                    if (!(fabs(out[k] - (k < n ? one : -1)) < 1e-9)) return 1;
                }
            }
        }""")
    for flags in ([], ["-DFUZZCOMPILE_NO_AVX2"]):
        output_of(["cc", *flags, "main.c", "m.c", "-lm", "-o", "main"], folder=tmp_path)
        output_of([tmp_path / "main"])


def built(text, folder):
    (folder / "m.fuzz").write_text(text)
    arguments = ["build", str(folder / "m.fuzz"), "--float32", "-o", str(folder / "m.c")]
    return CliRunner().invoke(main, arguments).stderr


@pytest.mark.parametrize(("low", "values"), [(0, None), (1000, "16,385 values"), (1e9, "1 value")])
def test_a_range_that_float32_cannot_resolve_is_told(low, values, tmp_path):
    told = built(
        f"input x in {low}..{low + 1}: a, b\noutput y\n u = 1\n v = 2\n"
        "if x is a then y is u\nif x is b then y is v",
        tmp_path,
    )
    assert f"only {values} in the range of `x`" in told if values else not told


@pytest.mark.slow
@needs("avr-gcc")
def test_build_tells_the_memory_and_a_chip_with_too_little_is_refused(tmp_path):
    count = 600
    terms = "".join(f" t{n} = gaussian({n * n % 601}, {50 + n})\n" for n in range(count))
    values = "".join(f" v{n} = {n} * x\n" for n in range(count))
    rules = "".join(
        f"if x is t{n} and x is t{(n + 1) % count} then y is v{n}\n" for n in range(count)
    )
    told = built(f"input x in 0..600\n{terms}output y\n{values}{rules}", tmp_path)
    tables, stack = (
        int(n.replace(",", "")) for n in re.findall(r"(\d[\d,]*) (?:bytes )?of", told)[:2]
    )
    flags = ["-Os", "-Wall", "-Wextra", "-Werror", "-fstack-usage", "-c", "m.c"]
    output_of(["avr-gcc", "-mmcu=atmega1284p", *flags], folder=tmp_path)
    sections = output_of(["avr-size", "-A", "m.o"], folder=tmp_path)
    assert tables == int(re.search(r"progmem\S* +(\d+)", sections)[1])
    used = max(map(int, re.findall(r"\t(\d+)\t", (tmp_path / "m.su").read_text())))
    assert 2048 < stack <= used < stack + 200
    with pytest.raises(fuzzcompile.FuzzError, match="this chip has less RAM"):
        output_of(["avr-gcc", "-mmcu=atmega328p", *flags], folder=tmp_path)
