"""The floor plan. It needs the `view` extra."""

from typing import TYPE_CHECKING

from roomgraph.api.graph import SceneGraph
from roomgraph.navigation.answers import Route

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure(graph: SceneGraph, find: str | None = None, route: Route | None = None) -> "Figure":
    """The plan as a Matplotlib figure, with a panel for each floor.

    Args:
        graph: the graph to draw.
        find: a thing or a task, whose likeliest places are marked.
        route: what `SceneGraph.route` gave, to draw.

    Raises:
        RoomgraphError: if the `view` extra is not installed.
    """
    from roomgraph.drawing.plan import draw_plan  # Matplotlib is an extra, and slow to import

    return draw_plan(graph, find, graph.find(find) if find else [], route)
