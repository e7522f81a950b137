"""The scene format, or a bare list of its objects."""

from msgspec import structs

from roomgraph.errors import RoomgraphError
from roomgraph.readers.source import Source
from roomgraph.scene import Scene

_FIELDS = {"size", "yaw", "score", "room"}
_LOOKALIKES = _FIELDS | {
    "dimensions",
    "extent",
    "extents",
    "rotation",
    "confidence",
    "room_id",
    "room_name",
    "up",
    "units",
}


def read(source: Source) -> Scene:
    data = {"objects": source.json} if isinstance(source.json, list) else source.json
    if not isinstance(data, dict):
        raise RoomgraphError("not a scene: expected a JSON object with `objects`")
    scene = Scene.from_dict(data if "id" in data else data | {"id": source.name})
    fields = {*data, *(name for o in data["objects"][:100] for name in o)}
    if ignored := sorted(name for name in fields if name.lower() in _LOOKALIKES and name not in _FIELDS):
        note = f"{', '.join(ignored)}: not read. Objects take size, yaw, score and room; a frame, --up and --units"
        return structs.replace(scene, notes=(*scene.notes, note))
    return scene
