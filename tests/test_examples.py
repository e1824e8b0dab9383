import runpy
import sys

import pytest
from locations import EXAMPLES

import fuzzcompile


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.fuzz")), ids=lambda path: path.stem)
def test_an_example_meets_its_own_expectations(path):
    model = fuzzcompile.load(path)
    assert model.expectations
    assert fuzzcompile.check(model) == []


@pytest.fixture
def balance(monkeypatch):
    pendulum = fuzzcompile.compile(fuzzcompile.load(EXAMPLES / "pendulum.fuzz"))
    monkeypatch.setitem(sys.modules, "pendulum", pendulum)
    return runpy.run_path(str(EXAMPLES / "balance.py"))


def test_the_controller_rights_the_pole_and_does_so_again_after_a_knock(balance):
    steps = list(balance["simulate"](balance["pendulum"].predict))

    def widest_lean(start, end):
        return max(abs(angle) for time, angle, _ in steps if start <= time < end)

    assert widest_lean(0, 1.5) == pytest.approx(25, abs=0.1)
    assert widest_lean(1.2, 1.5) < 0.1
    assert 5 < widest_lean(1.5, 2) < 25
    assert widest_lean(2.7, 3) < 0.1


def test_without_the_controller_the_pole_falls(balance):
    steps = balance["simulate"](lambda angle, spin: 0.0)
    assert any(angle > 90 for time, angle, _ in steps if time < 1)


def test_the_application_plots_the_run(balance, capsys):
    balance["main"]()
    _, first, *_, last = capsys.readouterr().out.splitlines()
    assert first.split()[:2] == ["0.0", "25.00"]
    assert last.split()[0] == "3.0"
    assert "|" not in last  # the pole covers the upright mark
