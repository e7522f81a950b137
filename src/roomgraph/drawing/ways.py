"""What a floor plan shows of the way through: walls, the map, passages and a route."""

from itertools import pairwise
from typing import Literal

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from roomgraph.core.graph import GraphData
from roomgraph.navigation.answers import Route
from roomgraph.navigation.terrain import Terrain

INK, WAY, MARK = "#2b2f36", "#00796b", "#d4001a"
MARKERS = {"door": "s", "opening": "o", "open plan": "D", "stairs": "^", "inferred": "X"}


def extent(terrain: Terrain) -> np.ndarray:
    """(n, 2): points that the plan must have room for."""
    return shapely.get_coordinates([*terrain.walls, *([terrain.map.free.envelope] if terrain.map else [])])


def draw_walls(axes: Axes, terrain: Terrain, weight: float) -> None:
    if terrain.map:
        rims = shapely.get_rings(shapely.get_parts(terrain.map.free))
        axes.add_collection(
            LineCollection([ring.coords for ring in rims], colors=INK, linewidths=weight / 2, zorder=1.4)
        )
    bodies = [shapely.get_coordinates(part.exterior) for part in shapely.get_parts(terrain.walls)]
    walls = PolyCollection(bodies, facecolors=INK, edgecolors=INK, linewidths=1.2 * weight, zorder=1.5, gid="walls")
    axes.add_collection(walls, autolim=False)


def draw_passages(axes: Axes, graph: GraphData, floor: int, weight: float) -> None:
    here = [way for way in graph.passages if any(graph.room(id).floor == floor for id in way.rooms)]
    for kind in MARKERS:
        xy = np.reshape([way.position[:2] for way in here if way.kind == kind], (-1, 2))
        if len(xy):
            axes.plot(xy[:, 0], xy[:, 1], **_marker(kind), markersize=5.5 * weight, zorder=3.5, gid=kind)


def draw_route(axes: Axes, route: Route, level: float) -> None:
    """The steps that start or end at this height. The route is dashed if it is not checked."""
    steps = [(a[:2], b[:2]) for a, b in pairwise(route.waypoints) if min(abs(a[2] - level), abs(b[2] - level)) < 0.01]
    axes.add_collection(
        LineCollection(steps, colors=MARK, linewidths=2, linestyles=_dashes(route), zorder=4, gid="route")
    )
    for (x, y, z), marker in ((route.waypoints[0], "o"), (route.waypoints[-1], (3, 0, np.degrees(route.yaw) - 90))):
        if abs(z - level) < 0.01:
            axes.plot([x], [y], marker=marker, color=MARK, markersize=9, zorder=4)


def legend(graph: GraphData, route: Route | None) -> list[Line2D]:
    kinds = {way.kind for way in graph.passages}
    handles = [Line2D([], [], **_marker(kind), label=kind) for kind in MARKERS if kind in kinds]
    if route:
        label = f"route, {route.length:.1f} m" + ("" if route.checked else ", not checked")
        handles.append(Line2D([], [], color=MARK, linestyle=_dashes(route), label=label))
    return handles


def _marker(kind: str) -> dict:
    return {"marker": MARKERS[kind], "linestyle": "", "color": WAY, "markerfacecolor": "white"}


def _dashes(route: Route) -> Literal["solid", "dashed"]:
    return "solid" if route.checked else "dashed"
