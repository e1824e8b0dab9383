"""A report's contents in, one HTML page out. It needs nothing else, and may fetch nothing."""

import math
import re
from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from fuzzcompile import __version__
from fuzzcompile.formats.dsl.phrases import rule_text
from fuzzcompile.listings.words import percent
from fuzzcompile.model import Input, Model, Output
from fuzzcompile.model.accuracy import digits_of
from fuzzcompile.model.terms import landmarks_of
from fuzzcompile.model.values import term_names
from fuzzcompile.reporting import axes, response
from fuzzcompile.reporting.contents import Contents, OutputView
from fuzzcompile.reporting.filenames import file_names
from fuzzcompile.reporting.holes import numbers_of
from fuzzcompile.reporting.listing import listing_parts, table_cells
from fuzzcompile.reporting.ranges import range_words
from fuzzcompile.reporting.rendering import render
from fuzzcompile.reporting.scripts import scripts
from fuzzcompile.scoring.support import counts_by_share


def page(contents: Contents) -> str:
    model, views = contents.model, contents.outputs
    pairs = list(zip(model.outputs, views, strict=True))
    files = file_names([*contents.figures, *(view.joined for view in views if view.joined)])
    modules = scripts(model, {o.name: v.places for o, v in pairs if v.places is not None})
    style, parts = render("page.css"), listing_parts(model)
    facts = {
        "inputs": [_input_facts(variable) for variable in model.inputs],
        "outputs": [_output_facts(o, view, files[view.map.name]) for o, view in pairs],
        "point": response.starting_point(model),
        "rules": len(model.rules),
        "frame": [axes.LEFT, axes.RIGHT, response.TOP, response.BOTTOM],
        "lineBottom": response.LINE_BOTTOM,
        "heldHeight": response.HELD_HEIGHT,
        "thin": response.THIN,
        "mostBars": 8,
    }
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_digest, modules))}; "
        f"style-src {_digest(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    text = render(
        "page.html",
        model=model,
        rules=model.rules,
        variable_names=tuple(f"{name}{end}" for name in model.variables for end in " :"),
        contents=contents,
        outputs=pairs,
        facts=facts,
        files=files,
        parts=parts,
        cells=table_cells(model, parts),
        modules=modules,
        style=style,
        policy=Markup(policy),
        version=__version__,
        axis_of=axes.axis_of,
        counts_by_share=counts_by_share,
        numbers_of=numbers_of,
        percent=percent,
        range_words=range_words,
        rule_lines=_rule_lines(model),
        rule_text=rule_text,
        with_code=_with_code,
    )
    return str.__str__(text)  # as Markup, it would escape whatever a caller adds to it


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _with_code(message: str) -> list[str]:
    """A message cut at its backquotes: every second piece is a name or a piece of the model."""
    return re.split(r"`([^`]+)`", message)


def _rule_lines(model: Model) -> dict[int, list[int]]:
    """The rules on each line of the model's file, which the page's reader does not have."""
    numbers: dict[int, list[int]] = {}
    for number, rule in enumerate(model.rules, 1):
        if rule.span:
            numbers.setdefault(rule.span.line, []).append(number)
    return numbers


def _input_facts(variable: Input) -> dict[str, object]:
    low, high = axes.extent(variable)
    step = 10.0 ** math.floor(math.log10((high - low) / 100))
    marks = set(landmarks_of(variable.terms))
    return {
        "name": variable.name,
        "categories": variable.categories,
        "low": low,
        "high": high,
        "step": step,
        "digits": digits_of(variable, response.DIGITS),
        "breaks": [low, *sorted(mark for mark in marks if low < mark < high), high],
        # A slider counts its steps from its low end, which must be round for them to be.
        "ends": [f"{n * step:.15g}" for n in (math.floor(low / step), math.ceil(high / step))],
    }


def _output_facts(output: Output, view: OutputView, file: str) -> dict[str, object]:
    return {
        "name": output.name,
        "categories": output.categories,
        "terms": term_names(output),
        "digits": digits_of(output, response.DIGITS),
        "priors": output.priors,
        "byShare": counts_by_share(output),
        "places": None if view.places is None else view.places.tolist(),
        "varied": view.varied,
        "low": view.scale.low,
        "high": view.scale.high,
        "colours": view.scale.colours,
        "bottom": view.scale.bottom,
        "holes": [hole._asdict() for hole in view.holes],
        "file": file,
    }
