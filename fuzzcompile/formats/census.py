"""A source in; out, the first limit that it surely passes, found before anything is parsed.

Parsing 32 MB takes many seconds, so this only counts, with whole-string operations. A count may
fall short: `validate` counts the parsed model exactly.
"""

import re
from collections.abc import Callable, Iterator

from fuzzcompile import limits
from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source
from fuzzcompile.limits import Limit

Counts = Iterator[tuple[Limit, int]]

_WORD_BYTES = bytes(c for c in range(256) if chr(c).isalnum() or c in b"_." or c > 127)
_SPACES = b" \t\v\f"
_LETTERED = bytes.maketrans(_WORD_BYTES, b"a" * len(_WORD_BYTES))
_SPACED = bytes.maketrans(b"\t\n", b"  ")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()\n"))
_TRAILING_BYTES = bytes(range(0x80, 0xC0))  # of a character in UTF-8


def require_within_limits(source: Source, format: str) -> None:
    if len(source.text) <= limits.NAME_LENGTH.most:
        return
    for limit, count in _counts(source.text, format):
        if count > limit.most:
            raise FuzzError([Diagnostic(limit.passed())], source)


def _counts(text: str, format: str) -> Counts:
    yield limits.CHARACTERS, len(text)
    yield limits.LINES, text.count("\n")
    data = b"\n" + text.encode(errors="replace").translate(None, _TRAILING_BYTES).lower()
    prose, count_parts = _FORMATS[format]
    code = re.sub(prose, b" ", data, count=limits.LINES.most)
    lettered = code.translate(_LETTERED)
    too_long = limits.NAME_LENGTH.most + 1
    yield limits.NAME_LENGTH, too_long * (b"a" * too_long in lettered)
    outline = _outline(lettered)
    yield from count_parts(code, outline)
    if count_parts is not _fml:
        yield limits.WORDS, len(outline) - outline.count(b"\n")
    if count_parts not in (_fml, _fcl):  # whose statements take no notice of lines
        joined = outline.replace(b",\n", b",").replace(b"+\n", b"+").replace(b"\n+", b"+")
        yield limits.STATEMENT_WORDS, max(map(len, joined.split(b"\n")))
    opened, too_deep = outline.translate(None, _NOT_BRACKETS), limits.BRACKETS.most + 1
    yield limits.BRACKETS, too_deep * (b"(" * too_deep in opened)


def _outline(lettered: bytes) -> bytes:
    """One byte for each word or symbol: `aaa = aaaa(a, a)` becomes `A=A(A,A)`."""
    return lettered.title().translate(None, b"a" + _SPACES)


def _found(pattern: bytes, code: bytes) -> int:
    return len(re.findall(pattern, code))


def _longest_run(pattern: bytes, code: bytes) -> int:
    """The most words in any match, less those that open it."""
    return max((len(run.split()) - 2 for run in re.findall(pattern, code)), default=0)


def _fuzz(code: bytes, outline: bytes) -> Counts:
    spaced = code.translate(_SPACED)
    cells = re.sub(rb"\n\|.*", b"", outline).count(b"|A")
    yield limits.RULES, spaced.count(b" then ") + cells
    yield limits.CLAUSES, spaced.count(b" is ") - spaced.count(b" is missing") + 3 * cells
    defined = outline.count(b"\nA=") - outline.count(b",\nA=") - outline.count(b">\nA=")
    listed = b"".join(re.findall(rb"[:{](?:\n?A,)++", outline)).count(b",")
    yield limits.TERMS, defined + listed
    shapes = re.findall(rb"=A\((\n?\(-?A,-?A\),(?:\n?\(-?A,-?A\),)*+)", outline)
    yield limits.POINTS, max((shape.count(b"(") for shape in shapes), default=0)
    yield limits.VARIABLES, _found(rb"\n[ \t]*+(?:in|out)put[ \t]++[^=|]", code)
    yield limits.BLOCKS, _found(rb"\n[ \t]*+rules\b(?![ \t]*+[=|])", code)
    yield limits.CLAIMS, _found(rb"\n[ \t]*+(?:expect|require)[ \t]++[^=|]", code)


def _fll(code: bytes, outline: bytes) -> Counts:
    yield limits.RULES, code.count(b"rule:")
    yield limits.TERMS, code.count(b"term:")
    yield limits.VARIABLES, code.count(b"putvariable:")
    yield limits.BLOCKS, code.count(b"ruleblock:")
    yield limits.CLAUSES, code.count(b" is ")
    yield limits.POINTS, _longest_run(rb"discrete(?:[ \t]++[-+.\de]++)*+", code) // 2


def _fis(code: bytes, outline: bytes) -> Counts:
    rules = code.partition(b"[rules]")[2].partition(b"[")[0]
    yield limits.RULES, rules.count(b":")
    yield limits.TERMS, _found(rb"\n[ \t]*+mf", code)
    yield limits.POINTS, _longest_run(rb"discretemf',\s*+\[[^]\n]*+", code) // 2
    yield limits.VARIABLES, code.count(b"[input") + code.count(b"[output")
    indexes = rules.translate(bytes.maketrans(b"\n\t-23456789", b"   11111111"))
    yield limits.CLAUSES, indexes.count(b" 1") - 2 * rules.count(b":")


def _fcl(code: bytes, outline: bytes) -> Counts:
    spaced = code.translate(_SPACED)
    yield limits.RULES, spaced.count(b" then ")
    yield limits.TERMS, spaced.count(b" term ")
    yield limits.VARIABLES, max(spaced.count(b" real"), spaced.count(b"fuzzify ") // 2)
    yield limits.BLOCKS, spaced.count(b" ruleblock ")
    yield limits.CLAUSES, spaced.count(b" is ")
    if _longest_statement(outline) > limits.STATEMENT_WORDS.most:
        ended = spaced.replace(b" then ", b";")  # fuzzylite writes no `;` after a rule
        yield limits.STATEMENT_WORDS, _longest_statement(_outline(ended.translate(_LETTERED)))


def _longest_statement(outline: bytes) -> int:
    return max(map(len, outline.replace(b"\n", b"").split(b";")))


def _fml(code: bytes, outline: bytes) -> Counts:
    yield limits.ELEMENTS, outline.count(b"<A")
    yield limits.WORDS, outline.count(b"A") + outline.count(b"=") + 3 * outline.count(b"&")
    yield limits.RULES, code.count(b"<rule ") + code.count(b"<tskrule ")
    yield limits.TERMS, code.count(b"<fuzzyterm ") + code.count(b"<tskterm ")
    yield limits.VARIABLES, code.count(b"<fuzzyvariable ") + code.count(b"<tskvariable ")
    yield limits.POINTS, max(part.count(b"<point ") for part in code.split(b"</pointsetshape"))


# What is free text in each format, and how its parts are counted.
_FORMATS: dict[str, tuple[bytes, Callable[[bytes, bytes], Counts]]] = {
    "fuzz": (rb'#.*|"(?:[^"\\\n]++|\\.)*+"', _fuzz),
    "fll": (rb"#.*|description:.*", _fll),
    "fis": (rb"[#%].*", _fis),
    "fcl": (rb"\(\*(?s:.*?)(?:\*\)|\Z)|/\*(?s:.*?)(?:\*/|\Z)|//.*|#.*", _fcl),
    "xml": (rb"<!--(?s:.*?)(?:-->|\Z)", _fml),
    "fml": (rb"<!--(?s:.*?)(?:-->|\Z)", _fml),
}
