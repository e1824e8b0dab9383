"""A token that does not fit, and what would have; out, the mistake in the user's terms."""

from itertools import takewhile

from fuzzcompile.diagnostics import did_you_mean, listed, quoted, series
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.statements import Statement
from fuzzcompile.formats.dsl.tokens import BAD, NAME, NUMBER, Token, string_fault
from fuzzcompile.formats.dsl.vocabulary import OPTIONS, RESERVED, STATEMENTS

END = "$END"

_STATEMENT_WORDS = ("if", *STATEMENTS)
_OPERATORS = {*"+-*/^<>", "<=", ">=", "==", "!="}
_DESCRIBED = {NAME: "a name", NUMBER: "a number", END: "the end of the line"}
_BRACKETS = {"(": ")", "{": "}"}
_RANGE = "a range is written `in 0..10`, and categories `in {a, b}`"
_COMMENT = "a comment starts with `#`"
_QUOTES = 'a name or unit with such characters goes in straight double quotes: "..."'
_INSTEAD = {
    **dict.fromkeys(("&", "&&"), "write `and`"),
    **dict.fromkeys(("!", "~"), "write `not`"),
    "||": "write `or`",
    "//": _COMMENT,
    "=>": "a rule has `then`, and an `expect` line has `->`",
    ";": "a statement ends with its line, and a list is separated by commas",
    **dict.fromkeys(("\N{MINUS SIGN}", "\N{EN DASH}", "\N{EM DASH}"), "write a plain `-`"),
}
_FORMS = {
    "model": "model NAME",
    "using": "using and = product, or = probabilistic_sum",
    "input": "input NAME in 0..10: low, high",
    "output": "output NAME in 0..10: low, high",
    "term": "NAME = triangle(0, 5, 10)",
    "rules": "rules NAME using and = product",
    "end": "end",
    "if": "if VARIABLE is TERM then OUTPUT is TERM",
    "always": "always OUTPUT is TERM",
    "table": "table OUTPUT by ROWS, COLUMNS",
    "row": "TERM | TERM | TERM",
    "expect": "expect INPUT = 1, INPUT = 2 -> OUTPUT = 3.0",
    "require": "require OUTPUT >= 1 when INPUT in 2..3",
}
_ALLOW = "`allow CODE` ends the line of a rule, table, block, term, variable, `require` or `model`"


def meant_kind(statement: Statement) -> str:
    """The kind of statement that a broken one was probably meant to be, or ""."""
    if statement.kind in (*_STATEMENT_WORDS, "term", "row"):
        return statement.kind
    keys = {token.key for token in statement.tokens}
    if "then" in keys:
        return "if"
    near = (word for word in _STATEMENT_WORDS if did_you_mean(statement.kind, [word]))
    return next(near, "term" if "=" in keys or "(" in keys else "")


def syntax_error(
    statement: Statement, before: list[Token], found: Token, possible: set[str]
) -> Mistake:
    if found.type == BAD:
        return _bad_token(statement, before, found)
    if statement.kind not in (*_STATEMENT_WORDS, "term", "row"):
        return _bad_start(statement)
    if found.key == "allow" and "allow" in possible:
        return Mistake(
            "`allow` needs the code of a warning", found.span, "a warning's help names it"
        )
    possible = possible - {"allow"}
    if before and before[-1].type == NAME and found.key == "-" and _is_allowing(before):
        help = "a code's words are joined by `_`"
        return Mistake("`-` has no meaning in the code of a warning", found.span, help)
    if mistake := _needs_quotes(statement, before, found, possible) or _unclosed(before, found):
        return mistake
    what = "the line ends" if found.type == END else f"found {quoted(found.text)}"
    message = f"expected {_alternatives(statement, before, possible)}, but {what}"
    return Mistake(message, found.span, _advice(statement, before, found, possible))


def _is_allowing(before: list[Token]) -> bool:
    return any(token.key == "allow" and token.type != NAME for token in before)


def _bad_token(statement: Statement, before: list[Token], found: Token) -> Mistake:
    text = found.text
    if text[0] == '"':
        help = 'quotes close on the same line; within them write `\\"` and `\\\\` for `"` and `\\`'
        return Mistake(string_fault(text) or "", found.span, help)
    if text[0] in "0123456789":
        help = "a name that starts with a digit goes in quotes, and a product needs its `*`"
        return Mistake(f"{quoted(text)} is neither a number nor a name", found.span, help)
    if text[0] in ".[]" and statement.kind in ("input", "output"):
        help = _RANGE
    elif text in "[]":
        help = "write round brackets, with commas between the values"
    elif text == "%" and not before:
        help = _COMMENT
    else:
        help = _INSTEAD.get(text) or _INSTEAD.get(text[0], _QUOTES)
    return Mistake(f"{quoted(text)} has no meaning here", found.span, help)


def _bad_start(statement: Statement) -> Mistake:
    first, meant = statement.tokens[0], meant_kind(statement)
    if first.key == "allow":
        return Mistake("this `allow` belongs to nothing", first.span, _ALLOW)
    help = did_you_mean(first.text, [meant] if meant in _STATEMENT_WORDS else [])
    if meant == "term" and (equals := [t for t in statement.tokens if t.key == "="]):
        name = statement.tokens[: statement.tokens.index(equals[0])]
        if name and not any(token.key == "(" for token in name):
            return _quote_it(name)
    if meant in _FORMS and not help:
        help = f"the form is `{_FORMS[meant]}`"
    return Mistake(
        f"a statement cannot start with {quoted(first.text)}",
        first.span,
        help or "it starts with a word such as `input`, `output` or `if`, or with `TERM =`",
    )


