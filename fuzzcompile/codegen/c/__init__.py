"""A model in; out, the `c` target: C99 with no heap, no mutable globals and no recursion."""

import math
from dataclasses import dataclass, replace
from zlib import crc32

from fuzzcompile.codegen import braced
from fuzzcompile.codegen.c.printing import RESERVED, BlockPrinter, CPrinter, Data, local_name
from fuzzcompile.codegen.frame import Argument, description
from fuzzcompile.codegen.names import Names, ascii_words, identifier
from fuzzcompile.codegen.targets import Options
from fuzzcompile.diagnostics import Diagnostic, FuzzError
from fuzzcompile.formats.dsl.phrases import rule_text
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.kernel.exponential import exponential
from fuzzcompile.kernel.ir import Declare, Kernel, walk
from fuzzcompile.kernel.lanes import can_spread, spread_over_block
from fuzzcompile.kernel.precision import DOUBLE, SINGLE
from fuzzcompile.kernel.prune import pruned
from fuzzcompile.lower import lower_with_states
from fuzzcompile.model import Model
from fuzzcompile.templating import environment

# One row may run on a small chip with no floating-point unit, where all work is worth skipping.
ROW = Machine(
    400,
    guard_above=8,
    lookup_cost=1,
    update_cost=2,
    extra_ops=frozenset({"search"}),
    slow_division=True,
)
BLOCK = Machine(
    1500,
    math.inf,
    lookup_cost=8,
    update_cost=24,
    extra_ops=frozenset({"halving"}),
    slow_division=True,
    most_selects=12,
)

_INCLUDED = ("float", "math", "stddef", "stdint")
_MOST_ON_STACK = 24_000  # values, for a block of rows
_SMALL_TABLES, _SMALL_STACK = 4000, 250  # bytes that any chip can spare


@dataclass(frozen=True, slots=True)
class Footprint:
    """In bytes, for one row. The size of the code is the C compiler's to tell."""

    tables: int
    stack: int

    def __str__(self) -> str:
        return f"{self.tables:,} bytes of constant tables, and {self.stack:,} of stack for arrays"


def render(model: Model, target: str, options: Options) -> dict[str, str]:
    words = ascii_words(options.name or model.name) or ascii_words(options.stem or "")
    prefix = identifier(words or "model")
    if options.stem and (not options.stem.isprintable() or set(options.stem) & set("\"'\\?")):
        raise FuzzError(
            [Diagnostic("C cannot include a header with a quote, `?` or `\\` in its name")]
        )
    if (options.stem or "").lower() in _INCLUDED:
        fault = f"`{options.stem}.h` could hide the standard header that the code includes"
        raise FuzzError([Diagnostic(fault, help="give the file another name")])
    constants = _constants(model, prefix.upper())
    data = Data(options.float32, (name for group in constants for name, _ in group))
    precision = SINGLE if options.float32 else DOUBLE
    names = Names(RESERVED)
    signature = [
        Argument(variable.name, name, name, categorical=False, optional=False)
        for variable in model.inputs
        for name in [names.take(local_name(variable.name))]
    ]
    count = len(model.outputs)
    row = CPrinter(lower_with_states(model, replace(ROW, precision=precision)), data, signature)
    single, row_tables, row_words = row.function(), len(data.definitions), set(data.words)
    footprint = Footprint(data.bytes, row.stack_bytes(row.kernel.body))
    if options.float32 and (footprint.tables > _SMALL_TABLES or footprint.stack > _SMALL_STACK):
        scale = "an Arduino Uno has 32,256 bytes of flash for all, and 2,048 of RAM"
        options.notify(Diagnostic(f"the code needs {footprint}", help=scale, severity="note"))
    machine = replace(BLOCK, precision=precision)
    kernel, lanes = _block(model, machine)
    block = kernel and BlockPrinter(kernel, data).function()
    context = {
        "model": model,
        "prefix": prefix,
        "real": data.real,
        "constants": constants,
        "descriptions": {v.name: description(v) for v in model.variables.values()},
        "rules": [rule_text(rule) for rule in model.rules],
        "held": [n for n, output in enumerate(model.outputs) if output.keeps_previous],
        "single": single,
        "footprint": footprint,
        "fingerprint": f"0x{crc32(repr((single, data.definitions[:row_tables])).encode()):08X}",
        "missing": single.results[count : 2 * count],
        "fired": single.results[2 * count :],
        "block": block,
        "exponential": "exponential" in data.words
        and BlockPrinter(exponential(machine), data).function(),
        "lanes": lanes,
        "tables": data.definitions[:row_tables],
        "block_tables": data.definitions[row_tables:],
        "row_uses": row_words,
        "uses": data.words,
        "header": options.stem and f"{options.stem}.h",
        "c": braced,
    }
    source, header = (environment().get_template(f"c/model.{kind}.jinja") for kind in "ch")
    texts = {"": source.render(context)}
    return {".h": header.render(context), **texts} if options.stem else texts


def _block(model: Model, machine: Machine) -> tuple[Kernel | None, int]:
    kernel = lower_with_states(model, machine)
    kernel = pruned(replace(kernel, results=kernel.results[: len(model.outputs)]))
    if not can_spread(kernel):
        return None, 0
    block, lanes = spread_over_block(kernel, machine)
    stack = sum(s.slot.size or 0 for s in walk(block.body) if isinstance(s, Declare))
    stack += lanes * (len(model.inputs) + len(model.outputs))  # for a last, short block
    return (block, lanes) if stack <= _MOST_ON_STACK else (None, 0)


def _constants(model: Model, prefix: str) -> list[list[tuple[str, int]]]:
    """Groups of named numbers: the inputs' places, the outputs' places, and each set of labels."""
    # Names are cut to a length, so a stand-in keeps the prefix from using that up.
    own = ("H", "OK", "MISSING_INPUT", "NO_RULE_FIRED", "INPUTS", "OUTPUTS")
    names = Names(f"M_{word}" for word in own)

    def constant(words: str) -> str:
        return prefix + names.take(f"M_{ascii_words(words).upper()}").removeprefix("M")

    groups = [
        [f"IN {variable.name}" for variable in model.inputs],
        [f"OUT {variable.name}" for variable in model.outputs],
        *(
            [f"{variable.name} {label}" for label in variable.categories]
            for variable in model.variables.values()
            if variable.categories
        ),
    ]
    return [[(constant(words), n) for n, words in enumerate(group)] for group in groups]
