"""The command line. Each command is a module here that imports its work only when it runs."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from fuzzcompile import __version__
from fuzzcompile.cli.common import FAULT, tell
from fuzzcompile.diagnostics import FuzzError

_MODULES = {
    **{name: name for name in ("build", "check", "convert", "diff", "fmt", "learn")},
    "list": "listing",
    **{name: name for name in ("report", "run", "simplify", "verify")},
}

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        # For an unknown name all are loaded, so that Click can suggest the nearest.
        for each in [name] if name in _MODULES else _MODULES:
            self.add_command(import_module(f"{__name__}.{_MODULES[each]}").command)
        return self.commands.get(name)

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        with _endings(context):
            return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with _endings(context):
            super().invoke(context)


@contextmanager
def _endings(context: click.Context) -> Iterator[None]:
    """Gives every way in which a command can end its message and exit status."""
    try:
        yield
    except FuzzError as error:
        tell(str(error))
        context.exit(FAULT)
    except KeyboardInterrupt:
        context.exit(_INTERRUPTED)
    except MemoryError as error:
        error.__traceback__ = None  # its frames hold the memory that a message needs
        tell("error: there is not enough memory for this")
        context.exit(FAULT)
    except BrokenPipeError:
        _discard_output()
        context.exit(_PIPE_CLOSED)
    except OSError as error:
        _discard_output()
        place = f" (`{error.filename}`)" if error.filename else ""
        tell(f"error: cannot go on: {(error.strerror or str(error)).lower()}{place}")
        context.exit(FAULT)


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="fuzzcompile %(version)s")
def main() -> None:
    """Compile fuzzy models to exact, fast, standalone code."""
