"""Words -> function blocks, made of sections, made of statements.

A statement ends at `;`, or where the next one plainly starts: fuzzylite writes none after rules.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice, tee

from fuzzcompile.diagnostics import did_you_mean, listed, quoted, suggestion
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.formats.fcl.words import Words, joined
from fuzzcompile.limits import MAX_EXPLAINED, SECTION_WORDS

_KEYS = {
    "FUZZIFY": ("TERM", "RANGE", "LOCK", "ENABLED"),
    "DEFUZZIFY": ("TERM", "METHOD", "DEFAULT", "RANGE", "ACCU", "LOCK", "ENABLED"),
    "RULEBLOCK": ("RULE", "AND", "OR", "ACT", "ACCU", "ENABLED"),
}
_ITEMS = ("TERM", "RULE")
_SETTINGS = {key for keys in _KEYS.values() for key in keys} - set(_ITEMS)
_CLOSERS = {
    **dict.fromkeys(("VAR_INPUT", "VAR_OUTPUT", "VAR"), "END_VAR"),
    **{kind: f"END_{kind}" for kind in (*_KEYS, "OPTIONS", "OPTION")},
}
_NAMED = ("FUNCTION_BLOCK", *_KEYS)
# `var` and `options` are no keywords in the engines, so people use them as names.
_HEADINGS = {*_NAMED, "VAR_INPUT", "VAR_OUTPUT", "END_FUNCTION_BLOCK", *_CLOSERS.values()}


@dataclass(frozen=True, slots=True)
class Statement:
    words: list[Text]
    closed: bool  # by a `;`

    @property
    def key(self) -> str:
        return self.words[0].text.upper()


@dataclass(frozen=True, slots=True)
class Section:
    kind: str
    name: Text  # empty, at the heading, if it has none
    statements: list[Statement] = field(default_factory=list)

    def items(self) -> list[Statement]:
        """Its terms, or its rules."""
        return [statement for statement in self.statements if statement.key in _ITEMS]


@dataclass(frozen=True, slots=True)
class FunctionBlock:
    name: Text
    sections: list[Section] = field(default_factory=list)

    def of_kind(self, kind: str) -> list[Section]:
        return [section for section in self.sections if section.kind == kind]


def read_function_blocks(words: Iterable[Text], log: Log) -> list[FunctionBlock]:
    """Words are taken as they are needed, so that junk is given up on early, with a `Mistake`."""
    blocks: list[FunctionBlock] = []
    opened: list[tuple[Text, str]] = []  # each heading that is still open, and what closes it
    lost = False  # after a mistake, what precedes the next heading is not blamed as well
    for statement in _statements(words):
        key, first = statement.key, statement.words[0]
        if len(log) > MAX_EXPLAINED:
            break
        if key not in _HEADINGS and len(opened) == 2:
            blocks[-1].sections[-1].statements.append(statement)
        elif key == "FUNCTION_BLOCK" or (opened and key in _CLOSERS):
            _close(opened, 0 if key == "FUNCTION_BLOCK" else 1, log)
            if opened:
                blocks[-1].sections.append(Section(key, _name(statement, log)))
            else:
                blocks.append(FunctionBlock(_name(statement, log)))
            opened.append((first, _CLOSERS.get(key, "END_FUNCTION_BLOCK")))
            lost = False
        elif key in (closers := [closer for _, closer in opened]):
            _close(opened, closers.index(key) + 1, log)
            opened.pop()
        elif not lost:
            lost = True
            log.append(_out_of_place(first, closers).diagnostic)
            del opened[1:]
    _close(opened, 0, log)
    return blocks


def _close(opened: list[tuple[Text, str]], depth: int, log: Log) -> None:
    while len(opened) > depth:
        heading, closer = opened.pop()
        log.error(f"this `{heading.text}` is never closed", heading.span, f"end it with `{closer}`")


def _out_of_place(word: Text, closers: list[str]) -> Mistake:
    wanted = closers[1:] or (
        ["VAR_INPUT", "VAR_OUTPUT", *_KEYS, *closers] if closers else ["FUNCTION_BLOCK"]
    )
    hint = "" if word.text.upper() in _HEADINGS else did_you_mean(word.text, wanted)
    return word.unexpected(listed(wanted, "or"), hint)


def _name(heading: Statement, log: Log) -> Text:
    first, *rest = heading.words
    if not rest and heading.key.endswith("FUZZIFY"):
        log.error(f"`{first.text}` needs the name of a variable", first.span)
    return joined(rest) if rest else first._replace(text="")


def _statements(words: Iterable[Text]) -> Iterator[Statement]:
    taken: list[Text] = []
    opener, inside = "", False  # the first key of this statement; whether a section is open
    loose = 0  # words since the last heading that are of no term or rule
    for word, keys in _with_keys(words):
        bare = opener not in _NAMED and (opener in _HEADINGS or (opener in _CLOSERS and not inside))
        if taken and (word.text == ";" or bare or _starts(taken, word, keys)):
            yield Statement(taken, word.text == ";")
            if opener in _HEADINGS or bare:
                inside, loose = opener in _CLOSERS, 0
            taken = []
        if word.text != ";":
            opener = opener if taken else keys[0]
            taken.append(word)
            loose += opener not in _ITEMS
        if loose > SECTION_WORDS.most:
            raise Mistake(SECTION_WORDS.passed(), word.span)
    if taken:
        yield Statement(taken, False)


def _with_keys(words: Iterable[Text]) -> Iterator[tuple[Text, tuple[str, str, str]]]:
    """Each word, with itself and the next two in upper case."""
    words, ahead = tee(words)
    first, second, third = tee(chain((word.text.upper() for word in ahead), ("", "")), 3)
    keys = zip(first, islice(second, 1, None), islice(third, 2, None), strict=False)
    return zip(words, keys, strict=False)


def _starts(taken: list[Text], word: Text, keys: tuple[str, str, str]) -> bool:
    """Whether a word opens a statement, although no `;` has ended the words taken so far."""
    key, after, third = keys
    if key in _HEADINGS:
        return True
    before, leads_line = taken[-1].text.upper(), word.line > taken[-1].line
    is_name = len(taken) == 1 and before in (*_ITEMS, "FUZZIFY", "DEFUZZIFY")
    if is_name or before in ("IS", ",", ":"):
        return False
    if key in _ITEMS:
        return third in (":", ":=") or (leads_line and after != "IS")
    if after in (":", ":="):
        return leads_line or key in _SETTINGS
    is_misspelt_item = third in (":", ":=") and after not in _SETTINGS
    return leads_line and (is_misspelt_item or (key, after) == ("RANGE", "("))


def read_settings(section: Section, log: Log) -> Mapping[str, Words]:
    """What follows each key of a section, other than its terms and rules."""
    settings: dict[str, Words] = {}
    known = _KEYS[section.kind]
    for statement in section.statements:
        key, words = statement.key, Words(statement.words)
        first = words.take()
        with log:
            if key not in known:
                homes = [kind for kind, keys in _KEYS.items() if key in keys]
                hint = f"it belongs in {listed(homes, 'or')}" if homes else suggestion(key, known)
                raise Mistake(f"`{section.kind}` has no {quoted(first.text)}", first.span, hint)
            if key in _ITEMS:
                continue
            if (key, words.keyword) != ("RANGE", "("):
                words.assignment()
            if key in settings and _spelling(settings[key]) != _spelling(words):
                line = settings[key].next.line
                log.warn(f"`{key}` was already set on line {line}; this one counts", first.span)
            if key == "ENABLED" and _spelling(words) != ["true"]:
                message = f"a `{section.kind}` that is not enabled is not supported"
                raise Mistake(message, words.next.span, "remove it, or this line")
            settings[key] = words
    return settings


def _spelling(words: Words) -> list[str]:
    return [word.text.lower() for word in words.rest()]


def chosen(
    settings: Mapping[str, Words], key: str, known: Mapping[str, str], log: Log
) -> str | None:
    """Our name for a setting of one word, or None if it is not set. A faulty one gets the first."""
    if not (words := settings.get(key)) or words.keyword == "none":
        return None
    with log:
        choice = words.name(f"a method for `{key}`").choice(f"`{key}` method", known)
        words.end()
        return choice
    return next(iter(known.values()))
