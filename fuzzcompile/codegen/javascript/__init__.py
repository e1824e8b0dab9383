"""A model in; out, the `js` target: a self-contained ES module and its TypeScript declarations."""

from fuzzcompile.codegen import braced
from fuzzcompile.codegen.frame import arguments, facts
from fuzzcompile.codegen.javascript import text
from fuzzcompile.codegen.javascript.printing import RESERVED, Data, JavaScriptPrinter
from fuzzcompile.codegen.targets import Options
from fuzzcompile.kernel.builder import Machine
from fuzzcompile.lower import lower, lower_trace, lower_with_states
from fuzzcompile.model import Model
from fuzzcompile.templating import environment

# Engines do not optimise a very long function, so a large model is better off with loops.
MACHINE = Machine(800, guard_above=8, lookup_cost=1, update_cost=2, extra_ops=frozenset({"search"}))
TRACING = Machine(150, guard_above=8, lookup_cost=1, update_cost=2, extra_ops=frozenset({"search"}))


def render(model: Model, target: str, options: Options) -> dict[str, str]:
    data, signature = Data(), arguments(model.inputs, RESERVED)
    holds = any(output.keeps_previous for output in model.outputs)
    kernel = (lower_with_states if holds else lower)(model, MACHINE)
    trace = lower_trace(model, TRACING)
    context = {
        **facts(model, signature),
        "name": options.name or model.name,
        "single": JavaScriptPrinter(kernel, data, signature).function(),
        "trace": JavaScriptPrinter(trace.kernel, data, signature).function(),
        "terms": trace.terms,
        "data": data,
        "js": text,
        "braced": braced,
    }
    texts = {"": environment().get_template("js/module.js.jinja").render(context)}
    if options.stem:
        suffix = ".d.mts" if options.suffix.lower() == ".mjs" else ".d.ts"
        texts[suffix] = environment().get_template("js/module.d.ts.jinja").render(context)
    return texts
