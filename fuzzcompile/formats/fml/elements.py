"""An XML element -> its attributes, text and children, with whatever is out of place logged."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from fuzzcompile.diagnostics import (
    did_you_mean,
    quoted,
    suggestion,
)
from fuzzcompile.formats.common.text import Log, Mistake, Text
from fuzzcompile.limits import MAX_EXPLAINED
from fuzzcompile.model import Span

T = TypeVar("T")

_WITHOUT_MEANING = ("networkaddress", "ip")  # where a distributed system keeps this part
_LACKING = {
    "anya": "AnYa data clouds",
    "type2": "type-2 fuzzy sets",
    "custom": "custom shapes and methods, whose code is not in the file,",
}


@dataclass(slots=True)
class Element:
    """Tags and attributes are looked up in any letter case, and without their prefix."""

    tag: Text
    attributes: dict[str, tuple[Text, Text]]  # each one's name and value
    children: list["Element"] = field(default_factory=list)
    content: Text | None = None

    @property
    def kind(self) -> str:
        return self.tag.text.rpartition(":")[2].lower()

    @property
    def span(self) -> Span:
        return self.tag.span

    def get(self, name: str) -> Text | None:
        found = self.attributes.get(name.lower())
        return found[1] if found and found[1].text else None

    def require(self, name: str) -> Text:
        if value := self.get(name):
            return value
        raise Mistake(f"{quoted(self.tag.text)} needs a value for `{name}`", self.span)

    def value(self, log: Log, attributes: Collection[str] = ()) -> Text:
        """The text of an element that holds nothing else."""
        self._check_attributes(attributes, log)
        if self.children:
            raise self.children[0].tag.unexpected("text")
        if not self.content:
            raise Mistake(f"{quoted(self.tag.text)} is empty", self.span)
        return self.content

    def choice(self, name: str, known: Mapping[str, T], default: T, log: Log) -> T:
        """What an attribute names. The default also stands in for a faulty one."""
        if word := self.get(name):
            with log:
                refuse_lacking(word)
                return word.choice(f"`{name}`", known)
        return default

    def number(self, name: str, default: float, log: Log) -> float:
        if word := self.get(name):
            with log:
                return word.number()
        return default

    def open(self, attributes: Collection[str], tags: Collection[str], log: Log) -> list["Element"]:
        """The children with these tags. Whatever else the element holds is reported."""
        self._check_attributes(attributes, log)
        if self.content:
            log.error(f"{quoted(self.tag.text)} cannot hold text", self.content.span)
        kinds = {tag.lower() for tag in tags}
        for child in self.children:
            if child.kind not in kinds:
                with log:
                    refuse_lacking(child.tag)
                    help = suggestion(child.kind, tags) if len(log) < MAX_EXPLAINED else ""
                    message = f"{quoted(self.tag.text)} cannot hold {quoted(child.tag.text)}"
                    raise Mistake(message, child.span, help)
        return [child for child in self.children if child.kind in kinds]

    def one(self, children: list["Element"], what: str) -> "Element":
        if len(children) != 1:
            message = f"{quoted(self.tag.text)} needs one {what}, but has {len(children)}"
            raise Mistake(message, children[1].span if children else self.span)
        return children[0]

    def parts(self, attributes: Collection[str], tags: list[str], log: Log) -> list["Element"]:
        """The one child for each tag."""
        children = self.open(attributes, tags, log)
        if len(children) < min(len(tags), len(self.children)):
            raise repeated(log)
        return [self.one([c for c in children if c.kind == t.lower()], f"`{t}`") for t in tags]

    def _check_attributes(self, known: Collection[str], log: Log) -> None:
        allowed = {*map(str.lower, known), *_WITHOUT_MEANING}
        for key, (name, _) in self.attributes.items():
            if key in allowed:
                continue
            message = f"{quoted(self.tag.text)} has no attribute {quoted(name.text)}"
            if len(log) < MAX_EXPLAINED and (help := did_you_mean(key, known)):
                log.error(message, name.span, help)
            else:
                log.warn(f"{message}, so it is ignored", name.span)


def repeated(log: Log) -> Mistake:
    """The last mistake again, which ends a reading without a second message."""
    return Mistake(log[-1].message, log[-1].span, log[-1].help)


def refuse_lacking(word: Text) -> None:
    for mark, feature in _LACKING.items():
        if mark in word.text.lower():
            raise Mistake(f"{feature} are not supported: {quoted(word.text)}", word.span)
