"""GRABS (Fuchs, Spolaor, Nobile and Kaymak, IPMU 2020): sets that are all alike become one.

    if x is a then y is low          if x is a then y is low
    if x is b then y is high    ->   if x is a then y is high

Approximate. One set of each group stays as it is; nothing is averaged.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fuzzcompile.facts.usage import uses
from fuzzcompile.model import Model, Variable
from fuzzcompile.model.editing import TermKey
from fuzzcompile.simplification.set_edits import merged
from fuzzcompile.simplification.sets.similarity import similarity_graph

if TYPE_CHECKING:
    import networkx as nx

_TIE_DIGITS = 4  # so that the error of quadrature does not choose between mirror images


def merge_similar(model: Model, threshold: float, *, incomplete: bool = False) -> Model:
    """Merges each group of sets in which every pair has a Jaccard index above the threshold.

    A group that is connected but not complete stays whole, unless `incomplete`: then its most
    central set takes in its own neighbours, and so on with the rest. Either way a set is only ever
    replaced by one that is more similar to it than the threshold.
    """
    used = uses(model)
    keepers = {
        (variable.name, gone): kept
        for variable in model.variables.values()
        for gone, kept in _merges(variable, threshold, incomplete, used)
    }
    return merged(model, keepers)


def _merges(
    variable: Variable, threshold: float, incomplete: bool, used: Counter[TermKey]
) -> Iterator[tuple[str, str]]:
    import networkx as nx

    graph = similarity_graph(variable, threshold)
    if not incomplete:
        for members in list(nx.connected_components(graph)):
            if any(len(graph[name]) < len(members) - 1 for name in members):
                graph.remove_nodes_from(members)
    while graph.number_of_edges():
        # Of equals, `max` takes the first declared.
        kept = max(graph, key=lambda name: (*_centrality(graph, name), used[variable.name, name]))
        neighbours = list(graph[kept])
        yield from ((gone, kept) for gone in neighbours)
        graph.remove_nodes_from([kept, *neighbours])


def _centrality(graph: nx.Graph[str], name: str) -> tuple[int, float]:
    edges = graph[name].values()
    return len(edges), round(sum(edge["similarity"] for edge in edges), _TIE_DIGITS)
