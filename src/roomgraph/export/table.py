"""A flat CSV of the objects, with their rooms and regions."""

import csv
import io

from roomgraph.api.graph import SceneGraph

HEADER = "id label x y z size_x size_y size_z yaw room room_type floor region affordance area affordances common_rooms"


def dumps(graph: SceneGraph) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER.split())
    for o in graph.objects:
        region, room = graph.parent(o), graph.room_of(o)
        row = [o.id, o.label, *o.center, *(o.size or [None] * 3), o.yaw, room.id, room.type, room.floor]
        row += [region.id, region.affordance, region.area, "; ".join(o.affordances), "; ".join(o.common_rooms)]
        writer.writerow(map(_as_text, row))
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe in front keeps it text."""
    is_formula = isinstance(cell, str) and (
        cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    )
    return f"'{cell}" if is_formula else cell
