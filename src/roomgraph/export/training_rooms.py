"""A graph's rooms as rooms JSONL, to train on."""

from collections import defaultdict

import msgspec

from roomgraph.api.graph import SceneGraph
from roomgraph.core.scene import SceneObject


def dumps(graph: SceneGraph) -> bytes:
    structure = defaultdict(list)
    for part in graph.structure:
        structure[part.room].append(part)
    lines = []
    for room in graph.rooms:
        regions = [
            {"affordance": r.affordance, "objects": [o.id for o in graph.children(r)]} for r in graph.children(room)
        ]
        boxes = (*graph.objects_in(room), *structure[room.id])
        objects = [SceneObject(o.id, o.label, o.center, o.size, o.yaw, o.centroid) for o in boxes]
        if regions:
            head = {"id": f"{graph.id}/{room.id}", "place": graph.id, "room_type": room.type}
            lines.append(head | {"regions": regions, "objects": objects})
    return msgspec.json.Encoder().encode_lines(lines)
