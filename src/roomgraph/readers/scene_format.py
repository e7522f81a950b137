"""A document as a scene: the scene format, or any plain list of objects. From a file and from Python it is the same."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.readers.measures import in_frame
from roomgraph.readers.options import Options, read_options
from roomgraph.readers.plain_list import objects_of
from roomgraph.readers.records import find_records
from roomgraph.readers.tidying import tidied

_OWN_KEYS, _OWN_FIELDS = frozenset(SceneData.__struct_fields__), frozenset(SceneObject.__struct_fields__)


def scene_from_mapping(mapping: Mapping[str, Any], options: Options) -> SceneData:
    return tidied(parse_scene(mapping, options), options)


def parse_scene(document: Any, options: Options, id: Id = "scene") -> SceneData:
    """With the `up` and `units` that it states applied, unless the options overrule them."""
    with suppress(msgspec.ValidationError, AttributeError, TypeError, UnicodeError):
        is_plain = (
            document.keys() <= _OWN_KEYS and set().union(*document["objects"]) <= _OWN_FIELDS
            if "objects" in document
            else False
        )
        if is_plain and not options.fields:  # the scene format itself needs no looking into
            return msgspec.convert({"id": id, **document}, SceneData, strict=False)
    try:
        data = msgspec.to_builtins(document, enc_hook=_plain)
    except (TypeError, RecursionError, UnicodeError, OverflowError) as error:
        raise RoomgraphError(f"not a scene: {error}") from None
    head = data if isinstance(data, dict) else {}
    up = None if options.up is not None else _stated(head, "up", "up_axis", "upAxis")
    stated = read_options(up=up, units=None if options.unit is not None else _stated(head, "units", "unit"))
    objects, notes = objects_of(find_records(data, options.fields), options._replace(up=options.up or stated.up))

    is_ours = isinstance(head.get("objects"), list | tuple) and not _has_other_rooms(head)
    own = {key: head[key] for key in _OWN_KEYS & head.keys() if is_ours or (key == "id" and _stated(head, key))}
    scene = files.convert({"id": id} | own | {"objects": ()}, SceneData, strict=False)
    return in_frame(structs.replace(scene, objects=tuple(objects), notes=scene.notes + notes), stated)


def _stated(head: Mapping[str, Any], *keys: str) -> Any:
    """In a mapping by name, "unit" may be an object."""
    return next((head[key] for key in keys if head.get(key) is not None and not isinstance(head[key], dict)), None)


def _has_other_rooms(head: Mapping[str, Any]) -> bool:
    """Whether its `rooms` are not the scene format's, which each have an id."""
    rooms = head.get("rooms", ())
    return not isinstance(rooms, list | tuple) or not all(isinstance(room, dict) and "id" in room for room in rooms)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    try:
        return value.tolist()  # NumPy's and PyTorch's arrays
    except AttributeError:
        raise TypeError(f"it holds a {type(value).__name__}") from None
