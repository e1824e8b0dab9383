"""A `.fuzz` source in, a model out. A broken statement is skipped, so all mistakes show at once."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from fuzzcompile.diagnostics import Diagnostic, FuzzError, Source, in_order
from fuzzcompile.formats.common.text import Mistake
from fuzzcompile.formats.dsl.parser import parse
from fuzzcompile.formats.dsl.records import (
    Allowing,
    BlockEnd,
    BlockStart,
    Declaration,
    Row,
    TableStart,
    Title,
    Using,
)
from fuzzcompile.formats.dsl.settings import CHOICES, Settings, add_settings, operators_of
from fuzzcompile.formats.dsl.statements import Statement, lines_of, statements
from fuzzcompile.formats.dsl.syntax_errors import meant_kind
from fuzzcompile.formats.dsl.tables import TableDraft
from fuzzcompile.formats.dsl.variables import VariableDraft
from fuzzcompile.formats.dsl.vocabulary import BLOCK_SETTINGS, OUTPUT_SETTINGS, RULE_SETTINGS
from fuzzcompile.limits import MAX_EXPLAINED
from fuzzcompile.model import (
    Allowance,
    Block,
    Expectation,
    Input,
    Model,
    Output,
    Requirement,
    Rule,
    Span,
    Term,
)
from fuzzcompile.model.operators import CLASS_DEFUZZIFIERS, SET_DEFUZZIFIERS
from fuzzcompile.model.validate import validate


def read_model(source: Source) -> tuple[Model, list[Diagnostic]]:
    reader = _Reader()
    for statement in statements(lines_of(source)):
        reader.read(statement)
        if len(reader.mistakes) > MAX_EXPLAINED:
            raise FuzzError(reader.mistakes, source)
    stem = "model" if source.name.startswith("<") else PurePath(source.name).stem
    model = reader.finished(stem)
    if reader.mistakes:
        raise FuzzError(in_order(reader.mistakes + validate(model, reader.unsure)), source)
    return model, _idle_settings(reader.shared, model)


@dataclass(slots=True)
class _BlockDraft:
    span: Span
    name: str = ""
    comment: str = ""
    allowed: tuple[Allowance, ...] = ()
    settings: Settings = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)


class _Reader:
    def __init__(self) -> None:
        self.mistakes: list[Diagnostic] = []
        self.unsure: set[str] = set()  # names in declarations that had to be skipped
        self.title: Model | None = None
        self.shared: Settings = {}
        self.variables: list[VariableDraft] = []
        self.blocks: list[_BlockDraft] = []
        self.expectations: list[Expectation] = []
        self.requirements: list[Requirement] = []
        # What the next statement may add to.
        self.terms: list[Term] | None = None
        self.table: TableDraft | None = None
        self.block: _BlockDraft | None = None
        self.awaits_end = False
        self.skips_rows = False

    def read(self, statement: Statement) -> None:
        try:
            parsed = parse(statement)
        except Mistake as mistake:
            self.mistakes.append(mistake.diagnostic)
            self._skip(statement)
            return
        parsed, allowed = parsed if isinstance(parsed, Allowing) else (parsed, ())
        if not isinstance(parsed, (Term, Using)):
            self.terms = None
        if not isinstance(parsed, Row):
            self._end_table()
        try:
            self._add(parsed, statement.tokens[0].span, statement.comment, allowed)
        except Mistake as mistake:
            self.mistakes.append(mistake.diagnostic)

    def finished(self, stem: str) -> Model:
        self._end_table()
        self._require_end()
        variables = [draft.finished(self.shared) for draft in self.variables]
        blocks = (
            Block(
                tuple(block.rules),
                operators_of(self.shared | block.settings),
                block.name,
                block.settings["activation"][0] if "activation" in block.settings else None,
                span=block.span,
                comment=block.comment,
                allowed=block.allowed,
            )
            for block in self.blocks
        )
        return replace(
            self.title or Model(stem, (), (), ()),
            inputs=tuple(variable for variable in variables if isinstance(variable, Input)),
            outputs=tuple(variable for variable in variables if isinstance(variable, Output)),
            blocks=tuple(blocks),
            expectations=tuple(self.expectations),
            requirements=tuple(self.requirements),
        )

    def _add(
        self, parsed: object, span: Span, comment: str, allowed: tuple[Allowance, ...]
    ) -> None:
        match parsed:
            case Rule():
                self._add_rules([parsed], span, comment, allowed)
            case Term():
                self._add_term(replace(parsed, comment=comment, allowed=allowed))
            case Declaration():
                draft = VariableDraft(parsed, comment, allowed, self.mistakes, self.unsure)
                self.variables.append(draft)
                self.terms = draft.terms
            case Expectation():
                self.expectations.append(replace(parsed, comment=comment))
            case Requirement():
                self.requirements.append(replace(parsed, comment=comment, allowed=allowed))
            case TableStart():
                self.table = TableDraft(parsed, span, comment, allowed)
            case Row():
                self._add_row(parsed, span, comment)
            case BlockStart(name, pairs):
                block = self._open_block(_BlockDraft(span, name, comment, allowed))
                self.mistakes += add_settings(block.settings, pairs, BLOCK_SETTINGS)
            case BlockEnd():
                if not self.awaits_end:
                    help = "only `rules` needs an `end`; a table ends with its last row"
                    raise Mistake("this `end` has nothing to close", span, help)
                self.block, self.awaits_end = None, False
            case Using():
                self._add_shared(parsed)
            case Title(name):
                if self.title:
                    raise Mistake("the model already has a name", span, "a file holds one model")
                self.title = Model(name, (), (), (), span=span, comment=comment, allowed=allowed)

    def _skip(self, statement: Statement) -> None:
        """Go on as if a broken statement had been whole, so that it causes no further mistakes."""
        kind = meant_kind(statement)
        if kind in ("input", "output", "term", ""):
            self.unsure.update(token.name for token in statement.tokens)
        if kind in ("input", "output") or (kind == "" and self.terms is None):
            self.terms = []
        if self.table and kind in ("row", ""):
            self.table.line_count += 1
        elif kind in ("table", ""):
            self._end_table()
            self.skips_rows = True
        if kind == "rules" and not self.awaits_end:
            self._open_block(_BlockDraft(statement.tokens[0].span))
        elif kind == "end":
            self.block, self.awaits_end = None, False

    def _add_term(self, term: Term) -> None:
        if self.terms is None:
            self.terms = []
            self.unsure.add(term.name)
            help = "terms come right below their `input` or `output` line"
            raise Mistake("this term belongs to no variable", term.span, help)
        self.terms.append(term)

    def _add_rules(
        self, rules: list[Rule], span: Span, comment: str, allowed: tuple[Allowance, ...]
    ) -> None:
        if not self.block:
            self.block = _BlockDraft(span)
            self.blocks.append(self.block)
        if comment:
            rules[0] = replace(rules[0], comment=comment)
        self.block.rules += [replace(rule, allowed=allowed) for rule in rules] if allowed else rules

    def _add_row(self, row: Row, span: Span, comment: str) -> None:
        if table := self.table:
            table.comment = "\n".join(filter(None, (table.comment, comment)))
            if rules := table.rules_of(row):
                self._add_rules(rules, table.span, table.comment, table.allowed)
                table.comment = ""
        elif not self.skips_rows:
            self.skips_rows = True
            help = "a table starts with `table OUTPUT by ROWS, COLUMNS`"
            raise Mistake("this row belongs to no table", span, help)

    def _end_table(self) -> None:
        if self.table and self.table.lacks_rows:
            help = "below it come a line of columns, `| a | b`, and then rows, `c | x | y`"
            self.mistakes.append(Diagnostic("this table has no rows", self.table.span, help))
        self.table, self.skips_rows = None, False

    def _open_block(self, block: _BlockDraft) -> _BlockDraft:
        self._require_end()
        self.blocks.append(block)
        self.block, self.awaits_end = block, True
        return block

    def _require_end(self) -> None:
        if self.block and self.awaits_end:
            message = "this `rules` block is never closed"
            self.mistakes.append(Diagnostic(message, self.block.span, "add `end` after its rules"))

    def _add_shared(self, using: Using) -> None:
        """Below what it governs, a setting could be taken to hold for a part of the model only."""
        has_outputs = any(not draft.declaration.is_input for draft in self.variables)
        allowed = set(CHOICES) - {"activation"}
        if self.blocks:
            allowed -= set(RULE_SETTINGS)
        if has_outputs:
            allowed -= set(OUTPUT_SETTINGS)
        self.mistakes += add_settings(self.shared, using.settings, sorted(allowed))


def _idle_settings(shared: Settings, model: Model) -> list[Diagnostic]:
    """Warnings for the model's output settings that fit none of its outputs."""
    has_classes = {bool(output.categories) for output in model.outputs}
    has_sets = any(output.defuzzifier in SET_DEFUZZIFIERS for output in model.outputs)
    idle = []
    if "aggregation" in shared and not has_sets:
        idle.append(("aggregation", "to join the rules of each term, set it on the `output` line"))
    if "sampling" in shared and not has_sets:
        idle.append(("sampling", "only an output that is made of sets is sampled"))
    if (
        "defuzzifier" in shared
        and (shared["defuzzifier"][0] in CLASS_DEFUZZIFIERS) not in has_classes
    ):
        idle.append(("defuzzifier", "classes and numbers have different defuzzifiers"))
    return [
        Diagnostic(f"this {setting} fits no output", shared[setting][1], help, "warning")
        for setting, help in idle
    ]
