"""A folder in, the models in it out."""

import sys
from collections.abc import Iterator
from pathlib import Path

from fuzzcompile import FuzzError, Model
from fuzzcompile.formats import READERS, read


def models_in(folder: Path, only: str = "*") -> Iterator[tuple[Path, Model]]:
    for path in sorted(path for kind in READERS for path in folder.rglob(f"*.{kind}")):
        if path.match(only):
            try:
                yield path, read(path).model
            except FuzzError:
                print(f"left out {path.name}, which does not load", file=sys.stderr)
