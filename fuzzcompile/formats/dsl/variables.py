"""An `input` or `output` line and the terms below it in, a variable out."""

from dataclasses import replace
from typing import Any

from fuzzcompile.diagnostics import Diagnostic, quoted, suggestion, with_parts
from fuzzcompile.formats.dsl.actions import value_of
from fuzzcompile.formats.dsl.defaults import default_aggregation, default_defuzzifier
from fuzzcompile.formats.dsl.records import Declaration
from fuzzcompile.formats.dsl.settings import Settings, add_settings
from fuzzcompile.formats.dsl.tokens import Token
from fuzzcompile.formats.dsl.vocabulary import OUTPUT_SETTINGS
from fuzzcompile.model import Allowance, Input, Output, Sampling, Span, Term, Variable
from fuzzcompile.model.operators import CLASS_DEFUZZIFIERS, SET_DEFUZZIFIERS
from fuzzcompile.model.terms import even_partition
from fuzzcompile.model.validate_variables import range_fault

_CONTRARY = {"unclamped": "clamped"}


class VariableDraft:
    """Gathers one variable. What is wrong goes into `mistakes`, and what is lost into `unsure`."""

    def __init__(
        self,
        declaration: Declaration,
        comment: str,
        allowed: tuple[Allowance, ...],
        mistakes: list[Diagnostic],
        unsure: set[str],
    ) -> None:
        self.declaration = declaration
        self.comment = comment
        self.allowed = allowed
        self.mistakes = mistakes
        self.places: dict[str, Span] = {}
        self.options: dict[str, Any] = {}
        self.settings: Settings = {}
        self.range: tuple[float, float] | None = None
        self.categories: tuple[str, ...] = ()
        self.terms: list[Term] = []
        for keyword, value in declaration.options:
            self._add_option(keyword, value)
        self._read_domain(self.options.get("in"))
        settings = () if declaration.is_input else OUTPUT_SETTINGS
        mistakes += add_settings(self.settings, declaration.settings, settings)
        if declaration.term_names and not self._add_even_terms(declaration.term_names):
            unsure.update(token.name for token in declaration.term_names)

    def finished(self, shared: Settings) -> Variable:
        """The variable, with the model's settings wherever it has none of its own."""
        unit, default = self.options.get("unit"), self.options.get("default")
        if default:
            self.places["default"] = default.span
        fields: dict[str, Any] = {
            "name": self.declaration.name.name,
            "range": self.range,
            "terms": tuple(self.terms),
            "categories": self.categories,
            "unit": unit.name if unit else "",
            "default": value_of(default) if default else None,
            "comment": self.comment,
            "allowed": self.allowed,
        }
        if self.declaration.is_input:
            return Input(**fields, clamped="unclamped" not in self.options, span=self._span())
        defuzzifier, aggregation = self._methods(shared)
        return Output(
            **fields,
            defuzzifier=defuzzifier,
            aggregation=aggregation,
            priors=self._priors(),
            clamped="clamped" in self.options,
            keeps_previous="keep" in self.options,
            sampling=self._sampling(shared if defuzzifier in SET_DEFUZZIFIERS else {}),
            span=self._span(),
        )

    def _span(self) -> Span:
        return with_parts(self.declaration.name.span, self.places)

    def _error(self, message: str, span: Span, help: str = "") -> None:
        self.mistakes.append(Diagnostic(message, span, help))

    def _add_option(self, keyword: Token, value: object) -> None:
        option = _CONTRARY.get(keyword.key, keyword.key)
        if option in self.places:
            self._error(f"this variable already has its `{option}` option", keyword.span)
        elif self.declaration.is_input and option in ("keep", "priors"):
            self._error(f"`{option}` is an option of outputs", keyword.span)
        else:
            self.options[keyword.key] = value
            self.places[option] = keyword.span

    def _read_domain(self, domain: tuple[Token, Token] | list[Token] | None) -> None:
        if isinstance(domain, tuple):
            low, high = domain
            self.range = float(low.text), float(high.text)
            self.places["range"] = low.through(high)
        elif domain:
            self.categories = tuple(token.name for token in domain)
            self.places |= {f"category {n}": token.span for n, token in enumerate(domain)}

    def _add_even_terms(self, names: list[Token]) -> bool:
        span = names[0].through(names[-1])
        if not self.range:
            help = "add one before the colon, such as `in 0..10`; categories are `in {a, b}`"
            self._error("evenly spaced terms need a range", span, help)
        elif len(names) < 2:
            help = "define a single term on a line of its own: `NAME = triangle(0, 5, 10)`"
            self._error("evenly spaced terms come in twos or more", span, help)
        elif not range_fault(*self.range):
            terms = even_partition([token.name for token in names], *self.range)
            self.terms += (replace(t, span=n.span) for t, n in zip(terms, names, strict=True))
        return bool(self.terms)

    def _methods(self, shared: Settings) -> tuple[str, str | None]:
        chosen = dict(self.settings)
        usual = shared.get("defuzzifier")
        if usual and (usual[0] in CLASS_DEFUZZIFIERS) == bool(self.categories):
            chosen.setdefault("defuzzifier", usual)
        defuzzifier = default_defuzzifier(self.terms, self.categories)
        if "defuzzifier" in chosen:
            defuzzifier = chosen["defuzzifier"][0]
        if "aggregation" in shared and defuzzifier in SET_DEFUZZIFIERS:
            chosen.setdefault("aggregation", shared["aggregation"])
        self.places |= {setting: span for setting, (_, span) in chosen.items()}
        if "aggregation" in chosen:
            return defuzzifier, chosen["aggregation"][0]
        return defuzzifier, default_aggregation(defuzzifier)

    def _sampling(self, shared: Settings) -> Sampling | None:
        chosen, _ = (shared | self.settings).get("sampling", (None, None))
        return chosen if isinstance(chosen, Sampling) else None

    def _priors(self) -> tuple[float, ...]:
        if "priors" not in self.options:
            return ()
        known = dict.fromkeys(self.categories)
        given: dict[str, float] = {}
        for label, number in self.options["priors"]:
            if label.name not in known:
                message = f"{quoted(self.declaration.name.name)} has no category "
                self._error(message + quoted(label.name), label.span, suggestion(label.name, known))
            elif label.name in given:
                self._error(f"the prior of {quoted(label.name)} is given twice", label.span)
            given[label.name] = float(number.text)
        return tuple(given.get(category, 0.0) for category in self.categories)
