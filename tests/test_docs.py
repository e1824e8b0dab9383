"""Every block of the manual runs, and the manual and the product name the same things.

docs/architecture.md says, under Tests, how a block is written.
"""

import ast
import inspect
import os
import re
import shutil
import sys
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click
import pytest
from locations import ROOT
from manual import PAGES, anchors, blocks, inline_code, links, name_of, section_text, text_of
from snippets import RUNNERS, assert_shown

import fuzzcompile
from fuzzcompile.cli import main

COMMANDS_PAGE, ARCHITECTURE = ROOT / "docs/commands.md", ROOT / "docs/architecture.md"
BLOCKS = [block for page in PAGES for block in blocks(page)]
OPTION = re.compile(r"(?<![\w-])(--[a-z][a-z0-9-]*|-[a-z])(?![\w=-])")

# The other sections are slow.
QUICK = {"README.md#", "docs/commands.md#run", "docs/commands.md#python", "docs/embedding.md#c"}


def sections():
    for name, group in groupby(BLOCKS, lambda block: f"{name_of(block.page)}#{block.section}"):
        runnable = [block for block in group if block.language in RUNNERS]
        if any(block.language != "fuzz" for block in runnable):
            yield pytest.param(runnable, id=name, marks=() if name in QUICK else pytest.mark.slow)


def models():
    """A block tagged `continued` adds to the model before it."""
    found = []
    for block in BLOCKS:
        if block.language == "fuzz":
            if block.tag != "continued":
                found.append([])
            found[-1].append(block)
    return [pytest.param(parts, id=parts[0].place) for parts in found]


@pytest.fixture
def scratch_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    yield
    for built in tmp_path.glob("*.py"):
        sys.modules.pop(built.stem, None)


@pytest.fixture(scope="module")
def commands():
    context = click.Context(main)
    return {name: main.get_command(context, name) for name in main.list_commands(context)}


def options_of(command):
    options = (each for each in command.params if isinstance(each, click.Option))
    return {flag: option for option in options for flag in option.opts}


def choices_of(option):
    return getattr(option.type, "choices", ())


@pytest.mark.parametrize("section", list(sections()))
def test_a_section_runs_as_shown(section, scratch_checkout):
    for block in section:
        RUNNERS[block.language](block)


@pytest.mark.parametrize("parts", models())
def test_a_model_loads_and_its_expect_lines_hold(parts):
    assert len({block.page for block in parts}) == 1
    model = fuzzcompile.parse("\n".join(block.text for block in parts))
    assert fuzzcompile.check(replace(model, requirements=())) == []


@pytest.mark.slow
def test_no_requirement_in_the_language_manual_is_refuted():
    _tipper, *parts = (block.text for block in blocks(ROOT / "docs/language.md"))
    model = fuzzcompile.parse("\n".join(parts))
    assert model.requirements
    assert fuzzcompile.check(model, seconds=0.3) == []


def test_the_readme_shows_the_model_that_it_builds():
    shown = fuzzcompile.parse(next(blocks(ROOT / "README.md")).text)
    built = fuzzcompile.load(ROOT / "examples/tipper.fuzz")
    assert (shown.inputs, shown.outputs, shown.blocks) == (
        built.inputs,
        built.outputs,
        built.blocks,
    )


def test_no_block_escapes_the_tests():
    for block in BLOCKS:
        if block.language == "text":
            assert block.tag in ("synopsis", "diagram"), block.place
        else:
            assert block.language in RUNNERS, block.place
        if block.language == "c":
            assert f" {block.tag} " in section_text(block.page, block.section), block.place
    assert {section.id for section in sections()} >= QUICK


@pytest.mark.parametrize(
    ("printed", "shown"),
    [("1.26", "1.2"), ("a 1.5", "b 1.5"), ("a\nb", "a"), ("a", "a\nb"), ("a", "a\n..."), ("a", "")],
)
def test_other_output_than_is_shown_is_a_failure(printed, shown):
    with pytest.raises(AssertionError):
        assert_shown(printed, shown)


