"""A model in; out, its plots as SVG, a page that holds them all, and its display in a notebook."""

SECONDS = 3.0
SIMILARITY = 0.5
