"""Flat CSVs: of the objects with their rooms and regions, and of the passages."""

import csv
import io
import re
from collections.abc import Sequence

from roomgraph.api.graph import SceneGraph

SIGNATURE = "id,label,x,y,z,size_x,size_y,size_z,yaw,room,room_type,floor,region,affordance,area"
HEADER = f"{SIGNATURE},affordances,common_rooms,thing,holder"
PASSAGES_HEADER = "room,room_type,floor,to_room,to_room_type,to_floor,kind,x,y,z,confidence"


def dumps(graph: SceneGraph) -> bytes:
    rows = []
    for o in graph.objects:
        region, room = graph.parent(o), graph.room_of(o)
        row = [o.id, o.label, *o.center, *(o.size or [None] * 3), o.yaw, room.id, room.type, room.floor]
        row += [region.id, region.affordance, region.area, "; ".join(o.affordances), "; ".join(o.common_rooms), o.thing]
        rows.append([*row, o.holder])
    return _table(HEADER, rows)


def dumps_passages(graph: SceneGraph) -> bytes:
    rows = []
    for way in graph.passages:
        ends = [cell for room in map(graph.room, way.rooms) for cell in (room.id, room.type, room.floor)]
        rows.append([*ends, way.kind, *way.position, way.confidence])
    return _table(PASSAGES_HEADER, rows)


def _table(header: str, rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *(map(_as_text, row) for row in rows)])
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    """A terminal would obey a control code, and a spreadsheet run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