def _quote_it(name: list[Token]) -> Mistake:
    text, end = "", name[0].column
    for token in name:
        text += (" " if token.column > end else "") + token.name
        end = token.column + len(token.text)
    reason = "is a keyword" if len(name) == 1 and name[0].is_word else "is not a plain name"
    help = "to use it as a name, put it in quotes: " + quoted(f'"{text}"')
    return Mistake(f"{quoted(text)} {reason}", name[0].through(name[-1]), help)


def _needs_quotes(
    statement: Statement, before: list[Token], found: Token, possible: set[str]
) -> Mistake | None:
    after = statement.tokens[len(before) + 1 : len(before) + 2]
    following = after[0] if after else None
    if statement.kind == "term" and len(before) < 2:
        return _quote_it(statement.tokens[:1])
    if not before:
        return _quote_it([found])
    if NAME in possible and _is_meant_as_name(before, found, following):
        return _quote_it([found])
    if following and found.key == "-" and before[-1].type == NAME and before[-1].is_word:
        touching = before[-1].column + len(before[-1].text) == found.column == following.column - 1
        if touching:
            return _quote_it([before[-1], found, following])
    return None


def _is_meant_as_name(before: list[Token], found: Token, following: Token | None) -> bool:
    """Whether a keyword or number stands alone in a name's place, and not after a left-out one."""
    if found.type != NUMBER and found.key not in RESERVED:
        return False
    if following is None or following.key in ("is", "in", ",", "}", ":", "=", "|", "then"):
        return before[-1].type != NAME
    return False


def _unclosed(before: list[Token], found: Token) -> Mistake | None:
    if found.type != END and found.key != "then":
        return None
    opened: list[Token] = []
    for token in before:
        if token.key in _BRACKETS:
            opened.append(token)
        elif token.key in _BRACKETS.values():
            opened.pop()
    if not opened:
        return None
    bracket = opened[-1]
    help = f"add `{_BRACKETS[bracket.key]}`; to go on below, end the line with a comma or operator"
    return Mistake(f"this `{bracket.key}` is never closed", bracket.span, help)


def _alternatives(statement: Statement, before: list[Token], possible: set[str]) -> str:
    if statement.kind == "term" and NUMBER in possible:
        return "a number, a name or `(`"
    shown = set(possible)
    if NUMBER in shown:
        shown -= {"+", "-"}
    if before[-1].type == NAME:
        # Any name might have been a hedge or a function, but hardly ever was.
        shown -= {NAME, "not", "any", "("}
        shown = shown - {"by", "at"} or possible
    if shown.issuperset(OPTIONS):
        return "an option, `:` or the end of the line"
    if "±" in shown:
        shown = shown - {"±", "+"} | {"+-"}
    words = [f"`{word}`" for word in sorted(shown - _DESCRIBED.keys() - _OPERATORS)]
    operators = shown & _OPERATORS
    words += ["an operator"] if len(operators) > 1 else [f"`{sign}`" for sign in operators]
    words = [_DESCRIBED[kind] for kind in (NAME, NUMBER) if kind in shown] + words
    words += [_DESCRIBED[END]] if END in shown else []
    return series(words, "or")


def _requirement_advice(before: list[Token], found: Token) -> str:
    has_when = any(token.key == "when" and token.type != NAME for token in before)
    if found.key in ("+", "±") and has_when:
        return "the tolerance goes before `when`"
    if found.key == "or":
        return "write one `require` line for each case"
    if found.key in ("and", ",") and not has_when:
        return "a `require` line makes one claim; a range is written `in 5..20`"
    if found.key in ("if", ","):
        return "conditions come after `when`, and are joined by `and`"
    if len(before) == 2:
        return "a claim is such as `>= 5`, `in 5..20`, `is CATEGORY` or `rises with INPUT`"
    return ""


def _advice(statement: Statement, before: list[Token], found: Token, possible: set[str]) -> str:
    kind, previous = statement.kind, before[-1]
    if previous.key in ("at", "by") and kind != "table" and found.type != NAME:
        return _quote_it([previous]).diagnostic.help
    if found.key == "allow":
        return _ALLOW
    if _is_allowing(before):
        return "`allow` comes last, with commas between its codes"
    keywords = [word for word in sorted(possible - _DESCRIBED.keys()) if word.isalpha()]
    if found.is_word and (near := did_you_mean(found.text, keywords)):
        return near
    if kind in ("if", "always") and found.key == "is" and len(before) > 3:
        joins = ["and", "or", "then"]
        lost = f"is `and`, `or` or `then` missing before {quoted(previous.text)}?"
        if previous.type == NAME:
            return did_you_mean(before[-2].text, joins) or lost
    if kind == "require" and (advice := _requirement_advice(before, found)):
        return advice
    if kind in ("input", "output"):
        if previous.key == ":" and found.type == END:
            return "terms defined on the lines below need no colon"
        if found.key == "inf":
            return "for a variable without limits, leave out the range"
        if "in" in (previous.key, before[-2:][0].key) or previous.key == "..":
            return _RANGE
        if len(before) == 2 and found.type == previous.type == NAME:
            words = takewhile(lambda token: token.type == NAME, statement.tokens[1:])
            return _quote_it(list(words)).diagnostic.help
        if "unit" in possible:
            return f"the options are {listed(('in', *OPTIONS, 'using'))}"
    if kind == "term" and found.type == previous.type == NUMBER:
        return "separate values with commas"
    if found.type == previous.type == NAME and found.is_word and kind != "term":
        return f"a name of several words goes in quotes; the form is `{_FORMS[kind]}`"
    return f"the form is `{_FORMS[kind]}`"
