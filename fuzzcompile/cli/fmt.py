"""`fuzzcompile fmt`: `.fuzz` files laid out afresh, in place."""

import sys

import click

from fuzzcompile.cli import common, options
from fuzzcompile.diagnostics import FuzzError, Source, printable, refusal
from fuzzcompile.files import read_decoded, write_text


@click.command("fmt")
@options.models_argument
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file would change.")
@options.encoding_option
def command(paths: tuple[str, ...], check: bool, encoding: str | None) -> None:
    """Lay out .fuzz files in place, keeping their comments."""
    status = 0
    for path in paths:
        try:
            if not _lay_out(path, check, encoding):
                status = common.FAULT
        except FuzzError as error:
            common.tell(f"{error}\n")
            status = common.FAULT
    sys.exit(status)


def _lay_out(path: str, check: bool, encoding: str | None) -> bool:
    from fuzzcompile.formats import format_of
    from fuzzcompile.formats.dsl import format_text

    text, assumed = read_decoded(path, encoding)
    if format_of(path) != "fuzz":
        help = "`fuzzcompile convert` makes one from other formats"
        raise refusal(f"`{path}` is not a `.fuzz` file", help)
    source = Source(path, text)
    tidy = format_text(source)
    if tidy == source.text:
        return True
    if not check:
        # Where the encoding is only assumed, the same bytes go back, in case it is another.
        write_text(path, tidy.replace("\n", "\r\n") if "\r\n" in text else tidy, assumed or "utf-8")
    common.tell(f"{'would reformat' if check else 'reformatted'} {printable(path)}")
    return not check
