"""A statement's tokens in; out, its rule if it has the form that large models are made of.

    if a is b and c is d ... then y is z [with 0.5]

This is only a short cut: the grammar reads such a line alike, and reads everything else.
"""

from fuzzcompile.formats.dsl.actions import conclusion, proposition, weighted_rule
from fuzzcompile.formats.dsl.records import Phrase
from fuzzcompile.formats.dsl.tokens import NAME, NUMBER, Token
from fuzzcompile.model import And, Rule


def plain_rule(tokens: list[Token]) -> Rule | None:
    weight = None
    if len(tokens) > 2 and tokens[-2].key == "with" and tokens[-1].type == NUMBER:
        tokens, weight = tokens[:-2], tokens[-1]
    count, rest = divmod(len(tokens), 4)
    keywords = ["if", "is", *["and", "is"] * (count - 2), "then", "is"]
    if rest or [token.key for token in tokens[::2]] != keywords:
        return None
    if {token.type for token in tokens[1::2]} != {NAME}:
        return None
    phrases = [Phrase(term, (), {}) for term in tokens[3::4]]
    tests = tuple(map(proposition, tokens[1:-4:4], phrases))
    outcome = conclusion(tokens[-3], phrases[-1])
    return weighted_rule(And(tests) if tests[1:] else tests[0], [outcome], weight, tokens[0].span)
