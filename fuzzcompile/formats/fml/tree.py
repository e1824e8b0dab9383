"""XML text -> a tree of elements that know their place. No entity is expanded or fetched."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from fuzzcompile.diagnostics import (
    Diagnostic,
    FuzzError,
    Source,
    quoted,
)
from fuzzcompile.formats.common.text import Mistake, Text
from fuzzcompile.formats.fml.elements import Element, refuse_lacking
from fuzzcompile.formats.fml.vocabulary import TAG_ENDINGS
from fuzzcompile.limits import MAX_DEPTH, MAX_FOREIGN_ELEMENTS, NAME_LENGTH

_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


class _Builder(ContentHandler):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.parser = DefusedExpatParser(forbid_dtd=True)
        self.parser.setContentHandler(self)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.lines)]
        # XML allows nothing before its declaration, but people leave blank lines there.
        self.body = source.text.lstrip()
        self.origin = self._text("", len(source.text) - len(self.body))
        self.open = [Element(self.origin, {})]
        self.pieces: list[Text] = []
        self.foreign: list[Text] = []  # tags that FML has no place for

    def here(self, text: str = "") -> Text:
        line, column = self.parser.getLineNumber() or 1, self.parser.getColumnNumber() or 0
        return Text(
            text, line + self.origin.line - 1, column + (self.origin.column if line == 1 else 1)
        )

    def _text(self, text: str, offset: int) -> Text:
        line = bisect_right(self.line_starts, offset)
        return Text(text, line, offset - self.line_starts[line - 1] + 1)

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self._keep_content()
        start = self.here()
        offset = self.line_starts[start.line - 1] + start.column
        tag = self._text(name, offset)
        if len(self.open) > MAX_DEPTH:
            raise Mistake(f"this element is nested more than {MAX_DEPTH} levels deep", tag.span)
        element = Element(tag, {})
        if not element.kind.endswith(TAG_ENDINGS[: len(self.open)][-1]):
            self._note_foreign(tag)
        for key, value in self._attributes(attrs, offset + len(name)):
            if key.text.lower() in element.attributes:
                raise Mistake(f"the attribute {quoted(key.text)} is given twice", key.span)
            element.attributes[key.text.lower()] = key, value
        self.open[-1].children.append(element)
        self.open.append(element)

    def _note_foreign(self, tag: Text) -> None:
        self.foreign.append(tag)
        if len(self.foreign) > MAX_FOREIGN_ELEMENTS:
            refuse_lacking(first := self.foreign[0])
            others = f"{MAX_FOREIGN_ELEMENTS:,} more elements"
            message = f"FML has no place for this {quoted(first.text)}, nor for {others}"
            raise Mistake(message, first.span)

    def _attributes(self, attrs: AttributesImpl, offset: int) -> Iterator[tuple[Text, Text]]:
        """The parser gives their values, but not their places."""
        for name, value in attrs.items():
            found = _ATTRIBUTE.match(self.source.text, offset)
            assert found, "the parser has accepted this tag"
            offset = found.end()
            if not name.lower().startswith(("xmlns", "xsi:", "xml:")):
                text = _collapsed(self._text(value, found.start(2) + 1))
                yield self._text(name, found.start(1)), text

    def characters(self, content: str) -> None:
        if self.pieces or content.strip():
            self.pieces.append(self.here(content))
        if len(self.pieces) > NAME_LENGTH.most:
            raise Mistake(NAME_LENGTH.passed(), self.pieces[0].span)

    def endElement(self, name: str) -> None:
        self._keep_content()
        self.open.pop()

    def _keep_content(self) -> None:
        if self.pieces:
            whole = self.pieces[0]._replace(text="".join(piece.text for piece in self.pieces))
            self.open[-1].content = _collapsed(whole)
            self.pieces = []


def _collapsed(piece: Text) -> Text:
    return piece.part(0)._replace(text=" ".join(piece.text.split()))


def read_tree(source: Source) -> Element:
    builder = _Builder(source)
    try:
        builder.parser.feed(builder.body)
        builder.parser.close()
    except Mistake as mistake:
        fault = mistake.diagnostic
    except DefusedXmlException:
        fault = Diagnostic(
            "a `DOCTYPE` is refused: entities are never expanded, nor other files read",
            builder.here().span,
            "remove it, and write out the text of any entity",
        )
    except SAXParseException as error:
        inner = builder.open[-1].tag
        fault = Diagnostic(
            f"this is not well-formed XML: {error.getMessage()}",
            builder.here().span,
            related=((inner.span, "this element is still open"),) if inner.text else (),
        )
    except UnicodeEncodeError:
        fault = Diagnostic("this is not well-formed XML: it has half of a surrogate pair")
    else:
        return builder.open[0].children[0]
    raise FuzzError([fault], source)
