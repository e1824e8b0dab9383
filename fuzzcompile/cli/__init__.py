"""The command line. Each command is a module here that imports its work only when it runs."""

import io
import os
import sys

import click

from fuzzcompile import __version__
from fuzzcompile.cli import (
    build,
    check,
    convert,
    diff,
    fmt,
    learn,
    listing,
    report,
    run,
    simplify,
    verify,
)
from fuzzcompile.cli.common import FAULT, tell
from fuzzcompile.diagnostics import FuzzError

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    """Gives every way in which a command can end its message and exit status."""

    def invoke(self, context: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            super().invoke(context)
        except FuzzError as error:
            tell(str(error))
            context.exit(FAULT)
        except KeyboardInterrupt:
            context.exit(_INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            context.exit(_PIPE_CLOSED)
        except OSError as error:
            _discard_output()
            tell(f"error: {error}")
            context.exit(FAULT)


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands,
    commands=[
        module.command
        for module in (
            build,
            check,
            convert,
            diff,
            fmt,
            learn,
            listing,
            report,
            run,
            simplify,
            verify,
        )
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="fuzzcompile %(version)s")
def main() -> None:
    """Compile fuzzy models to exact, fast, standalone code."""
