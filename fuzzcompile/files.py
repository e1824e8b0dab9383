"""Paths in, text out, and the reverse. Whatever goes wrong is a `FuzzError`."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

from fuzzcompile.diagnostics import FuzzError, refusal
from fuzzcompile.limits import MAX_FILE_BYTES

StrPath = str | os.PathLike[str]
AnyPath = TypeVar("AnyPath", bound=StrPath)

# Almost any bytes fit these. Latin-1 takes the few that Windows-1252 has no letter for.
# Windows-1251 is not tried: a short Western file can score better as Cyrillic.
ASSUMED = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}
_ENCODINGS = ["utf_8", "utf_16", *ASSUMED]  # in order of preference
_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}
_NAME_THE_ENCODING = "if it is text, save it as UTF-8 or name its encoding with --encoding"


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """A file's text, in the given encoding or else the one that it appears to have."""
    return read_decoded(path, encoding)[0]


def read_decoded(path: StrPath, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, and its encoding if that is only assumed."""
    with reading(path), open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise _failure("read", path, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    chosen = encoding or encoding_of(data, path)
    with decoding(path, chosen):
        text = data.decode(chosen)
    require_text(text, path)
    return text.removeprefix("\ufeff"), chosen if not encoding and chosen in ASSUMED else None


def assumption(encoding: str) -> str:
    """What to tell of a file that was read in one of the `ASSUMED` encodings."""
    return (
        f"the file is not UTF-8, so it was read as {ASSUMED[encoding]}; if letters look wrong, "
        "name its encoding, as in --encoding cp1251"
    )


def write_text(path: StrPath, text: str, encoding: str = "utf-8") -> None:
    """Write so that the file holds either its old text or all of the new."""
    write_texts({path: text}, encoding)


def write_texts(texts: Mapping[AnyPath, str], encoding: str = "utf-8") -> None:
    """Write files that belong together. None is replaced until all are on the disk."""
    with _drafts() as drafts:
        for path, text in texts.items():
            with _drafting(path, drafts) as file:
                file.write(text.encode(encoding))


def require_writable(path: StrPath) -> None:
    """Fail as writing would, before any work is spent on what to write."""
    if os.path.isdir(path) or not _is_stream(path):
        with _drafts() as drafts, _drafting(path, drafts):
            drafts[-1].wanted = False


def require_another_file(output: StrPath, source: object, kind: str) -> None:
    """Refuse to write over what is being read, such as a "table". It need not be a file at all."""
    if not isinstance(source, str | os.PathLike):
        return
    if os.path.isfile(source) and os.path.isfile(output) and os.path.samefile(source, output):
        raise refusal(f"`{os.fspath(output)}` is the {kind} itself; write to another file")


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Names the file, and the cause, if it cannot be opened or read."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise _failure("read", path, _reason(path, error)) from None


@contextmanager
def decoding(path: StrPath, encoding: str) -> Iterator[None]:
    """Names the file if the encoding is unknown or does not fit it."""
    try:
        yield
    except LookupError:
        known = "common ones are utf-8, utf-16, cp1252 and cp1251"
        raise _failure("read", path, f"there is no text encoding `{encoding}`", known) from None
    except UnicodeError as error:
        raise _failure("read", path, f"it is not {encoding} text ({error})") from None


def encoding_of(data: bytes, path: StrPath) -> str:
    """The encoding that some of a file's bytes appear to have."""
    from charset_normalizer import from_bytes

    # Our files are not prose. Scored as prose, UTF-8 can lose to cp1252 and come out garbled.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10.0, preemptive_behaviour=False)
    best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None:
        raise _not_text(path)
    return best.encoding


def require_text(text: str, path: StrPath) -> None:
    if "\0" in text:
        raise _not_text(path)


@contextmanager
def writing(path: StrPath) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file only if the block ends without an error."""
    with _drafts() as drafts, _drafting(path, drafts) as file:
        yield file


@dataclass(slots=True)
class _Draft:
    """A hidden file beside the one that it is to replace."""

    path: Path
    target: Path
    wanted: bool = True


@contextmanager
def _drafts() -> Iterator[list[_Draft]]:
    drafts: list[_Draft] = []

    def put_in_place() -> None:
        for draft in drafts:
            if draft.wanted and draft.path.exists():
                with _failing_to_write(draft.target):
                    draft.path.replace(draft.target)

    try:
        yield drafts
        try:
            put_in_place()
        except KeyboardInterrupt:
            put_in_place()  # or new code could be left with its old header
            raise
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.path.unlink()


@contextmanager
def _drafting(path: StrPath, drafts: list[_Draft]) -> Iterator[BinaryIO]:
    if "\0" in os.fspath(path):
        raise _failure("write", path, "its name has a null character")
    with _failing_to_write(path):
        if descriptor := _STREAMS.get(os.fspath(path)):
            # These may lead to a file that the shell holds open, which must not be replaced.
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
        elif _is_stream(path) or os.fspath(path).endswith(os.sep):
            with open(path, "wb") as stream:
                yield stream
        else:
            target = Path(os.path.realpath(path))
            mode = _mode_to_keep(target)
            drafts.append(_Draft(target.with_name(f".{os.urandom(8).hex()}.tmp"), target))
            with open(drafts[-1].path, "xb") as file:
                if mode is not None:
                    drafts[-1].path.chmod(mode)
                yield file
                file.flush()
                os.fsync(file.fileno())


def _is_stream(path: StrPath) -> bool:
    return os.fspath(path) in _STREAMS or (os.path.exists(path) and not os.path.isfile(path))


def _mode_to_keep(target: Path) -> int | None:
    try:
        mode = stat.S_IMODE(target.stat().st_mode)
    except FileNotFoundError:
        return None
    if not os.access(target, os.W_OK):
        raise PermissionError(0, "it is read-only")
    return mode


@contextmanager
def _failing_to_write(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has left, which is no fault of the file
    except FileNotFoundError:
        raise _failure("write", path, "its folder does not exist") from None
    except (OSError, UnicodeEncodeError) as error:
        raise _failure("write", path, _reason(path, error)) from None


def _not_text(path: StrPath) -> FuzzError:
    return _failure("read", path, "it is not a text file", _NAME_THE_ENCODING)


def _reason(path: StrPath, error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    if os.path.isdir(path):
        return "it is a folder"
    reason = getattr(error, "strerror", None) or str(error)
    return reason[:1].lower() + reason[1:]


def _failure(verb: str, path: StrPath, reason: str, help: str = "") -> FuzzError:
    return refusal(f"cannot {verb} `{os.fspath(path)}`: {reason}", help)
