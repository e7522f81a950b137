"""What every scene goes through, whether it comes from a file or from a mapping."""

import unicodedata

from msgspec import structs

from roomgraph.core.scene import Id, SceneData
from roomgraph.readers.measures import in_frame, in_usual_measures
from roomgraph.readers.names import map_labels, name_objects
from roomgraph.readers.options import Options

MISSING = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null", "none"])
NO_ROOM = MISSING | {"-1", "-1.0"}


def tidied(scene: SceneData, options: Options) -> SceneData:
    scene = in_frame(scene, options)
    if any(o.room is not None or o.floor is not None for o in scene.objects):
        objects = [
            structs.replace(o, room=_name(o.room, NO_ROOM), floor=_name(o.floor, MISSING)) for o in scene.objects
        ]
        rooms = [
            structs.replace(room, id=_composed(room.id), connections=tuple(map(_composed, room.connections)))
            for room in scene.rooms
        ]
        scene = structs.replace(scene, objects=tuple(objects), rooms=tuple(rooms))
    scene = name_objects(in_usual_measures(scene), options.names.by_key)
    return map_labels(scene, options.names.by_name) if options.names.by_name else scene


def _name(id: Id | None, nothing: frozenset[str]) -> Id | None:
    return None if id is None or str(id).strip().lower() in nothing else _composed(id)


def _composed(id: Id) -> Id:
    """macOS writes "ü" as a "u" and an accent, where others write one character."""
    return unicodedata.normalize("NFC", id) if isinstance(id, str) else id
