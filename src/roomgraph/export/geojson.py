"""The floor plan as GeoJSON. Its coordinates are the graph's, in metres, and not longitude and latitude."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
import shapely

from roomgraph.api.graph import SceneGraph
from roomgraph.core.nodes import Room
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import hull
from roomgraph.geometry.walls import THICKEST, wall_lines
from roomgraph.navigation.obstacles import level_of

SIGNATURE = rb'\{"type":"FeatureCollection","generator":"roomgraph"'


def dumps(graph: SceneGraph) -> bytes:
    features = [feature for room in graph.rooms for feature in _of_room(room, graph)]
    for way in graph.passages:
        facts = {"rooms": list(map(str, way.rooms)), "kind": way.kind, "confidence": way.confidence}
        features.append(_feature("passage", shapely.Point(way.position[:2]), graph.room(way.rooms[0]).floor, facts))
    levels = {room.floor: level_of(room) for room in graph.rooms}
    for wall in (part for part in graph.structure if part.thing == "wall" and part.size):
        lines, base = (
            np.reshape(wall_lines(wall, THICKEST), (-1, 2, 2)),
            wall.center[2] - (wall.size or (0, 0, 0))[2] / 2,
        )
        floor = (
            min(levels, key=lambda number: abs(levels[number] - base), default=0) if wall.floor is None else wall.floor
        )
        if len(lines):
            features.append(_feature("wall", shapely.multilinestrings(lines), floor, {"id": str(wall.id)}))
    head = {"type": "FeatureCollection", "generator": "roomgraph", "name": str(graph.id), "units": "m"}
    return msgspec.json.encode(head | {"features": features}) + b"\n"


def _of_room(room: Room, graph: SceneGraph) -> Iterator[dict[str, Any]]:
    facts = {"id": str(room.id), "name": room.name, "type": room.type, "confidence": room.confidence}
    yield _feature("room", shapely.Polygon(room.outline) if len(room.outline) > 2 else None, room.floor, facts)
    for region in graph.children(room):
        members = graph.children(region)
        boxes, within = Boxes.of(members), {"room": str(room.id)}
        facts = {"id": region.id, "affordance": region.affordance, "area": region.area, "confidence": region.confidence}
        yield _feature("region", hull(boxes.corners()), room.floor, facts | within)
        for o, footprint in zip(members, shapely.polygons(boxes.corners(0.02)), strict=True):
            facts = {"id": str(o.id), "label": o.label, "thing": o.thing, "region": region.id, "z": o.center[2]}
            yield _feature("object", footprint if o.size else shapely.Point(o.center[:2]), room.floor, facts | within)


def _feature(layer: str, shape: shapely.Geometry | None, floor: int, facts: dict[str, Any]) -> dict[str, Any]:
    """Rings run anticlockwise, as the format asks."""
    if shape is not None:
        shape = shapely.transform(shapely.orient_polygons(shape), lambda xy: xy.round(4))
    geometry = None if shape is None else msgspec.Raw(shapely.to_geojson(shape))
    return {"type": "Feature", "geometry": geometry, "properties": {"layer": layer, "floor": floor} | facts}
