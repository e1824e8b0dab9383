"""A model's text, and pairs of old and new words, in; out, the text with those changed."""


def with_changes(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text