def test_synopses_and_commands_within_sentences_use_real_options(commands):
    synopses = [
        line for each in BLOCKS if each.tag == "synopsis" for line in each.text.splitlines()
    ]
    assert {line.split()[1] for line in synopses} == set(commands)
    quoted = [code for page in PAGES for code in inline_code(text_of(page))]
    known = {"--help", "--version"}.union(*map(options_of, commands.values()))
    for line in synopses + quoted:
        name = re.match(r"(?:\./dev )?(?:fuzzcompile )?([\w-]*)", line)[1]
        if name in commands:
            options = options_of(commands[name])
            assert set(OPTION.findall(line)) <= set(options), line
            for flag, choices in re.findall(r"(--[\w-]+) ([^\s\]]+\|[^\s\]]+)", line):
                assert set(choices.split("|")) == set(choices_of(options[flag])), line
        elif benchmark := re.search(r"-m benchmarks\.(\w+)", line):
            assert (ROOT / "benchmarks" / f"{benchmark[1]}.py").exists(), line
    for page in PAGES:
        if page.parent.name != "benchmarks":
            flags = {code.split()[0] for code in inline_code(text_of(page)) if code[:2] == "--"}
            assert flags <= known, name_of(page)


def test_each_option_is_in_its_commands_section_or_a_page_that_this_links_to(commands):
    shared = "".join(section_text(COMMANDS_PAGE, each) for each in ("", "what-all-commands-share"))
    absent = []
    for name, command in commands.items():
        section = section_text(COMMANDS_PAGE, name)
        text = shared + section + "".join(text_of(to) for to, _ in links(COMMANDS_PAGE, section))
        flags = set(OPTION.findall(text))
        for flag, option in options_of(command).items():
            absent += [f"{name} {flag}"] if flag not in flags else []
            absent += [f"{name} {flag} {each}" for each in choices_of(option) if each not in text]
    assert absent == []


def test_each_public_name_is_documented_with_its_real_signature():
    quoted = inline_code(section_text(COMMANDS_PAGE, "python"))
    for name in fuzzcompile.__all__:
        public = getattr(fuzzcompile, name)
        if not inspect.isfunction(public):
            assert name in quoted
            continue
        call = next((code for code in quoted if code.startswith(f"{name}(")), None)
        assert call, f"`{name}` is not documented"
        shown = ast.parse(call, mode="eval").body
        defaults = {each.arg: ast.literal_eval(each.value) for each in shown.keywords if each.arg}
        signature = inspect.signature(public)
        assert [each.id for each in shown.args] == list(signature.parameters)[: len(shown.args)]
        signature.bind(*shown.args, **defaults)
        for parameter in signature.parameters.values():
            assert defaults.get(parameter.name, parameter.default) == parameter.default, call


def test_links_are_alive_and_reach_every_page():
    found = [(page, to, anchor) for page in PAGES for to, anchor in links(page)]
    dead = [
        f"{name_of(page)}: {to.name}#{anchor}"
        for page, to, anchor in found
        if not to.exists() or (anchor and anchor not in anchors(to))
    ]
    assert dead == []
    assert {to for page, to, _ in found if to != page} >= set(PAGES[1:])


def test_the_architecture_names_every_package_and_only_real_files():
    quoted = inline_code(text_of(ARCHITECTURE))
    packages = {path.parent.name for path in ROOT.glob("fuzzcompile/*/__init__.py")}
    assert packages <= set(quoted)
    files = [path for top in ("fuzzcompile", "tests") for path in (ROOT / top).rglob("*.py")]
    paths = "\n".join(path.as_posix() for path in files)
    named = [code for code in quoted if code.endswith(".py") and "NAME" not in code]
    assert [code for code in named if f"/{code}" not in paths] == []


def test_the_changelog_starts_with_this_version():
    newest = re.search(r"^## (\S+)", text_of(ROOT / "CHANGELOG.md"), re.MULTILINE)[1]
    assert newest == fuzzcompile.__version__
