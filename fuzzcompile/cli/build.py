"""`fuzzcompile build`: a model in, code out."""

import os
import time
from typing import Any

import click

from fuzzcompile.cli import common, options
from fuzzcompile.cli.allowing import advised_for, allow_option, allowing
from fuzzcompile.cli.target_options import given_options, target_options
from fuzzcompile.codegen.targets import TARGETS
from fuzzcompile.diagnostics import Diagnostic, render_all
from fuzzcompile.files import write_texts

_QUICK = 2.0  # seconds: a model that compiles within them may be compiled again to be measured
_GAP_SEARCH = 0.2  # seconds, or as long as compiling took if that is more
_NEAR_MISSES = {
    **dict.fromkeys((".h", ".cc", ".cpp", ".hpp", ".ino"), "use `.c`, which comes with a header"),
    **dict.fromkeys((".ts", ".mts", ".cjs"), "use `.js` or `.mjs`, which comes with its types"),
}


@click.command("build")
@options.model_argument
@options.output_option
@click.option(
    "-t",
    "--target",
    type=click.Choice(list(TARGETS), case_sensitive=False),
    help="What the code runs on.  [default: what the suffix of FILE says, or python]",
)
@click.option("--name", metavar="NAME", help="What the code calls the model.")
@target_options
@allow_option
@options.encoding_option
@options.reading_options
def command(
    path: str,
    output: str | None,
    target: str | None,
    name: str | None,
    allow: tuple[str, ...],
    encoding: str | None,
    **chosen: Any,
) -> None:
    """Compile a model to standalone code."""
    from fuzzcompile.analyse.coverage import gap_warnings
    from fuzzcompile.codegen.driver import emit, emit_files

    target = target or _target_for(output)
    notes: list[Diagnostic] = []
    given = {**given_options(target, chosen), "notify": notes.append}
    common.check_output(output, path)
    loaded = common.read_model(path, encoding)
    start = time.process_time()
    with common.faults_in(loaded.source):
        if output is None or output == "-" or os.path.dirname(os.path.abspath(output)) == "/dev":
            common.write_file(emit(loaded.model, target, name, **given), output)
        else:
            texts = emit_files(loaded.model, output, target, name, **given)
            for file in texts:
                common.check_output(str(file), path)
            write_texts(texts)
    took = time.process_time() - start
    if gaps := gap_warnings(allowing(loaded.model, allow), max(took, _GAP_SEARCH)):
        common.tell(render_all(advised_for(path, gaps), loaded.source) + "\n")
    if notes:
        common.tell(render_all(notes, loaded.source) + "\n")
    if loaded.as_in_source:
        from fuzzcompile.analyse.sampling import sampling_gap

        quick = took < _QUICK
        common.tell_notes([sampling_gap(loaded.model, loaded.as_in_source, quick)])


def _target_for(output: str | None) -> str:
    suffix = os.path.splitext(output or "")[1].lower()
    if hint := _NEAR_MISSES.get(suffix):
        raise click.UsageError(f"no target writes `{suffix}` files; {hint}, or give --target")
    return next((name for name, target in TARGETS.items() if suffix in target.suffixes), "python")
