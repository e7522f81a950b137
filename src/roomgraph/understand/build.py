"""From a scene to its graph."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from roomgraph import limits
from roomgraph.errors import blaming
from roomgraph.files import StrPath
from roomgraph.graph import Alternative, Object, Region, Room, SceneGraph, Skipped, Structure
from roomgraph.labels import is_structure
from roomgraph.model.features import Boxes
from roomgraph.model.rooms import Model, Opinion, bundled_model, load_model
from roomgraph.scene import Box, Id, Scene, SceneObject, Vec3
from roomgraph.understand.affordances import facts
from roomgraph.understand.glance import glance
from roomgraph.understand.regions import Interpretation, interpret
from roomgraph.understand.rooms import Space, find_rooms, one_room
from roomgraph.understand.selection import MIN_SCORE, select
from roomgraph.understand.shapes import Shape, shapes

ALTERNATIVE = 0.1
"""The least confidence at which a room's other types are listed."""


def build(
    scene: Scene | Mapping[str, Any],
    single_room: bool = False,
    *,
    min_score: float = MIN_SCORE,
    model: Model | StrPath | None = None,
) -> SceneGraph:
    """Find a scene's rooms, their types and their regions. Any thread may call this.

    Args:
        scene: a `Scene`, or a mapping in the scene format.
        single_room: take all the objects as one room's.
        min_score: detections with a lower `score` are skipped.
        model: a folder that `roomgraph train` wrote, or what `load_model` made of one.
    """
    scene = scene if isinstance(scene, Scene) else Scene.from_dict(scene)
    model = model if isinstance(model, Model) else load_model(model) if model else bundled_model()
    kept, left_out = select(scene.objects, min_score)
    rooms, regions, parent = _understand(scene, kept, single_room, model) if kept else ([], [], {})
    objects, structure = _leaves(kept, parent, model)
    unknown = (label for label in {o.label for o in objects} if not model.labels.understands(label))
    return SceneGraph(
        id=scene.id,
        transform=scene.transform,
        rooms=tuple(rooms),
        regions=tuple(regions),
        objects=objects,
        structure=structure,
        skipped=tuple(Skipped(id=o.id, label=o.label, reason=reason, center=o.center) for o, reason in left_out),
        unknown_labels=tuple(sorted(unknown)),
        notes=scene.notes if objects else (*scene.notes, "no labelled objects are left, so there are no regions"),
    )


def _understand(
    scene: Scene, objects: Sequence[SceneObject], single_room: bool, model: Model
) -> tuple[list[Room], list[Region], dict[int, Id]]:
    """The rooms, the regions, and each row's parent: an object's region, or a wall's room."""
    boxes = Boxes.of(objects)
    several_rooms, opinion = glance(scene, boxes)
    layout = one_room(objects) if single_room else find_rooms(objects, boxes, scene.room_marks, several_rooms)
    rooms, regions, parent = [], [], {}
    for space, shape in zip(layout.spaces, shapes(layout, objects, boxes), strict=True):
        types, groups = _interpret(space, boxes, model, opinion)
        rooms.append(_room(space, shape, types))
        parent.update(dict.fromkeys(space.rows.tolist(), space.id))
        for number, group in enumerate(sorted(groups, key=lambda g: (-len(g.rows), min(g.rows))), 1):
            id, rows = f"{space.id}/{number}", space.rows.take(group.rows).tolist()
            centroid = centroid_of([objects[row] for row in rows])
            regions.append(Region(id, space.id, group.affordance, _round(group.confidence), centroid))
            parent.update(dict.fromkeys(rows, id))
    return rooms, regions, parent


def _interpret(space: Space, boxes: Boxes, model: Model, opinion: Opinion | None) -> Interpretation:
    """`opinion` is the bundled model's, of the whole scene. That model also does what a user's was not trained for."""
    if not len(space.rows):
        return Interpretation([("other", 0.0)], [])
    if len(space.rows) > limits.ROOM_OBJECTS:
        with blaming(space.id):
            limits.check(len(space.rows), limits.ROOM_OBJECTS, "objects in a room")
    if len(space.rows) < len(boxes):
        boxes, opinion = boxes[space.rows], None
    if model is bundled_model():
        return interpret(boxes, model, opinion)
    own = interpret(boxes, model)
    general = own if own.types and model.card.affordances else interpret(boxes, bundled_model(), opinion)
    return Interpretation(own.types or general.types, own.regions or general.regions)


def _room(space: Space, shape: Shape, types: Sequence[tuple[str, float]]) -> Room:
    name, confidence = types[0]
    others = tuple(Alternative(other, _round(chance)) for other, chance in types[1:4] if chance >= ALTERNATIVE)
    return Room(space.id, name, _round(confidence), shape.floor, others, shape.center, shape.outline, shape.connections)


def _leaves(
    kept: Iterable[SceneObject], parent: Mapping[int, Id], model: Model
) -> tuple[tuple[Object, ...], tuple[Structure, ...]]:
    objects, structure = [], []
    for row, o in enumerate(kept):
        box = o.id, o.label, o.center, o.size, o.yaw, o.centroid, o.score, o.trace
        if is_structure(o.label):
            structure.append(Structure(*box, parent.get(row)))
        else:
            affordances, common_rooms = facts(o.label, model)
            objects.append(Object(*box, region=str(parent[row]), affordances=affordances, common_rooms=common_rooms))
    return tuple(objects), tuple(structure)


def centroid_of(members: Sequence[Box]) -> Vec3:
    """As in the paper: the plain mean of the objects' own centroids."""
    if len(members) == 1:
        return members[0].centroid or members[0].center
    x, y, z = map(sum, zip(*[o.centroid or o.center for o in members], strict=True))
    return round(x / len(members), 6), round(y / len(members), 6), round(z / len(members), 6)


def _round(confidence: float) -> float:
    return min(round(confidence, 3), 1.0)
