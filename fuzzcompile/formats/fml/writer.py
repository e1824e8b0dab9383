"""A Model -> IEEE 1855 FML with the same results, or an error that names what it cannot hold."""

import re
from collections import Counter
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fuzzcompile.diagnostics import quoted
from fuzzcompile.formats.fml.vocabulary import (
    MISCOMPUTED,
    MODIFIERS,
    NAMESPACE,
    S_NORMS,
    T_NORMS,
)
from fuzzcompile.formats.fml.write_variables import (
    family,
    input_element,
    output_element,
    set_element,
)
from fuzzcompile.formats.rewriting import (
    Report,
    number,
    renamed,
    respelled,
    split_rule,
    without_not,
)
from fuzzcompile.formats.rewriting.names import spelling
from fuzzcompile.model import (
    And,
    Block,
    Conclusion,
    Condition,
    Hedge,
    Is,
    Model,
    Operators,
    Or,
    Output,
    Rule,
    Shape,
    Term,
)
from fuzzcompile.model.dependencies import evaluation_order
from fuzzcompile.model.nodes import propositions
from fuzzcompile.model.terms import has_only_singletons

_LETTERS = "A-Za-z_À-ÖØ-öø-˿Ͱ-ͽͿ-\u1fff\u3001-\ud7ff"  # those that XML allows in a name
_POWERS: dict[Hedge, Hedge] = {2.0: "very", 0.5: "somewhat"}
_SHOWN = 6


