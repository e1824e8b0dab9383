"""A rule's condition and its terms' degrees in; out, how true it is on whole columns."""

from collections.abc import Callable
from functools import reduce

from fuzzcompile.model import And, Condition, Is, Not, Operators, Or
from fuzzcompile.model.arithmetic import ARRAYS, Arithmetic, Num
from fuzzcompile.model.operators import S_NORMS, T_NORMS, hedged


def truth(
    condition: Condition | None,
    operators: Operators,
    degree: Callable[[Is], Num],
    always: Num = 1.0,
    on_step: Callable[[], None] = lambda: None,
    m: Arithmetic = ARRAYS,
) -> Num:
    """`degree` is asked without regard to hedges, and `always` is the truth of no condition."""

    def walk(node: Condition | None) -> Num:
        on_step()
        match node:
            case None:
                return always
            case Is():
                return hedged(m, node.hedges, always if node.term is None else degree(node))
            case Not(operand):
                return hedged(m, ("not",), walk(operand))
            case And(operands):
                norm = T_NORMS[operators.conjunction]
            case Or(operands):
                norm = S_NORMS[operators.disjunction]
        return reduce(lambda a, b: norm(m, a, b), map(walk, operands))

    return walk(condition)
