"""The scene format, or a bare list of its objects."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.source import Source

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


def scene_from_mapping(mapping: Mapping[str, Any]) -> SceneData:
    try:
        data = msgspec.to_builtins(mapping, enc_hook=_plain)
    except (TypeError, RecursionError) as error:
        raise RoomgraphError(f"not a scene: {error}") from None
    objects = data.get("objects") if isinstance(data, dict) else None
    for item in objects if isinstance(objects, list | tuple) else ():
        if isinstance(item, dict) and not isinstance(label := item.get("label", ""), str | list | dict):
            item["label"] = "" if label is None else str(label)  # a class number, or none
    return files.convert(data, SceneData, strict=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    try:
        return value.tolist()  # NumPy's and PyTorch's arrays
    except AttributeError:
        raise TypeError(f"it holds a {type(value).__name__}") from None


def read(source: Source) -> SceneData:
    data = {"objects": source.json} if isinstance(source.json, list) else source.json
    if not isinstance(data, dict):
        raise RoomgraphError("not a scene: expected a JSON object with `objects`")
    scene = scene_from_mapping(data if "id" in data else data | {"id": source.name})
    fields = {*data, *(name for o in data["objects"][:100] for name in o)}
    if ignored := sorted(name for name in fields if name.lower() in _LOOKALIKES and name not in _FIELDS):
        note = f"{', '.join(ignored)}: not read. Objects take size, yaw, score and room; the reader takes the frame"
        return structs.replace(scene, notes=(*scene.notes, note))
    return scene
