"""Two models in; out, how they differ: in words, and in what they answer."""

PROOF_SECONDS = 1.0
"""About how long a comparison works on proving its largest change, unless asked for more."""
