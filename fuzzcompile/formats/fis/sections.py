"""The lines of a `.fis` file -> its sections, each with its settings, terms or rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzcompile.diagnostics import did_you_mean, quoted
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.limits import MAX_EXPLAINED

_METHODS = ("AndMethod", "OrMethod", "ImpMethod", "AggMethod", "DefuzzMethod")
_COUNTS = ("NumInputs", "NumOutputs", "NumRules")
FUZZYLITE_KEYS = ("Enabled", "Default", "LockRange", "LockPrevious", "LockValid")
_VARIABLE = ("Name", "Range", "NumMFs", "Enabled", "LockRange")
_KEYS = {
    "System": ("Name", "Type", "Version", *_COUNTS, *_METHODS, "TypeReductionMethod"),
    "Input": _VARIABLE,
    "Output": (*_VARIABLE, "Default", "LockPrevious", "LockValid"),
    "Rules": (),
}
_HEADER = re.compile(r"\[\s*([a-z]+)\s*(\d{0,9})\s*\]", re.I | re.A)
_TERM_KEY = re.compile(r"mf\s*(\d{1,9})", re.I | re.A)
_CODE = re.compile(r"""(?:[^%#'"]++|'[^']*'|"[^"']*"|[^%#])*+""")
_ITEM = re.compile(r"[^\s,;]+")


@dataclass(slots=True)
class Section:
    kind: str
    number: int
    header: Text
    settings: dict[str, Text] = field(default_factory=dict)
    terms: dict[int, Text] = field(default_factory=dict)
    rules: list[Text] = field(default_factory=list)

    def word(self, key: str) -> Text | None:
        """A setting without its quotes, unless it is absent or empty."""
        value = unquoted(self.settings[key]) if key in self.settings else None
        return value if value and value.text else None

    def flag(self, key: str, log: Log, default: bool = False) -> bool:
        with log:
            if word := self.word(key):
                return word.choice("switch", {"1": True, "0": False, "true": True, "false": False})
        return default

    def check_count(self, key: str, found: int, what: str, log: Log) -> None:
        with log:
            if (word := self.word(key)) and word.number() != found:
                message = f"`{key}` is {word.number():g}, but the file lists {found}"
                if what == "rules":
                    log.warn(message, word.span, "the rules that are listed count")
                else:
                    log.warn(message, word.span, f"check that no {what} are missing")


def unquoted(value: Text) -> Text:
    """Hand-edited files mix the two kinds of quote, or lose one."""
    quotes = ("'", '"')
    return value.part(
        int(value.text.startswith(quotes)), -1 if value.text[1:].endswith(quotes) else None
    )


def items(text: Text) -> list[Text]:
    """The entries of a MATLAB vector, which spaces or commas part."""
    return [text.part(*found.span()) for found in _ITEM.finditer(text.text)]


def indexes_in(text: Text) -> list[Text | None]:
    """`items`, with None for each 0: those are most of a model that has many inputs."""
    entries = _ITEM.finditer(text.text)
    return [None if found[0] == "0" else text.part(*found.span()) for found in entries]


def bracketed(text: Text) -> Text:
    """What lies within `[...]`. MATLAB writes a lone number without them."""
    if not text.text.startswith("["):
        return text
    if not text.text.endswith("]"):
        raise text.part(len(text.text)).unexpected("`]`")
    return text.part(1, -1)


def read_sections(lines: Sequence[str], log: Log) -> list[Section]:
    sections: dict[tuple[str, int], Section] = {}
    current: Section | None = None
    lost = False  # below a faulty header, whose lines would only add mistakes
    for number, whole in enumerate(lines, 1):
        if lost and not current and "[" not in whole:
            continue
        code = _CODE.match(whole)
        line = Text(whole, number, 1).part(0, code.end() if code else None)
        if len(log) > MAX_EXPLAINED:
            log.error("there are too many mistakes to read further", line.span)
            break
        with log:
            if line.text.startswith("["):
                current, lost = None, True
                section = _opened(line)
                if first := sections.get((section.kind, section.number)):
                    help = f"the first is on line {first.header.line}"
                    raise Mistake(f"the section {quoted(line.text)} is repeated", line.span, help)
                current = sections[section.kind, section.number] = section
            elif line.text and current:
                _add(line, current, log)
            elif line.text and not lost:
                lost = True
                raise line.unexpected("`[System]`")
    return list(sections.values())


def _opened(line: Text) -> Section:
    if not (header := _HEADER.fullmatch(line.text)):
        raise line.unexpected("a section such as `[System]`, `[Input1]`, `[Output1]` or `[Rules]`")
    kind = line.part(*header.span(1)).choice("section", {kind: kind for kind in _KEYS})
    numbered = kind in ("Input", "Output")
    if numbered != bool(header[2]):
        raise line.unexpected(f"`[{kind}{'1' * numbered}]`")
    return Section(kind, int(header[2] or 0), line)


def _add(line: Text, section: Section, log: Log) -> None:
    if section.kind == "Rules":
        section.rules.append(line)
        return
    if (equals := line.text.find("=")) < 0:
        raise line.unexpected("a setting such as `Name='speed'`")
    key, value = line.part(0, equals), line.part(equals + 1)
    value = value.part(0, len(value.text.removesuffix(";")))
    known = _KEYS[section.kind]
    if section.number and (term := _TERM_KEY.fullmatch(key.text)):
        repeated = section.terms.setdefault(int(term[1]), value) is not value
    elif name := next((name for name in known if name.lower() == key.text.lower()), None):
        repeated = section.settings.setdefault(name, value) is not value
    else:
        message = f"the setting {quoted(key.text)} is unknown, and has no effect"
        log.warn(message, key.span, did_you_mean(key.text, known))
        return
    if repeated:
        raise Mistake(f"{quoted(key.text)} is given twice in this section", key.span)
