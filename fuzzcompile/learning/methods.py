"""Samples and Options in; out, what the chosen learner makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fuzzcompile.diagnostics import quoted, refusal
from fuzzcompile.learning.fitting import fitted
from fuzzcompile.learning.options import Options
from fuzzcompile.learning.samples import Progress, Samples
from fuzzcompile.model import Model


@dataclass(frozen=True, slots=True)
class Lesson:
    model: Model
    trace: str = ""


def lesson(samples: Samples, options: Options, progress: Progress) -> Lesson:
    settings = options.given(options.own)
    settings.update(seed=options.seed, progress=progress)
    if options.start:
        from fuzzcompile.learning.tuning import tune

        return Lesson(tune(options.start, samples, **settings))
    lines: list[str] = []
    learner: Callable[..., Model]
    if options.method == "auto":
        settings["max_rules"] = settings.pop("rules", None)
        learner = default_learner(samples)
    elif options.method == "cluster":
        from fuzzcompile.learning import cluster

        if samples.output.categories:
            raise refusal(
                f"this method learns numbers, but {quoted(samples.output.name)} holds classes",
                "choose another method, or if they are quantities, set the task to `numbers`",
            )
        learner = cluster.learn_clusters
    else:
        from fuzzcompile.learning.grid import nefclass, norfrea, wang_mendel

        by_name = {"norfrea": norfrea, "nefclass": nefclass, "wang-mendel": wang_mendel}
        learner = partial(by_name[options.method], trace=lines.append)
        settings.pop("ranges", None)  # the samples' variables have them already
        if not settings.pop("tune", True):
            settings["constraints"] = None
    return Lesson(fitted(samples, partial(learner, **settings)), "\n".join(lines))


def default_learner(samples: Samples) -> Callable[..., Model]:
    if samples.output.categories:
        from fuzzcompile.learning.classifier import learn_classifier

        return learn_classifier
    from fuzzcompile.learning.regressor import learn_regressor

    return learn_regressor
