"""The sizes past which a model is refused. Each is well above real use."""

MAX_FILE_BYTES = 32 * 2**20
MAX_RULES = 250_000
MAX_SAMPLES = 100_000

MAX_DEPTH = 100
"""Levels of nesting in a condition or formula. Within it, any stage may recurse."""

MAX_REPORTED = 50
"""Diagnostics shown at once; the rest are counted."""

MAX_EXPLAINED = 200
"""Past this many mistakes the text is hardly a model, and no time is spent on advice."""

LARGEST_NUMBER, NARROWEST_WIDTH = 1e30, 1e-30
"""For ranges and shapes. Within these, squares and moments neither overflow nor vanish."""

PROOF_SECONDS = 10.0
"""The processor time that `check` gives to coverage, and to each `require` line, unless told."""
