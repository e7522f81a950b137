"""The scene format, or a bare list of its objects: in a file, or as a mapping in Python."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.core.text import squeezed
from roomgraph.readers.field_names import FIELD_NAMES
from roomgraph.readers.measures import in_frame
from roomgraph.readers.options import Options, read_options
from roomgraph.readers.tidying import tidied

_OWN_KEYS, _OWN_FIELDS = frozenset(SceneData.__struct_fields__), frozenset(SceneObject.__struct_fields__)
_ALSO_UNDER_OTHER_NAMES = {"room": (int, str), "floor": (int, str), "score": (int, float), "scene": (int, str)}
_NOT_READ = {"size", "yaw", "dimensions", "extent", "extents", "rotation"}
"""Their conventions differ too much to guess: an extent may be half a size, and a rotation may be anything."""


def scene_from_mapping(mapping: Mapping[str, Any], options: Options) -> SceneData:
    """The same scene as the mapping would give from a file."""
    return tidied(parse_scene(mapping, options), options)


def parse_scene(mapping: Mapping[str, Any], options: Options) -> SceneData:
    """With the `up` and `units` that it states applied, unless the options overrule them."""
    with suppress(msgspec.ValidationError, AttributeError, TypeError, UnicodeError):
        if mapping.keys() <= _OWN_KEYS and set().union(*mapping.get("objects", ())) <= _OWN_FIELDS:
            return msgspec.convert(mapping, SceneData, strict=False)  # plain data needs no copy to be tidied in
    try:
        data = msgspec.to_builtins(mapping, enc_hook=_plain)  # a copy, which may be changed
    except (TypeError, RecursionError, UnicodeError) as error:
        raise RoomgraphError(f"not a scene: {error}") from None
    if not isinstance(data, dict):
        data = {"objects": data}
    listed = data.get("objects")
    objects = [o for o in listed if isinstance(o, dict)] if isinstance(listed, list | tuple) else []
    for o in objects:
        if not isinstance(o.get("label", ""), str | list | dict):
            o["label"] = "" if o["label"] is None else str(o["label"])  # a class number, or none
    other_keys = set().union(*objects) - _OWN_FIELDS
    notes = _read_other_keys(objects, sorted(map(str, other_keys))) if other_keys else []
    scene = files.convert(data, SceneData, strict=False)
    if notes:
        scene = structs.replace(scene, notes=(*scene.notes, *notes))
    up = None if options.up is not None else data.get("up", data.get("up_axis"))
    units = None if options.unit is not None else data.get("units", data.get("unit"))
    return scene if up is None and units is None else in_frame(scene, read_options(up=up, units=units))


def _read_other_keys(objects: list[dict[str, Any]], keys: list[str]) -> list[str]:
    """Give the objects the fields that they hold under other names, as `storey` for `floor`. Gives any notes."""
    key_of = {squeezed(key): key for key in keys}
    for field, types in _ALSO_UNDER_OTHER_NAMES.items():
        for key in (key_of[name] for name in FIELD_NAMES[field] if name in key_of):
            for o in objects:
                if o.get(field) is None and type(o.get(key)) in types:
                    o[field] = o[key]
    scenes = {str(o["scene"]) for o in objects if o.get("scene") is not None}
    if len(scenes) > 1:
        raise RoomgraphError(
            f"its objects are of {len(scenes)} scenes, such as {min(scenes)!r} and {max(scenes)!r}; "
            "give each on its own, or as a line of JSONL"
        )
    unread = [key for key in keys if key.lower() in _NOT_READ]
    return [f"{', '.join(unread)}: not read. A box takes `size`, its full extent, and `yaw`"] if unread else []


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    try:
        return value.tolist()  # NumPy's and PyTorch's arrays
    except AttributeError:
        raise TypeError(f"it holds a {type(value).__name__}") from None
