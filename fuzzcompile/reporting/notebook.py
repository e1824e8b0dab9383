"""A model in; out, its plots and listing as HTML for a notebook: no scripts, and never large."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzcompile.analyse.coverage import coverage
from fuzzcompile.diagnostics import FuzzError
from fuzzcompile.listings.document import Bullets, Numbered, Paragraph, Part, Table
from fuzzcompile.model import Model
from fuzzcompile.model.validate import require_valid
from fuzzcompile.reporting import response
from fuzzcompile.reporting.holes import holes_in
from fuzzcompile.reporting.listing import listing_parts
from fuzzcompile.reporting.memberships import membership_plot, shaped
from fuzzcompile.reporting.rendering import Figure, render, shortened
from fuzzcompile.scoring.evaluator import Evaluator

_MOST_PLOTS, _MOST_MAPS = 12, 2
_PLOTS_LENGTH, _LISTING_LENGTH = 300_000, 60_000  # in characters
_MOST_ITEMS, _MOST_CELLS = 40, 400
_MOST_RULES_MAPPED = 2_000  # a map needs the model compiled, and a display should not wait
_SECONDS_FOR_GAPS = 0.3
_SENTENCE_ROOM = 5_000


def notebook_html(model: Model) -> str:
    """An invalid model shows its errors, since a display that raises would hide the model."""
    try:
        require_valid(model)
    except FuzzError as error:
        return str.__str__(render("notebook.html", errors=str(error).split("\n")))
    drawn, length = [], 0
    for plot in _plots(model):
        if (length := length + len(plot.svg)) > _PLOTS_LENGTH:
            break
        drawn.append(plot)
    whole = listing_parts(model)
    parts = list(_abridged(whole))
    plottable = sum(bool(shaped(variable)) for variable in model.variables.values())
    text = render(
        "notebook.html",
        errors=[],
        model=model,
        plots=drawn,
        parts=parts,
        is_cut=parts != whole or len(drawn) < plottable + len(model.outputs),
    )
    return str.__str__(text)


def _plots(model: Model) -> Iterator[Figure]:
    plottable = [variable for variable in model.variables.values() if shaped(variable)]
    for variable in plottable[:_MOST_PLOTS]:
        yield membership_plot(variable, variable.name)
    if len(model.rules) <= _MOST_RULES_MAPPED:
        evaluator, covered = Evaluator(model), coverage(model, _SECONDS_FOR_GAPS)
        for place, output in enumerate(model.outputs[:_MOST_MAPS]):
            survey = response.survey(evaluator, place, holes_in(model, output, covered[place].gaps))
            yield response.response_plot(model, survey, response.colouring(output, survey.ends))


def _abridged(parts: list[Part]) -> Iterator[Part]:
    """Each section has its share of the room, so that many variables do not crowd out the rules."""
    room = _LISTING_LENGTH // 4
    for part in parts:
        if getattr(part, "level", 0) == 2:
            room = _LISTING_LENGTH // 4
        for piece in _cut(part) if room > 0 else ():
            room -= len(repr(piece))
            yield piece if room > -_LISTING_LENGTH else Paragraph("…")


def _cut(part: Part) -> Iterator[Part]:
    match part:
        case Bullets() | Numbered():
            items = [shortened(item, _SENTENCE_ROOM) for item in part.items[:_MOST_ITEMS]]
            yield replace(part, items=items)
            if len(part.items) > _MOST_ITEMS:
                yield Paragraph(f"… and {len(part.items) - _MOST_ITEMS:,} more.")
        case Table(rows) if len(rows) * len(rows[0]) > _MOST_CELLS:
            yield Paragraph("The table is too large to show here.")
        case _:
            yield part
