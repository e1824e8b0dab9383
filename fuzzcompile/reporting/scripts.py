"""A model in; out, the scripts of its page. All their fuzzy arithmetic is compiled."""

from collections.abc import Mapping

from markupsafe import Markup

from fuzzcompile.arrays import Floats
from fuzzcompile.codegen.driver import emit
from fuzzcompile.codegen.frame import arguments
from fuzzcompile.codegen.javascript import MACHINE, TRACING, text
from fuzzcompile.codegen.javascript.printing import RESERVED, Data, JavaScriptPrinter
from fuzzcompile.lower import lower_with_states
from fuzzcompile.lower.portrait import lower_portrait
from fuzzcompile.model import Model
from fuzzcompile.templating import environment


def scripts(model: Model, places: Mapping[str, Floats]) -> list[Markup]:
    """Modules, to run in this order. `places` has where to read each output's joined set."""
    data, signature = Data(), arguments(model.inputs, RESERVED)
    kernels = {
        "_states": lower_with_states(model, MACHINE),
        "_portrait": lower_portrait(model, TRACING, places),
    }
    functions = {
        name: JavaScriptPrinter(kernel, data, signature).function()
        for name, kernel in kernels.items()
    }
    template = environment().get_template
    modules = (
        emit(model, "js") + "\nglobalThis.model = { predict, explain, trace: _trace };\n",
        template("report/kernels.js.jinja").render(functions=functions, data=data, js=text),
        template("report/page.js.jinja").render(),
    )
    # Emitted JavaScript keeps users' words from ending a script or opening a comment.
    return [Markup(module) for module in modules]
