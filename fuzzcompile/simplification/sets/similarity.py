"""A variable in; out, the similarity of two of its sets, or a graph of those that are alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fuzzcompile.diagnostics import quoted, refusal, suggestion
from fuzzcompile.facts.profiles import sets_of
from fuzzcompile.facts.similarity import similarities
from fuzzcompile.model import Variable

if TYPE_CHECKING:
    import networkx as nx


def jaccard(variable: Variable, a: str, b: str) -> float:
    """Of the two sets with these names: 0 if they do not overlap, and 1 if they are the same."""
    names = [term.name for term in sets_of(variable)]
    for name in (a, b):
        if name not in names:
            message = f"{quoted(variable.name)} has no set {quoted(name)}"
            raise refusal(message, suggestion(name, names))
    first, second = sorted((a, b), key=names.index)
    return 1.0 if a == b else similarities(variable)[first, second]


def similarity_graph(variable: Variable, threshold: float) -> nx.Graph[str]:
    """A node for each set's name, and an edge where the `similarity` exceeds the threshold."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(term.name for term in sets_of(variable))
    for (a, b), similarity in similarities(variable).items():
        if similarity > threshold:
            graph.add_edge(a, b, similarity=similarity)
    return graph
