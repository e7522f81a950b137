"""A graph's rooms as rooms JSONL, to train on."""

from collections import defaultdict

import msgspec

from roomgraph.api.graph import SceneGraph
from roomgraph.core.nodes import Object, Structure
from roomgraph.core.scene import SceneObject
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import thing_named


def _read_as(o: Object | Structure) -> str | None:
    """What the label was read as, unless it says so itself. The user's table of labels is not at hand in training."""
    thing = thing_named(o.label)
    return None if o.thing == (thing.names[0] if thing else normalize(o.label)) else o.thing


def dumps(graph: SceneGraph) -> bytes:
    structure = defaultdict(list)
    for part in graph.structure:
        structure[part.room].append(part)
    lines = []
    for room in graph.rooms:
        regions = [
            {"affordance": r.affordance, "objects": [o.id for o in graph.children(r)]} for r in graph.children(room)
        ]
        boxes: list[Object | Structure] = [*graph.objects_in(room), *structure[room.id]]
        objects = [SceneObject(o.id, o.label, o.center, o.size, o.yaw, o.centroid, read_as=_read_as(o)) for o in boxes]
        if regions:
            head = {"id": f"{graph.id}/{room.id}", "place": graph.id, "room_type": room.type}
            lines.append(head | {"regions": regions, "objects": objects})
    return msgspec.json.Encoder().encode_lines(lines)
