"""What the viewer's page draws and lists, as plain data. Ids are text, since JavaScript rounds large integers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from roomgraph.api.graph import SceneGraph
from roomgraph.core.classes import areas, room_types
from roomgraph.core.nodes import DOUBT, Object, Region, Room
from roomgraph.drawing import colors
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import hull, triangles_in
from roomgraph.geometry.walls import THICKEST, THIN, Walls
from roomgraph.navigation.obstacles import level_of
from roomgraph.query.tree import on_or_in
from roomgraph.vocabulary.things import role

Json = dict[str, Any]


def picture_of(graph: SceneGraph) -> Json:
    levels = {
        floor: float(np.median([level_of(room) for room in graph if room.floor == floor])) for floor in graph.floors
    }
    types, affordances = (
        {*room_types(), *(room.type for room in graph)},
        {*areas(), *(r.affordance for r in graph.regions)},
    )
    return {
        "name": str(graph.id),
        "floors": [{"id": str(floor), "level": level} for floor, level in levels.items()],
        "rooms": [_room(room, number, levels) for number, room in enumerate(graph.rooms)],
        "regions": [_region(region, graph) for region in graph.regions],
        "objects": [_object(o, graph) for o in graph.objects],
        "walls": list(_walls(graph, levels)),
        "passages": [
            {"kind": way.kind, "position": way.position, "rooms": list(map(str, way.rooms))} for way in graph.passages
        ],
        "types": sorted(types),
        "affordances": sorted(affordances),
    }


def _judged(node: Room | Region) -> Json:
    facts = {"id": str(node.id), "confidence": node.confidence, "corrected": node.corrected}
    return facts | {"unsure": node.confidence < DOUBT, "confidenceColor": colors.of_confidence(node.confidence)}


def _room(room: Room, number: int, levels: dict[int, float]) -> Json:
    return _judged(room) | {
        "type": room.type,
        "name": room.name,
        "floor": str(room.floor),
        "level": level_of(room) if room.center else levels[room.floor],
        "center": room.center,
        "outline": room.outline,
        "triangles": triangles_in(room.outline).tolist(),
        "alternatives": [f"{own.type} {own.confidence:.0%}" for own in room.alternatives],
        "color": colors.of_number(number),
    }


def _region(region: Region, graph: SceneGraph) -> Json:
    filled = [o for o in graph.children(region) if colors.is_filled(o, graph)]
    outline = shapely.get_coordinates(hull(Boxes.of(filled).corners()))[:-1].round(3).tolist() if filled else []
    facts = {"room": str(region.room), "affordance": region.affordance, "area": region.area, "center": region.centroid}
    return _judged(region) | facts | {"outline": outline, "color": colors.of_affordance(region.affordance)}


def _object(o: Object, graph: SceneGraph) -> Json:
    holder = graph.holder(o)
    return {
        "id": str(o.id),
        "label": o.label,
        "thing": o.thing,
        "region": o.region,
        "center": o.center,
        "size": o.size,
        "yaw": o.yaw or 0,
        "filled": colors.is_filled(o, graph),
        "inWall": o.thing in role("door") | role("window"),
        "holder": f"{on_or_in(o, holder)} the {holder.label}" if holder else None,
        "uses": o.affordances,
    }


def _walls(graph: SceneGraph, levels: dict[int, float]) -> Iterator[Json]:
    """A tall one is on each floor that it passes."""
    for floor, level in levels.items():
        parts = [
            part for part in graph.structure if (part.thing or part.label) == "wall" and part.floor in (None, floor)
        ]
        walls = Walls.of(parts, THIN if any(part.yaw is None and not part.trace for part in parts) else THICKEST)
        walls = walls.at(level) if len(levels) > 1 else walls
        for line, thickness in zip(walls.lines.tolist(), walls.thickness.tolist(), strict=True):
            yield {"floor": str(floor), "line": line, "thickness": thickness}
