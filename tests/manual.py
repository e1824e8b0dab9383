"""The manual's pages as data: their fenced blocks, headings, links and inline code."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from locations import ROOT
from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt().enable("table")
BLOCKS_ONLY = MarkdownIt().disable("inline")  # much quicker, and every test run collects with it

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "examples/README.md",
    ROOT / "benchmarks/README.md",
]


@dataclass(frozen=True)
class Block:
    page: Path
    section: str  # the anchor of the `##` heading above it
    line: int
    language: str
    tag: str  # what follows the language on the fence
    text: str

    @property
    def place(self):
        return f"{name_of(self.page)}:{self.line}"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def text_of(page):
    return page.read_text(encoding="utf-8")


@cache
def _tokens(page):
    return BLOCKS_ONLY.parse(text_of(page))


def _anchor(title):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def _headings(page):
    tokens = _tokens(page)
    return [
        (token.tag, token.map[0], _anchor(tokens[place + 1].content))
        for place, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


def anchors(page):
    plain = [anchor for _, _, anchor in _headings(page)]
    repeats = [plain[:place].count(anchor) for place, anchor in enumerate(plain)]
    return {f"{a}-{n}" if n else a for a, n in zip(plain, repeats, strict=True)}


def _section_starts(page):
    return [(0, "")] + [(line, anchor) for tag, line, anchor in _headings(page) if tag == "h2"]


def section_text(page, section):
    starts, lines = _section_starts(page), text_of(page).splitlines()
    start = next(line for line, anchor in starts if anchor == section)
    end = next((line for line, _ in starts if line > start), len(lines))
    return "\n".join(lines[start:end])


def blocks(page):
    """An indented block has no language."""
    starts = _section_starts(page)
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            line = token.map[0]
            _, section = max(start for start in starts if start[0] <= line)
            language, _, tag = token.info.partition(" ")
            yield Block(page, section, line + 1, language, tag, token.content)


@cache
def _inline(text):
    return [child for token in MARKDOWN.parse(text) for child in token.children or ()]


def inline_code(text):
    return [token.content for token in _inline(text) if token.type == "code_inline"]


def links(page, text=None):
    """The file and anchor of each link or image within the project."""
    for token in _inline(text or text_of(page)):
        address = token.attrGet("href") or token.attrGet("src")
        if address and "://" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor
