"""A Model in, a smaller Model out: approximate passes if asked for, exact ones, and a report."""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import unwrap
from typing import Any

from fuzzcompile.analyse.expectations import unmet_expectations
from fuzzcompile.analyse.requirements import decide
from fuzzcompile.bounding.budget import WORK_PER_SECOND
from fuzzcompile.codegen.driver import compile
from fuzzcompile.comparison import PROOF_SECONDS
from fuzzcompile.comparison.answers import Answers
from fuzzcompile.comparison.result import ROUNDING
from fuzzcompile.diagnostics import FuzzWarning, counted, listed
from fuzzcompile.formats.dsl import requirement_text
from fuzzcompile.learning.annotate import annotated
from fuzzcompile.learning.evaluate import refuse_activation
from fuzzcompile.learning.samples import Progress, Samples, silent
from fuzzcompile.model import Model, Requirement
from fuzzcompile.model.validate import require_valid
from fuzzcompile.simplification import exact, sets
from fuzzcompile.simplification.evidence import Evidence, read_evidence, scores_of, split
from fuzzcompile.simplification.exact.merging import with_merged_rules
from fuzzcompile.simplification.judge import Judge
from fuzzcompile.simplification.options import SEARCH_SECONDS, Options, share
from fuzzcompile.simplification.report import Simplified, Stage, steps_of
from fuzzcompile.simplification.search import Search, merge_at
from fuzzcompile.simplification.size import size_of

_FEWEST_TO_SPLIT = 8  # rows
_CAREFUL_RETREATS = 5


def simplify(model: Model, **options: Any) -> Model:
    """The model of `simplify_and_report`, whose notes are issued as `FuzzWarning`."""
    result = simplify_and_report(model, **{"hold_out": False, **options})
    for note in result.notes:
        warnings.warn(note, FuzzWarning, stacklevel=2)
    return result.model


def simplify_and_report(
    model: Model,
    *,
    similarity: float | str | None = None,
    tolerance: float | str | None = None,
    data: Any = None,
    predict: str | None = None,
    incomplete: bool = False,
    drop_inputs: bool = False,
    keep_names: bool = False,
    hold_out: bool = True,
    seed: int = 0,
    proof_seconds: float = PROOF_SECONDS,
    search_seconds: float = SEARCH_SECONDS,
    progress: Progress = silent,
    **reading: str | None,
) -> Simplified:
    """A smaller model, with what each pass did. Exact, unless given a similarity or tolerance.

    `data` is a table file, data frame or dict of columns. `reading` may name a file's `encoding`,
    `sheet` and `decimal` mark. With right answers, `hold_out` runs again to get a held-out score.
    """
    if unknown := reading.keys() - {"encoding", "sheet", "decimal"}:
        raise TypeError(f"there is no option {listed(sorted(unknown), 'or')}")
    options = Options(
        None if similarity is None else share(similarity, "similarity"),
        None if tolerance is None else share(tolerance, "tolerance"),
        incomplete,
        drop_inputs,
        keep_names,
        seed,
        proof_seconds,
        search_seconds,
    )
    require_valid(model)
    if options.approximates:
        refuse_activation(model, "approximate")
    else:
        methods = dict.fromkeys(b.activation.method for b in model.blocks if b.activation)
        notes = [
            f"every rule counts under the activation method `{method}`, so those rules stay,"
            " with any that share an output with them"
            for method in methods
        ]
        notes += ["the exact passes have no use for the data"] * (data is not None)
        return _result(model, _finished(model, [], options), tuple(notes))
    evidence = None if data is None else read_evidence(model, data, predict, **reading)
    result = _approximated(model, evidence, options, progress)
    if hold_out and evidence and evidence.samples and len(evidence.samples) >= _FEWEST_TO_SPLIT:
        return _with_held_out_score(result, model, evidence.samples, options, progress)
    return result


def _with_held_out_score(
    result: Simplified, original: Model, samples: Samples, options: Options, progress: Progress
) -> Simplified:
    """A search that refits can keep its score on the rows that it sees and lose it on others."""
    if not result.scores or result.exact:
        return result
    evidence, held = split(samples, options.seed)
    trial = _approximated(
        replace(original, expectations=()),
        evidence,
        replace(options, drop_inputs=False, proof_seconds=0.0),
        lambda stage, done: progress(f"second run: {stage}", done),
    )
    scores, notes = scores_of(original, trial.model, held), result.notes
    if options.tolerance is not None and scores.loss > scores.before * max(
        options.tolerance, ROUNDING
    ):
        notes += (
            f"the tolerance did not hold on {counted(len(held), 'held-out row')}, so test the"
            " result on new rows; if the original was fitted to these, that flatters its score",
        )
    return replace(result, scores=replace(result.scores, held_out=scores), notes=notes)


