"""A flat CSV of the objects, with their rooms and regions."""

import csv
import io
import re

from roomgraph.api.graph import SceneGraph

SIGNATURE = "id,label,x,y,z,size_x,size_y,size_z,yaw,room,room_type,floor,region,affordance,area"
HEADER = f"{SIGNATURE},affordances,common_rooms,thing"


def dumps(graph: SceneGraph) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER.split(","))
    for o in graph.objects:
        region, room = graph.parent(o), graph.room_of(o)
        row = [o.id, o.label, *o.center, *(o.size or [None] * 3), o.yaw, room.id, room.type, room.floor]
        row += [region.id, region.affordance, region.area, "; ".join(o.affordances), "; ".join(o.common_rooms), o.thing]
        writer.writerow(map(_as_text, row))
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    """A terminal would obey a control code, and a spreadsheet run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