def write(model: Model) -> str:
    report = Report("FML")
    report.drop_extras(model, units=False)
    for variable in model.variables.values():
        if variable.categories:
            report.refuse(f"the categories of {quoted(variable.name)}", variable.span)
    if not model.rules:
        report.refuse("a model without rules")
    if not model.rules or any(variable.categories for variable in model.variables.values()):
        report.finish()
    if any(variable.range for variable in model.inputs):
        report.warn("FML gives no meaning to an input outside its range: JFML rejects it")
    root = _Document(_with_identifiers(_with_terms(model), report), report).root()
    report.finish()
    indent(root, "    ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _with_terms(model: Model) -> Model:
    """The schema wants a term in every variable, even one that only formulas read."""
    filler = (Term("anything", Shape("points", (0.0, 1.0))),)
    return replace(model, inputs=tuple(replace(v, terms=v.terms or filler) for v in model.inputs))


def _xml_name(name: str) -> str:
    word = re.sub(f"[^{_LETTERS}0-9.-]+", "_", name)
    return word if re.match(f"[{_LETTERS}]", word) else f"_{word}"


def _with_identifiers(model: Model, report: Report) -> Model:
    """The schema makes each name an XML identifier, and unique in the whole file."""
    everything = model.variables
    uses = Counter([*everything, *(t.name for v in everything.values() for t in v.terms)])
    wanted = {(name, ""): name for name in everything} | {
        (name, term.name): f"{name}_{term.name}" if uses[term.name] > 1 else term.name
        for name, variable in everything.items()
        for term in variable.terms
    }
    # Numbering the keys keeps apart two that want one name.
    keys = {str(place): key for place, key in enumerate(wanted)}
    spelled = respelled(keys, lambda place: _xml_name(wanted[keys[place]]))
    new = {keys[place]: name for place, name in spelled.items()}
    changes = [
        f"{quoted(term or name)} as {quoted(spelt)}"
        for (name, term), spelt in new.items()
        if spelt != (term or name)
    ]
    if changes:
        rest = f", and {len(changes) - _SHOWN} more" if changes[_SHOWN:] else ""
        shown = ", ".join(changes[:_SHOWN])
        report.warn(f"FML needs unique XML names, so some are respelled: {shown}{rest}")
    terms = {name: {t.name: new[name, t.name] for t in v.terms} for name, v in everything.items()}
    return renamed(model, {name: new[name, ""] for name in everything}, terms)


class _Document:
    def __init__(self, model: Model, report: Report) -> None:
        self.model, self.report, self.variables = model, report, model.variables
        self.families = {output.name: family(output) for output in model.outputs}
        self.elements = {v.name: input_element(v, report) for v in model.inputs}
        self.elements |= {v.name: output_element(v, model, report) for v in model.outputs}
        self.taken = {*self.variables, *(t.name for v in self.variables.values() for t in v.terms)}
        self.complements: dict[tuple[str, str], str] = {}
        self.rule_count = 0

    def root(self) -> Element:
        root = Element("fuzzySystem", xmlns=NAMESPACE, name=self._fresh(self.model.name))
        SubElement(root, "knowledgeBase").extend(self.elements.values())
        for (_, kind, operators), (name, rules) in self._bases():
            base = SubElement(root, f"{kind}RuleBase", name=self._fresh(name or "rules"))
            base.set("activationMethod", spelling(operators.implication, T_NORMS))
            base.set("andMethod", spelling(operators.conjunction, T_NORMS))
            base.set("orMethod", spelling(operators.disjunction, S_NORMS) or "MAX")
            base.extend(self._rule(rule, kind == "tsk", operators) for rule in rules)
        return root

    def _fresh(self, name: str) -> str:
        stem = result = _xml_name(name)
        suffix = 1
        while result in self.taken:
            suffix += 1
            result = f"{stem}_{suffix}"
        self.taken.add(result)
        return result

    def _bases(self) -> list[tuple[tuple[int, str, Operators], tuple[str, list[Rule]]]]:
        """Rules by their kind and operators. JFML runs them in order, so readers come last."""
        tested = {p.variable for rule in self.model.rules for p in propositions(rule.condition)}
        chained = bool(tested & self.families.keys())
        stages = {o.name: n * chained for n, o in enumerate(evaluation_order(self.model))}
        bases: dict[tuple[int, str, Operators], tuple[str, list[Rule]]] = {}
        for block in self.model.blocks:
            if block.activation:
                self.report.refuse(f"the activation `{block.activation.method}`", block.span)
            for rule in (flat for whole in block.rules for flat in self._flattened(whole, block)):
                groups: dict[tuple[int, str, Operators], list[Conclusion]] = {}
                for c in rule.conclusions:
                    key = (stages[c.variable], self.families[c.variable], block.operators)
                    groups.setdefault(key, []).append(c)
                for key, conclusions in groups.items():
                    rules = bases.setdefault(key, (block.name, []))[1]
                    rules.append(replace(rule, conclusions=tuple(conclusions)))
        return sorted(bases.items(), key=lambda base: base[0][0])

    def _flattened(self, rule: Rule, block: Block) -> list[Rule]:
        """A rule as rules that each have one connector."""
        condition = rule.condition or Is(self.model.inputs[0].name, None)
        plain = without_not(condition, block.operators)
        if isinstance(plain, And | Or):
            plain = type(plain)(tuple(_operands(plain, type(plain))))
        if isinstance(plain, Is) or (
            isinstance(plain, And | Or) and all(isinstance(p, Is) for p in plain.operands)
        ):
            return [replace(rule, condition=plain)]
        if not (rules := split_rule(rule, block, self.model)):
            help = "it can be split into plain rules only if `or` and the aggregation are `max`"
            self.report.refuse("a rule that nests `and`, `or` or `not`", rule.span, help)
        return rules or []

    def _rule(self, rule: Rule, is_tsk: bool, operators: Operators) -> Element:
        def tag(word: str) -> str:
            return f"tsk{word.title()}" if is_tsk else word

        connector = "or" if isinstance(rule.condition, Or) else "and"
        if connector == "or" and operators.disjunction not in S_NORMS.values():
            self.report.refuse(f"`{operators.disjunction}` as its `or`", rule.span)
        if rule.weight > 1:
            self.report.refuse("a weight above 1", rule.span)
        self.rule_count += 1
        name = self._fresh(f"rule{self.rule_count}")
        element = Element(tag("rule"), name=name, connector=connector, weight=number(rule.weight))
        # Repeated here, since a validating reader fills in MIN and MAX on a rule that has none.
        if connector == "or":
            element.set("orMethod", spelling(operators.disjunction, S_NORMS))
        else:
            element.set("andMethod", spelling(operators.conjunction, T_NORMS))
        SubElement(element, "antecedent").extend(map(self._test, propositions(rule.condition)))
        then, otherwise = Element(tag("then")), Element(tag("else"))
        for conclusion in rule.conclusions:
            branch = otherwise if conclusion.degree_hedges == ("not",) else then
            branch.append(_clause(tag("clause"), conclusion.variable, self._concluded(conclusion)))
        if not len(then) or any(c.degree_hedges not in ((), ("not",)) for c in rule.conclusions):
            self.report.refuse("a hedge on a rule's strength", rule.span)
        SubElement(element, tag("consequent")).extend(filter(len, (then, otherwise)))
        return element

    def _test(self, test: Is) -> Element:
        variable, hedges = self.variables[test.variable], test.hedges
        if test.by_activation or self.families.get(test.variable, "mamdani") != "mamdani":
            how = "by activation" if test.by_activation else "that is a weighted average"
            self.report.refuse(f"a condition on an output {how}", test.span)
        if test.term is None:
            if hedges:
                self.report.refuse("a hedge on `any`", test.span)
            return _clause("clause", test.variable, variable.terms[0].name, "any")
        term = test.term
        if hedges[1:] and hedges[-1] == "not":
            term, hedges = self._complement(test.variable, term), hedges[:-1]
        modifier = spelling(tuple(_POWERS.get(h, h) for h in hedges), MODIFIERS) if hedges else ""
        if hedges and not modifier:
            self.report.refuse(f"the hedge {_words(test.hedges)}", test.span)
        if modifier in MISCOMPUTED:
            self.report.warn(f"JFML miscomputes `{modifier}`, so its results will differ")
        return _clause("clause", test.variable, term, modifier)

    def _concluded(self, conclusion: Conclusion) -> str:
        """JFML ignores a modifier in a consequent, so `not` becomes a term of its own."""
        if conclusion.hedges == ("not",):
            return self._complement(conclusion.variable, conclusion.term)
        if conclusion.hedges:
            construct = f"the hedge {_words(conclusion.hedges)} in a conclusion"
            self.report.refuse(construct, conclusion.span)
        return conclusion.term

    def _complement(self, name: str, label: str) -> str:
        if (name, label) not in self.complements:
            variable = self.variables[name]
            if isinstance(variable, Output) and has_only_singletons(variable):
                self.report.refuse(f"the complement of a singleton of {quoted(name)}")
            term = next(term for term in variable.terms if term.name == label)
            self.complements[name, label] = new = self._fresh(f"not_{label}")
            element = set_element(term, variable, self.report)
            element.attrib |= {"name": new, "complement": "true"}
            self.elements[name].append(element)
        return self.complements[name, label]


def _operands(condition: Condition, kind: type[And | Or]) -> list[Condition]:
    if isinstance(condition, And | Or) and type(condition) is kind:
        return [leaf for part in condition.operands for leaf in _operands(part, kind)]
    return [condition]


def _words(hedges: tuple[Hedge, ...]) -> str:
    return quoted(" ".join(h if isinstance(h, str) else f"power({h:g})" for h in hedges))


def _clause(tag: str, variable: str, term: str, modifier: str = "") -> Element:
    clause = Element(tag, {"modifier": modifier} if modifier else {})
    SubElement(clause, "variable").text = variable
    SubElement(clause, "term").text = term
    return clause
