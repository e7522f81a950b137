"""The floor plan: one panel a storey."""

import io
import math
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely

from roomgraph.core.classes import area_name
from roomgraph.core.errors import needs_extra, unknown_choice
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Room
from roomgraph.drawing.colors import is_filled, of_affordance
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import hull
from roomgraph.navigation.answers import Route
from roomgraph.navigation.terrain import Terrain
from roomgraph.query.places import Place
from roomgraph.query.tree import doubt_mark

with needs_extra("view"):
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch
    from matplotlib.patheffects import withStroke

    from roomgraph.drawing import ways
    from roomgraph.drawing.lettering import Lettering, shortened
    from roomgraph.drawing.ways import INK, MARK

FORMATS = ("png", "svg", "pdf")
LEGEND_WIDTH, TITLE_HEIGHT, GAP = 2.9, 0.5, 0.3  # inches
OBJECT_LABELS_FROM = 0.45  # inches a metre; on a smaller scale they would hide the plan
MOST_LABELS = 400


def as_picture(drawing: Figure, format: str) -> bytes:
    if format not in FORMATS:
        raise unknown_choice("picture format", format, FORMATS)
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about glyphs that the font lacks
        drawing.savefig(content, format=format, dpi=150)
    return content.getvalue()


def draw_plan(
    graph: GraphData, find: str | None = None, places: Sequence[Place] = (), route: Route | None = None
) -> Figure:
    """`places` are what was found for the query `find`, and are marked."""
    floors = graph.floors or [0]
    corners = [point for room in graph.rooms for point in room.outline]
    terrains = [Terrain(graph, floor) for floor in floors]
    corners += [point[:2] for point in route.waypoints] if route else []
    xy = np.concatenate([np.reshape(corners, (-1, 2)), _footprints(graph.objects).reshape(-1, 2)])
    xy = np.concatenate([xy, *map(ways.extent, terrains)])
    low, high = (xy.min(0), xy.max(0)) if len(xy) else (np.zeros(2), np.ones(2))
    margin = 0.4 + 0.04 * (high - low).max()
    low, high = low - [margin, 1.3 * margin], high + np.array([margin, margin / 2])
    width, height = high - low

    columns = min(range(1, len(floors) + 1), key=lambda n: max(n * width / 1.4, math.ceil(len(floors) / n) * height))
    rows = math.ceil(len(floors) / columns)
    room_for_panels = min(7.5 + len(graph.objects) / 70, 20)
    scale = min(room_for_panels / (columns * width), room_for_panels / (rows * height))  # inches a metre
    legend = _legend(graph, places) + ways.legend(graph, route)
    panel = np.array([width, height]) * scale
    page = np.array(
        [
            columns * (panel[0] + GAP) + LEGEND_WIDTH,
            max(rows * (panel[1] + GAP), 0.2 * len(legend) + 0.3) + TITLE_HEIGHT,
        ]
    )

    drawing = Figure(tuple(page))
    title = f"{graph.id}" + (f": {find}" + ("" if places else " (no place is known)") if find else "")
    drawing.text(
        GAP / page[0],
        1 - 0.15 / page[1],
        shortened(title, 70),
        size=13,
        weight="bold",
        va="top",
        color=INK,
        parse_math=False,
    )
    for number, terrain in enumerate(terrains):
        row, column = divmod(number, columns)
        corner = GAP / 2 + column * (panel[0] + GAP), page[1] - TITLE_HEIGHT - (row + 1) * (panel[1] + GAP) + GAP / 2
        axes = drawing.add_axes((*(corner / page), *(panel / page)), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()
        if len(floors) > 1:
            axes.set_title(f"floor {terrain.floor}", size=11, loc="left", color=INK, pad=0)
        _storey(axes, graph, terrain, scale, places)
        if route:
            ways.draw_route(axes, route, terrain.level)
    if legend:
        anchor = (1 - LEGEND_WIDTH / page[0], 1 - TITLE_HEIGHT / page[1])
        for text in drawing.legend(
            legend,
            [f" {h.get_label()}" for h in legend],
            loc="upper left",
            bbox_to_anchor=anchor,
            frameon=False,
            fontsize=8.5,
        ).texts:
            text.set_parse_math(False)
    return drawing


def _footprints(objects: Sequence[Object]) -> np.ndarray:
    return Boxes.of(objects).corners()


def _storey(axes: Axes, graph: GraphData, terrain: Terrain, scale: float, places: Sequence[Place]) -> None:
    floor = terrain.floor
    rooms = [room for room in graph.rooms if room.floor == floor]
    regions = [region for room in rooms for region in graph.children(room) if graph.children(region)]
    objects = sorted(
        (o for r in regions for o in graph.children(r)), key=lambda o: -(o.size[0] * o.size[1] if o.size else 0)
    )
    weight = min(max(scale * 2, 0.5), 1.3)

    def draw(shapes: Iterable[Any], fill: Any, edge: Any, width: float, order: float) -> None:
        polygons = PolyCollection(list(shapes), facecolors=fill, edgecolors=edge, linewidths=width, zorder=order)
        axes.add_collection(polygons, autolim=False)

    outlines = [room.outline for room in terrain.rooms]
    draw(outlines, "#f6f5f1", "none", 0, 0)
    draw(outlines, "none", "#555a63", 0.5 if terrain.is_known else max(weight, 0.9), 1.2 if terrain.is_known else 3)
    filled = {r: members for r in regions if (members := [o for o in graph.children(r) if is_filled(o, graph)])}
    tints = shapely.buffer([hull(_footprints(members)) for members in filled.values()], 0.08, quad_segs=3)
    draw(map(shapely.get_coordinates, tints), [(*of_affordance(r.affordance), 0.25) for r in filled], "none", 0, 1)
    ways.draw_walls(axes, terrain, weight)
    ways.draw_passages(axes, graph, floor, weight)
    colors = [(*of_affordance(graph.parent(o).affordance), 0.45 * is_filled(o, graph)) for o in objects]
    edges = [(red * 0.7, green * 0.7, blue * 0.7, 1 if alpha else 0.3) for red, green, blue, alpha in colors]
    draw(_footprints(objects), colors, edges, weight / 2, 2)

    letters, halo = Lettering(axes, scale * 72), [withStroke(linewidth=1.6, foreground="white", alpha=0.75)]
    _scale_bar(axes, letters)
    for rank, place in enumerate(places, 1):
        if graph.room(place.room).floor == floor:
            badge = {"boxstyle": "circle,pad=0.05", "facecolor": MARK, "edgecolor": "white"}
            letters.place(f" {rank} ", *place.position[:2], 9, 3, "bold", color="white", bbox=badge)
    for room in sorted(rooms, key=lambda room: -len(graph.objects_in(room)))[:MOST_LABELS]:
        _name(room, graph, letters, min(max(scale * 22, 8), 12))
    for o in objects[:MOST_LABELS] if scale >= OBJECT_LABELS_FROM else ():
        letters.place(
            shortened(o.thing if o.thing and len(o.label) > 16 else o.label),
            *o.center[:2],
            min(5 + 2.2 * scale, 8),
            color=INK,
            path_effects=halo,
        )


def _name(room: Room, graph: GraphData, letters: Lettering, size: float) -> None:
    if center := _clearing(room, graph) or room.center or next((r.centroid for r in graph.children(room)), None):
        text = shortened(room.type) + doubt_mark(room)
        plate = {"boxstyle": "round,pad=0.18", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
        letters.place(text, *center[:2], size, 3, "bold", color=INK, bbox=plate)


def _clearing(room: Room, graph: GraphData) -> tuple[float, float] | None:
    """The middle of the room's widest free floor, counting width double since text is wide."""
    if len(room.outline) < 3 or len(objects := graph.objects_in(room)) > MOST_LABELS:
        return None
    narrowed = np.array([0.45, 1])
    furniture = shapely.union_all(shapely.polygons(_footprints([o for o in objects if is_filled(o, graph)]) * narrowed))
    free = shapely.make_valid(shapely.Polygon(room.outline * narrowed)).buffer(0).difference(furniture)
    if free.area < 0.3:
        return None
    x, y = shapely.get_coordinates(shapely.maximum_inscribed_circle(free))[0] / narrowed
    return x, y


def _scale_bar(axes: Axes, letters: Lettering) -> None:
    (left, right), (bottom, _) = axes.get_xlim(), axes.get_ylim()
    power = 10 ** math.floor(math.log10((right - left) / 4))
    length = max(step * power for step in (1, 2, 5) if step * power <= (right - left) / 4)
    x, y = left + 12 / letters.scale, bottom + 7 / letters.scale
    axes.plot([x, x + length], [y, y], color=INK, linewidth=1.5, marker="|", markersize=6)
    letters.place(f"{length:g} m", x + length + 18 / letters.scale, y, 8, color=INK)


def _legend(graph: GraphData, places: Sequence[Place]) -> list[Patch | Line2D]:
    handles: list[Patch | Line2D] = []
    for affordance in sorted({region.affordance for region in graph.regions}, key=lambda name: area_name(name).lower())[
        :40
    ]:
        area = area_name(affordance)
        label = shortened(area if area == affordance else f"{area}: {affordance}", 42)
        handles.append(Patch(facecolor=(*of_affordance(affordance), 0.65), label=label))
    for rank, place in enumerate(places, 1):
        label = (
            f"{rank}. {shortened(graph.object(place.object).label, 16)}, {shortened(graph.room(place.room).type, 13)}"
        )
        handles.append(
            Line2D(
                [],
                [],
                marker="o",
                linestyle="",
                color=MARK,
                label=label + (", seen" if place.seen else f", {place.score:.0%}"),
            )
        )
    return handles
