"""The words that emitted Python uses itself, and so cannot give to a model's variables."""

import keyword

MATH = {
    **{name: name for name in ("sqrt", "exp", "log", "log10", "log1p", "floor", "ceil", "fmod")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
}
"""The `math` module's name for each kernel function."""

RESERVED = frozenset(
    {*keyword.kwlist, *MATH.values(), "nan", "inf", "dist", "bisect_right", "np", "numba"}
    | {"abs", "pow", "float", "int", "len", "max", "min", "range", "type"}
    | {"TypeError", "ValueError"}
    | {"predict", "unknown", "l", "I", "O"}  # the last three are hard to read
)
