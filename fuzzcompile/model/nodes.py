"""The records that make up a model.

Spans, comments and allowances stay out of equality, since they change no answer: a parsed rule
equals the same rule built in Python.
Shapes, operators and functions are named by their keys in `shapes`, `operators` and `formulas`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one source line. Lines and columns count from 1."""

    line: int
    column: int
    length: int = 1


@dataclass(frozen=True, slots=True)
class Located:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Allowance(Located):
    """A kind of warning, by its code, that is not to be given."""

    code: str


@dataclass(frozen=True, slots=True)
class Commented(Located):
    """`allowed` silences warnings about this node and all that it holds."""

    comment: str = field(default="", compare=False, repr=False, kw_only=True)
    allowed: tuple[Allowance, ...] = field(default=(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Number(Located):
    value: float


@dataclass(frozen=True, slots=True)
class Name(Located):
    """The value of a variable."""

    name: str


@dataclass(frozen=True, slots=True)
class Apply(Located):
    """An operator or function. `+` takes any number of arguments; `a - b` is `a + neg(b)`."""

    function: str
    arguments: tuple[Expression, ...]


Expression = Number | Name | Apply


@dataclass(frozen=True, slots=True)
class Shape(Located):
    """A membership function from the catalogue, scaled to peak at `height`."""

    kind: str
    parameters: tuple[float, ...]
    height: float = 1.0


@dataclass(frozen=True, slots=True)
class Membership(Located):
    """A membership function written as a formula of its variable's own value.

    Results are kept within 0..1, and count as 0 where the formula is undefined.
    """

    expression: Expression


@dataclass(frozen=True, slots=True)
class Formula(Located):
    """A Takagi-Sugeno conclusion: a number, or a function of inputs and other outputs."""

    expression: Expression


Definition = Shape | Membership | Formula


@dataclass(frozen=True, slots=True)
class Term(Commented):
    name: str
    definition: Definition


@dataclass(frozen=True, slots=True)
class Input(Commented):
    """A number with a range and terms, or one of several `categories`."""

    name: str
    range: tuple[float, float] | None = None
    terms: tuple[Term, ...] = ()
    categories: tuple[str, ...] = ()
    unit: str = ""
    default: float | str | None = None
    clamped: bool = True


@dataclass(frozen=True, slots=True)
class Sampling(Located):
    """An output's set is read at evenly spaced points, as another tool does, and not integrated.

    The `scheme` is `matlab` (a plain sum over points that include both ends), `trapezoids` (the
    same points, as in Octave), `midpoints` (fuzzylite) or `left_points` (jFuzzyLogic).
    """

    points: int
    scheme: str


@dataclass(frozen=True, slots=True)
class Output(Commented):
    """A number or a class, concluded by rules.

    `aggregation` is the s-norm that joins the fired sets. Under a weighted defuzzifier it joins
    the strengths of each term before weighting, and None weighs every rule by itself. Classes have
    None: `strongest` joins by max, and `vote` by a sum that starts from `priors`.
    """

    name: str
    range: tuple[float, float] | None = None
    terms: tuple[Term, ...] = ()
    categories: tuple[str, ...] = ()
    unit: str = ""
    default: float | str | None = None
    defuzzifier: str = "centroid"
    aggregation: str | None = "max"
    priors: tuple[float, ...] = ()  # empty, or one for each category
    clamped: bool = False  # whether the result, or its default, is held within the range
    keeps_previous: bool = False
    sampling: Sampling | None = None  # None is the true integral


Variable = Input | Output

Hedge = str | float
"""The name of a hedge (`not` is one), or a power. In a tuple the outermost comes first."""


@dataclass(frozen=True, slots=True)
class Is(Located):
    """`variable is [hedges] term`. A term of None is `any`: degree 1, whatever the value.

    An output is read by its crisp value, or with `by_activation` by how strongly rules concluded
    the term.
    """

    variable: str
    term: str | None
    hedges: tuple[Hedge, ...] = ()
    by_activation: bool = False
    term_span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Not(Located):
    operand: Condition


@dataclass(frozen=True, slots=True)
class And(Located):
    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Or(Located):
    operands: tuple[Condition, ...]


Condition = Is | Not | And | Or


@dataclass(frozen=True, slots=True)
class Conclusion(Located):
    """`variable is [hedges] term`.

    `hedges` reshape the output set. `degree_hedges` change the rule's weighted strength instead,
    for this conclusion alone.
    """

    variable: str
    term: str
    hedges: tuple[Hedge, ...] = ()
    degree_hedges: tuple[Hedge, ...] = ()
    term_span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Rule(Commented):
    """A rule without a condition always fires, at its weight."""

    condition: Condition | None
    conclusions: tuple[Conclusion, ...]
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Operators:
    conjunction: str = "min"
    disjunction: str = "max"
    implication: str = "min"


@dataclass(frozen=True, slots=True)
class Activation(Located):
    """Which of a block's rules fire, judged by their weighted strengths.

    `first` and `last` keep `count` rules of those above 0 that reach `threshold`. `highest` and
    `lowest` keep `count` of those above 0, the earlier on a tie. `threshold` keeps those for which
    `strength comparison threshold` holds. `proportional` divides each strength by their sum.
    """

    method: str
    count: int = 1
    threshold: float = 0.0
    comparison: str = ">="


@dataclass(frozen=True, slots=True)
class Block(Commented):
    """Rules that share their operators."""

    rules: tuple[Rule, ...]
    operators: Operators = Operators()
    name: str = ""
    activation: Activation | None = None  # None fires every rule


@dataclass(frozen=True, slots=True)
class Expected(Located):
    """An output's expected value; None is "no answer". A number must match within `tolerance`."""

    variable: str
    value: float | str | None
    tolerance: float = 0.0


@dataclass(frozen=True, slots=True)
class Expectation(Commented):
    """One of the model's own tests. An input of None is missing."""

    inputs: tuple[tuple[str, float | str | None], ...]
    outputs: tuple[Expected, ...]


@dataclass(frozen=True, slots=True)
class Within(Located):
    """A numeric variable lies between two ends, of which one may be infinite.

    `x >= 9` is 9..inf, `x < 9` is -inf..9 with `high_open`, and `x = 9` is 9..9.
    """

    variable: str
    low: float = -math.inf
    high: float = math.inf
    low_open: bool = False
    high_open: bool = False


@dataclass(frozen=True, slots=True)
class Among(Located):
    """A variable is one of these categories or, if `negated`, one of its others."""

    variable: str
    categories: tuple[str, ...]
    negated: bool = False


Constraint = Within | Among


@dataclass(frozen=True, slots=True)
class Trend(Located):
    """An output never falls (or, unless `rising`, never rises) as one input grows, others fixed."""

    variable: str
    input: str
    rising: bool = True


@dataclass(frozen=True, slots=True)
class Requirement(Commented):
    """A claim about an output, for all inputs that meet every constraint in `when`.

    The claim may be missed by `tolerance`, in the output's units. None leaves that to
    `model.requirements.tolerance_of`. An input may be constrained more than once.
    """

    claim: Within | Among | Trend
    when: tuple[Constraint, ...] = ()
    tolerance: float | None = None


@dataclass(frozen=True)
class Model(Commented):
    """Its indexes are made once, so that a stage may consult them for every output or rule."""

    name: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    blocks: tuple[Block, ...]
    expectations: tuple[Expectation, ...] = ()
    requirements: tuple[Requirement, ...] = ()

    @cached_property
    def variables(self) -> dict[str, Variable]:
        everything: tuple[Variable, ...] = (*self.inputs, *self.outputs)
        return {variable.name: variable for variable in everything}

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for block in self.blocks for rule in block.rules)

    @cached_property
    def concluding(self) -> dict[str, list[tuple[Block, Rule, Conclusion]]]:
        """For each output, the conclusions on it, in order."""
        found: dict[str, list[tuple[Block, Rule, Conclusion]]] = {o.name: [] for o in self.outputs}
        for block in self.blocks:
            for rule in block.rules:
                for conclusion in rule.conclusions:
                    found.get(conclusion.variable, []).append((block, rule, conclusion))
        return found

    @cached_property
    def testing(self) -> dict[str, list[Is]]:
        """For each variable, the conditions on it, in order."""
        found: dict[str, list[Is]] = {name: [] for name in self.variables}
        for rule in self.rules:
            for test in propositions(rule.condition):
                found.get(test.variable, []).append(test)
        return found

    def _repr_html_(self) -> str:
        """What Jupyter shows: the plots and the listing."""
        from fuzzcompile.reporting.notebook import notebook_html

        return notebook_html(self)


def propositions(condition: Condition | None) -> Iterator[Is]:
    """Every `x is t` within a condition, from left to right."""
    match condition:
        case Is():
            yield condition
        case Not(operand):
            yield from propositions(operand)
        case And(operands) | Or(operands):
            for operand in operands:
                if isinstance(operand, Is):  # as nearly all are, so a generator each would be dear
                    yield operand
                else:
                    yield from propositions(operand)
