"""Models in, documents for people out."""

LISTING_FORMATS = ("text", "markdown", "latex")
