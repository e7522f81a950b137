"""A graph's rooms as rooms JSONL, to train on."""

from collections import defaultdict

from roomgraph.datasets.rooms import Answer, LabelledRoom, RegionLabel, as_line
from roomgraph.graph import SceneGraph
from roomgraph.scene import Scene, SceneObject


def dumps(graph: SceneGraph) -> bytes:
    structure = defaultdict(list)
    for part in graph.structure:
        structure[part.room].append(part)
    lines = []
    for room in graph.rooms:
        if members := graph.objects_in(room):
            objects = (
                SceneObject(o.id, o.label, o.center, o.size, o.yaw, o.centroid) for o in (*members, *structure[room.id])
            )
            regions = (RegionLabel(r.affordance, tuple(o.id for o in graph.children(r))) for r in graph.children(room))
            scene = Scene(id=f"{graph.id}/{room.id}", objects=tuple(objects))
            lines.append(as_line(LabelledRoom(scene, Answer(room.type, tuple(regions)), graph.id)))
    return b"".join(lines)
