"""The project installed far from its checkout, from a wheel and from git."""

import shutil
import subprocess
import sys

import pytest
from locations import EXAMPLES, ROOT

pytestmark = pytest.mark.installs


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    # Building by way of the source archive tests that too, and leaves stale files out.
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("distribution", [wheel, git_url])
def test_an_installed_copy_builds_a_standalone_module(distribution, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    programs = tmp_path / "env" / "bin"
    run(programs / "pip", "install", distribution(tmp_path), cwd=tmp_path)
    shutil.copy(EXAMPLES / "tipper.fuzz", tmp_path)

    run(programs / "fuzzcompile", "build", "tipper.fuzz", "-o", "tipper.py", cwd=tmp_path)
    answer = run(sys.executable, "-I", "-S", "tipper.py", "9.8", "6.5", cwd=tmp_path)
    assert float(answer.split()[-1]) == pytest.approx(19.85776, abs=1e-4)

    listing = run(programs / "fuzzcompile", "list", "tipper.fuzz", cwd=tmp_path)
    assert "If service is good, then tip is medium." in listing
    assert next(tmp_path.glob("env/lib/*/site-packages/fuzzcompile/py.typed"), None)
