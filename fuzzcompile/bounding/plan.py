"""A model and an output in; out, the rules and cells that bound it, gathered once for all boxes."""

from typing import NamedTuple

from fuzzcompile.bounding.sets import Cells
from fuzzcompile.bounding.strengths import Strengths
from fuzzcompile.model import Conclusion, Formula, Model, Output
from fuzzcompile.model.accuracy import promised_share
from fuzzcompile.model.dependencies import evaluation_order, needed_by, reads
from fuzzcompile.model.formulas import names
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.operators import SET_DEFUZZIFIERS


class _Concluding(NamedTuple):
    """The rules of a block that concern an output, and which of them draw each conclusion."""

    strengths: Strengths
    implication: str
    places: dict[Conclusion, list[int]]


class Plan:
    """The output in question is the last of `outputs`, and those that it reads come before."""

    def __init__(self, model: Model, output: str) -> None:
        self.variables, self.sources = model.variables, reads(model)
        needed = needed_by(model, output)
        self.outputs = [each for each in evaluation_order(model) if each.name in needed]
        self.inputs = {each.name: each for each in model.inputs if each.name in needed}
        self.accuracy = {each.name: promised_share(model, each) for each in self.outputs}
        self.blocks: dict[str, list[_Concluding]] = {each.name: [] for each in self.outputs}
        self.crisp: dict[str, set[str]] = {each.name: set() for each in self.outputs}
        for each in self.outputs:
            self._gather(model, each)
        self._cells: dict[tuple[str, int], Cells] = {}

    def _gather(self, model: Model, output: Output) -> None:
        formulas = {t.name: d for t in output.terms if isinstance(d := t.definition, Formula)}
        crisp = self.crisp[output.name]
        for block in model.blocks:
            rules = [
                rule
                for rule in block.rules
                if block.activation or any(c.variable == output.name for c in rule.conclusions)
            ]
            places: dict[Conclusion, list[int]] = {}
            for place, rule in enumerate(rules):
                for conclusion in (c for c in rule.conclusions if c.variable == output.name):
                    places.setdefault(conclusion, []).append(place)
            if not places:
                continue
            concluding = _Concluding(Strengths(block, rules), block.operators.implication, places)
            self.blocks[output.name].append(concluding)
            tests = (test for rule in rules for test in propositions(rule.condition))
            crisp.update(t.variable for t in tests if t.term is not None and not t.by_activation)
            for term in formulas.keys() & {conclusion.term for conclusion in places}:
                crisp.update(name.name for name in names(formulas[term].expression))

    def cells(self, output: Output, count: int) -> Cells:
        if (key := (output.name, count)) not in self._cells:
            self._cells[key] = Cells(output, count)
        return self._cells[key]

    def breadth(self, cells: int) -> int:
        """About the most items that an array has for one box. Few of many rules fire in it."""
        rules = (each.strengths.count for blocks in self.blocks.values() for each in blocks)
        firing = (min(count, max(count // 30, 64)) for count in rules)
        sets = (o for o in self.outputs if o.defuzzifier in SET_DEFUZZIFIERS)
        return max([1, *firing, *(len(self.cells(output, cells).widths) for output in sets)])
