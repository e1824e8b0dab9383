"""A model and its simplified form in; out, the sets before and after, and which were alike."""

import math
from collections.abc import Collection
from typing import NamedTuple

from fuzzcompile.comparison.difference import diff
from fuzzcompile.model import Model, Variable
from fuzzcompile.reporting.axes import WIDTH
from fuzzcompile.reporting.memberships import membership_plot, origins, shaped
from fuzzcompile.reporting.rendering import Figure, figure
from fuzzcompile.simplification.sets.similarity import similarity_graph
from fuzzcompile.simplification.size import Size, size_of

_MOST_IN_A_GRAPH = 60
_MOST_LABELLED_EDGES = 12
_LEAST_IN_A_LARGE_RING = 13


class Change(NamedTuple):
    variable: str
    before: Figure
    after: Figure | None  # None if the variable has no sets left
    graph: Figure | None


class BeforeAndAfter(NamedTuple):
    name: str  # of the second model
    sizes: tuple[Size, Size]
    difference: list[str]
    words: list[str]
    changes: list[Change]
    unchanged: list[str]
    threshold: float

    @property
    def figures(self) -> list[Figure]:
        return [each for change in self.changes for each in change[1:] if isinstance(each, Figure)]


class _Node(NamedTuple):
    name: str
    place: int
    kept: bool
    angle: float  # clockwise from the right, in radians
    x: float
    y: float


def before_and_after(before: Model, after: Model, threshold: float) -> BeforeAndAfter:
    found, unchanged, variables = [], [], after.variables
    for name, old in before.variables.items():
        if not shaped(old):
            continue
        new = variables.get(name)
        kept = shaped(new) if new else []
        graph = _graph(old, set(origins(shaped(old), kept).values()), threshold)
        if kept == shaped(old) and not graph:
            unchanged.append(name)
            continue
        plot = membership_plot(new, f"after {name}", like=old) if new and kept else None
        found.append(Change(name, membership_plot(old, f"before {name}"), plot, graph))
    difference = diff(before, after)
    return BeforeAndAfter(
        after.name,
        (size_of(before), size_of(after)),
        str(difference.over_range).split("\n"),
        list(difference.words),
        found,
        unchanged,
        threshold,
    )


def _graph(variable: Variable, kept: Collection[int], threshold: float) -> Figure | None:
    """The sets on a ring, with those that are joined side by side. None if no two are alike."""
    import networkx as nx

    graph = similarity_graph(variable, threshold)
    if not graph.number_of_edges():
        return None
    order = {name: place for place, name in enumerate(graph)}
    groups = sorted(nx.connected_components(graph), key=len, reverse=True)
    names = [name for group in groups for name in sorted(group, key=order.__getitem__)]
    names = names[:_MOST_IN_A_GRAPH]
    large = len(names) >= _LEAST_IN_A_LARGE_RING
    radius, middle = (135.0, 220.0) if large else (76.0, 112.0)
    nodes = {}
    for step, name in enumerate(names):
        angle = math.pi + 2 * math.pi * step / len(names)
        x, y = WIDTH / 2 + radius * math.cos(angle), middle + radius * math.sin(angle)
        nodes[name] = _Node(name, order[name], order[name] in kept, angle, x, y)
    edges = [
        (nodes[a], nodes[b], similarity)
        for a, b, similarity in graph.edges(data="similarity")
        if a in nodes and b in nodes
    ]
    return figure(
        "similarity",
        f"similarity {variable.name}",
        title=f"Sets of {variable.name} that are more than {threshold:g} alike",
        height=2 * middle + 20,
        middle=middle,
        nodes=nodes.values(),
        edges=edges,
        large=large,
        labelled=len(edges) <= _MOST_LABELLED_EDGES and not large,
        left_out=len(order) - len(names),
        degrees=math.degrees,
    )
