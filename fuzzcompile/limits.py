"""The sizes past which a model is refused. Each is well above real use."""

from typing import NamedTuple


class Limit(NamedTuple):
    most: int
    what: str

    def passed(self) -> str:
        return f"the model has more than the limit of {self.most:,} {self.what}"


MAX_FILE_BYTES = 32 * 2**20
MAX_RULES = 250_000
MAX_SAMPLES = 100_000

MAX_DEPTH = 100
"""Levels of nesting in a condition or formula. Within it, any stage may recurse."""

# Of a model, however it was made.
RULES = Limit(MAX_RULES, "rules")
BLOCKS = Limit(50_000, "blocks of rules")
CLAUSES = Limit(2_500_000, "conditions and conclusions")
VARIABLES = Limit(20_000, "variables")
TERMS = Limit(300_000, "terms and categories")
POINTS = Limit(100_000, "points in one shape")
CLAIMS = Limit(250_000, "`expect` and `require` lines")
NAME_LENGTH = Limit(10_000, "characters in one name or number")

# Of its text. These bound the time and memory of a reader, whatever the text holds.
CHARACTERS = Limit(MAX_FILE_BYTES, "characters")
LINES = Limit(2_000_000, "lines")
WORDS = Limit(12_000_000, "words and symbols")
STATEMENT_WORDS = Limit(1_000_000, "words and symbols in one statement")
BRACKETS = Limit(20_000, "nested brackets")
ELEMENTS = Limit(2_000_000, "XML elements")
SECTION_WORDS = Limit(200_000, "words and symbols in one section, besides terms and rules")

# Of what is made from it.
INTEGRATED_SETS = Limit(5_000, "sets in one output")  # they are compared with each other
EMITTED_CHARACTERS = Limit(256_000_000, "characters in the code that is written for it")
EMITTED_NUMBERS = Limit(20_000_000, "numbers in the tables that are written for it")

MAX_MISTAKES = 1_000
"""Past this many, the reader of another tool's format gives up."""

MAX_FOREIGN_ELEMENTS = 10_000
"""Past this many elements that FML has no place for, the rest of the XML is not parsed."""

MAX_REPORTED = 50
"""Diagnostics shown at once; the rest are counted."""

MAX_EXPLAINED = 200
"""Past this many mistakes the text is hardly a model, and no time is spent on advice."""

LARGEST_NUMBER, NARROWEST_WIDTH = 1e30, 1e-30
"""For ranges and shapes. Within these, squares and moments neither overflow nor vanish."""

PROOF_SECONDS = 10.0
"""The processor time that `check` gives to coverage, and to each `require` line, unless told."""