def _approximated(
    model: Model, evidence: Evidence | None, options: Options, progress: Progress
) -> Simplified:
    """The longest opening of the search's trail that stands up to the final measurement."""
    bare = replace(model, expectations=())
    judge = Judge(bare, evidence, options.tolerance, options.seed)
    tidied, searched, notes = _searched(bare, judge, options, progress)
    smallest = sum(size_of(exact.simplified(bare)))
    held = [each for each in model.requirements if not _breaks(model, each, options)]
    for count in _retreats(len(searched)):
        trail = _finished(bare, tidied + searched[:count], options)
        last = trail[-1].model
        if options.tolerance is not None and sum(size_of(last)) >= smallest:
            continue  # the exact passes alone do as well
        if not judge.confirms(answers := Answers(last, judge.space)):
            continue
        if broken := next((each for each in held if _breaks(last, each, options)), None):
            note = f"stopped short of steps that would break `{requirement_text(broken)}`"
            notes += [] if note in notes else [note]
            continue
        result = _measured(_result(model, trail, ()), answers, judge, options)
        if result.over_range and judge.tolerates(result.over_range):
            last = _with_expectations(last, model, notes)
            if judge.samples and any("support " in rule.comment for rule in last.rules):
                last = annotated(last, judge.samples)
            notes += [*result.over_range.notes, *judge.space.notes()]
            return replace(result, model=last, notes=tuple(notes))
    return _result(model, _finished(model, [], options), tuple(notes))


def _searched(
    model: Model, judge: Judge, options: Options, progress: Progress
) -> tuple[list[Stage], list[Stage], list[str]]:
    """The exact stages that come first, the approximate ones that follow, and notes."""
    notes = list(judge.evidence.notes if judge.evidence else ())
    if options.tolerance is None:
        assert options.similarity is not None
        search = Search(model, judge)
        refused = merge_at(search, options.similarity, incomplete=options.incomplete)
        notes += [f"did not {name}: some inputs would have no firing rule" for name in refused]
        return [], search.trail, notes
    # Rules joined by `or` could no longer be dropped one by one, so that waits until the end.
    passes = [each for each in exact.PASSES if unwrap(each[1]) is not with_merged_rules]
    tidied = _exact_stages(model, passes)
    search = Search(tidied[-1].model if tidied else model, judge, options.search_seconds)
    search.run(options.similarity, progress)
    if search.out_of_time:
        notes.append(
            f"the search stopped at its limit of work, about {options.search_seconds:g} s;"
            " with more search seconds it may find a smaller model"
        )
    return tidied, search.trail, notes


def _retreats(steps: int) -> Iterator[int]:
    """How many steps to keep: one fewer at first, then ever fewer, as each try is measured."""
    for tries in itertools.count():
        if steps <= 0:
            return
        yield steps
        steps -= 2 ** max(tries - _CAREFUL_RETREATS, 0)


def _finished(model: Model, trail: list[Stage], options: Options) -> list[Stage]:
    trail = [*trail, *_exact_stages(trail[-1].model if trail else model, exact.PASSES)]
    model = trail[-1].model if trail else model
    if options.drop_inputs and (fewer := exact.without_unused_inputs(model)) != model:
        gone = listed(v.name for v in model.inputs if v.name not in fewer.variables)
        trail.append(Stage(f"drop {gone}, which nothing reads", model := fewer, exact=True))
    if (
        options.approximates
        and not options.keep_names
        and (named := sets.name_sets(model)) != model
    ):
        trail.append(Stage("give numbered sets names", named, exact=True))
    return trail


def _exact_stages(model: Model, passes: Sequence[exact.Pass]) -> list[Stage]:
    return [Stage(name, smaller, exact=True) for name, smaller in exact.stages(model, passes)]


def _result(original: Model, trail: list[Stage], notes: tuple[str, ...]) -> Simplified:
    model = trail[-1].model if trail else original
    return Simplified(model, size_of(original), steps_of(trail), notes=notes)


def _breaks(model: Model, requirement: Requirement, options: Options) -> bool:
    work = options.proof_seconds * WORK_PER_SECOND
    return decide(model, requirement, math.inf, work=work).outcome == "refuted"


def _measured(result: Simplified, answers: Answers, judge: Judge, options: Options) -> Simplified:
    pair = judge.pair(answers)
    result = replace(result, over_range=pair.over_range(judge.seed, options.proof_seconds))
    if judge.evidence:
        result = replace(result, over_data=pair.compared(judge.evidence.rows))
    if samples := judge.samples:
        result = replace(result, scores=scores_of(judge.original.model, result.model, samples))
    return result


def _with_expectations(model: Model, original: Model, notes: list[str]) -> Model:
    """The original's `expect` lines, but for those that it meets and this model does not."""
    if not original.expectations:
        return model
    old, new, kept = compile(original), compile(model), []
    for expectation in original.expectations:
        alone = replace(original, expectations=(expectation,))
        given = tuple(pair for pair in expectation.inputs if pair[0] in model.variables)
        line = replace(expectation, inputs=given)
        broken = next(unmet_expectations(replace(model, expectations=(line,)), new), None)
        if broken and not any(unmet_expectations(alone, old)):
            place = f" on line {expectation.span.line}" if expectation.span else ""
            notes.append(f"dropped the `expect`{place}, which no longer holds: {broken.message}")
        else:
            kept.append(line)
    return replace(model, expectations=tuple(kept))
