"""Where a JSON or YAML document keeps its objects, and what each one's fields are called."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.text import squeezed
from roomgraph.readers.field_names import Columns, find_fields, has_a_place
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.vocabulary import plain_name

DEEPEST, MOST_FIELDS, MOST_KINDS = 4, 400, 200
"""How far down fields and lists are looked for, how many fields of one object, and in how many unlike objects."""
_NO_OBJECTS = ("skipped", "cameras", "poses", "trajectory", "frames", "edges", "relationships", "waypoints", "places")
STRUCTURE_LISTS = ("wall", "door", "window", "opening")

Path = tuple[Any, ...]
"""The keys and indexes that lead to a value."""


class Record(NamedTuple):
    fields: Any
    """A mapping, unless the document is wrong."""
    key: Any = None
    """Its key, in a mapping of objects."""
    label: str | None = None
    room: Any = None
    """Those that its list stands for."""


class Layout(NamedTuple):
    """The fields that some records have between them."""

    paths: list[Path]
    names: list[str]
    columns: Columns


def is_numbers(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(type(own) in (int, float) for own in value[:32])


def at(fields: Any, path: Path) -> Any:
    try:
        for step in path:
            fields = fields[step]
    except (LookupError, TypeError):
        return None
    return fields


def layout_of(records: list[Record], chosen: Mapping[str, str]) -> Layout:
    kinds = {
        tuple(own for own, value in r.fields.items() if value is not None): r
        for r in records
        if isinstance(r.fields, dict)
    }
    found: dict[tuple[Path, str], bool] = {}
    for record in islice(kinds.values(), MOST_KINDS):
        found |= {(path, name): is_many for path, name, is_many in islice(_walk(record.fields, (), ""), MOST_FIELDS)}
    paths, names = [path for path, _ in found], [name for _, name in found]
    columns = find_fields(names, chosen, [column for column, is_many in enumerate(found.values()) if is_many])
    values = {field: _first_value(paths[column], records) for field, column in columns.items() if field in _FITS}
    return Layout(
        paths,
        names,
        {field: own for field, own in columns.items() if field not in values or _FITS[field](values[field])},
    )


def _walk(value: Any, path: Path, name: str) -> Iterator[tuple[Path, str, bool]]:
    """Each value's path and name, and whether it holds others. A vector's numbers are named x, y, z and w."""
    if not isinstance(value, dict | list | tuple):
        if value is not None:
            yield path, name, False
        return
    if path:
        yield path, name, True
    if is_numbers(value) and len(value) == 7 and squeezed(name).endswith("pose"):
        parts = [f"position.{axis}" for axis in "xyz"] + [f"orientation.{axis}" for axis in "xyzw"]
        yield from (((*path, index), f"{name}.{part}", False) for index, part in enumerate(parts))
    if isinstance(value, dict) and len(path) < DEEPEST:
        for key, own in islice(value.items(), MOST_FIELDS):
            yield from _walk(own, (*path, key), f"{name}.{key}".lstrip("."))
    elif (
        not isinstance(value, dict)
        and len(value) in (3, 4)
        and not any(isinstance(v, dict | list | tuple) for v in value)
    ):
        yield from (((*path, index), f"{name}.{axis}", False) for index, axis in enumerate("xyzw"[: len(value)]))


def _are_points(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 1 and all(map(_is_a_point, value[:8]))


def _is_a_point(value: Any) -> bool:
    return {"x", "y", "z"} <= value.keys() if isinstance(value, dict) else is_numbers(value) and len(value) == 3


def _is_a_matrix(value: Any) -> bool:
    if is_numbers(value):
        return len(value) == 16
    return (
        isinstance(value, list | tuple) and len(value) == 4 and all(is_numbers(row) and len(row) == 4 for row in value)
    )


_FITS = {
    "corners": _are_points,
    "box": lambda value: is_numbers(value) and len(value) in (6, 7),
    "matrix": _is_a_matrix,
    "axes": lambda value: len(value) == 9 if is_numbers(value) else _are_points(value) and len(value) == 3,
}


def _first_value(path: Path, records: list[Record]) -> Any:
    """It shows which compound field this is. A "bbox" may be corners, six numbers, or a picture's four."""
    return next((own for record in records if (own := at(record.fields, path))), None)


def find_records(document: Any, chosen: Mapping[str, str]) -> list[Record]:
    """The objects of a bare list, of a list under any key, or of a mapping by id or by name."""
    if "objects" in chosen:
        listed = at(document, tuple(chosen["objects"].split(".")))
        if not isinstance(listed, dict | list):
            raise RoomgraphError(f"it has no list called {chosen['objects']!r}")
        return _records(listed)
    if not isinstance(document, dict) or isinstance(document.get("objects"), list | tuple):
        own = _records(document["objects"] if isinstance(document, dict) else document)
        return _rooms_objects(own, 0) or own + _structure_beside(document)
    if rows := _transposed(document):
        return rows
    lists = dict(_lists(document, "", 0))
    labelled = [name for name, records in lists.items() if _is_labelled(records)]
    if len(labelled) > 1:
        raise RoomgraphError(
            f'it has several lists of objects: {", ".join(labelled[:10])}. Say which with `fields="objects=NAME"`'
        )
    if lists:
        return lists[labelled[0] if labelled else next(iter(lists))] + _structure_beside(document) * ("" not in lists)
    candidates = [own for own in document.values() if isinstance(own, list | dict) and own]
    nested = [own for own in candidates if all(isinstance(r.fields, dict) for r in _records(own))]
    is_one = has_a_place(layout_of([Record(document)], {}).columns)
    return [Record(document)] if is_one else _records(max(nested, key=len) if nested else document)


def _transposed(document: dict[Any, Any]) -> list[Record]:
    """If it has a list or a mapping for each field, as a detector's arrays and pandas' JSON do."""
    columns = {re.sub(r"((?<=x)es|(?<=ss)es|(?<!s)s)(?=$|_)", "", str(key)): own for key, own in document.items()}
    columns = {key: dict(enumerate(own)) if isinstance(own, list | tuple) else own for key, own in columns.items()}
    label = find_fields(list(columns), {}).get("label")
    labels = None if label is None else list(columns.values())[label]
    if not isinstance(labels, dict) or not all(isinstance(own, str | int) for own in labels.values()):
        return []
    whole = {key: own for key, own in columns.items() if isinstance(own, dict) and own.keys() == labels.keys()}
    limits.check(len(labels), limits.SCENE_OBJECTS, "objects in a scene")
    rows = [Record({key: own[row] for key, own in whole.items()}) for row in labels]
    return rows if _is_placed(rows) else []


def _records(listed: Any) -> list[Record]:
    """A bare position stands for an object, and so does each of a name's several."""
    if not isinstance(listed, dict | list | tuple):
        raise RoomgraphError("not a list of objects")
    limits.check(len(listed), limits.SCENE_OBJECTS, "objects in a scene")
    if not isinstance(listed, dict):
        return [Record(own) for own in listed]
    records = []
    for key, own in listed.items():
        if isinstance(own, list | tuple) and own and not is_numbers(own):
            group = (
                Record(None, room=key)
                if room_type_named(str(key)) and _is_labelled(_records(own))
                else Record(None, label=str(key))
            )
            records += [group._replace(fields=_as_mapping(each)) for each in own]
            limits.check(len(records), limits.SCENE_OBJECTS, "or more objects")
        elif isinstance(own, dict | list | tuple) and own:
            records.append(Record(_as_mapping(own), key))
    return records


def _as_mapping(value: Any) -> Any:
    return {"center": value} if is_numbers(value) else value


def _is_placed(records: list[Record]) -> bool:
    """Whether nearly all of the first few have a position."""
    placed = [has_a_place(layout_of([record], {}).columns) for record in records[:8]]
    return bool(placed) and 4 * sum(placed) >= 3 * len(placed)


def _is_labelled(records: list[Record]) -> bool:
    return not {"label", "classes"}.isdisjoint(layout_of(records[:8], {}).columns)


def _lists(document: dict[Any, Any], name: str, depth: int) -> Iterator[tuple[str, list[Record]]]:
    """Each list or mapping of things that have positions, by its path."""
    inner: list[tuple[str, list[Record]]] = []
    for key, own in islice(document.items(), 50):
        path = f"{name}.{key}".lstrip(".")
        if squeezed(str(key)) in _NO_OBJECTS or not isinstance(own, dict | list) or is_numbers(own):
            continue
        if isinstance(own, dict) and key != "rooms":
            inner += _lists(own, path, depth + 1) if depth < DEEPEST and not _is_placed([Record(own)]) else ()
        elif not room_type_named(str(key)) and not _names_its_objects(key, own):
            records = _rooms_objects(_records(own), depth) or ([] if key == "rooms" else _records(own))
            inner += [(path, records)] if _is_placed(records) else []
    if inner:
        yield from inner
    elif records := _rooms_objects(_records(document), depth):
        yield name, records
    elif _is_placed(_records(document)):
        yield name, _records(document)


def _names_its_objects(key: Any, listed: Any) -> bool:
    """As "chairs" does. A list called "boxes" may well hold anything."""
    return bool(plain_name(str(key))) and (
        plain_name(str(key)) in STRUCTURE_LISTS or not _is_labelled(_records(listed))
    )


def _rooms_objects(rooms: list[Record], depth: int) -> list[Record]:
    """If the records are rooms that each list their objects, all those objects."""
    if any(isinstance(at(floor.fields, ("rooms",)), list) for floor in rooms[:8]):  # they are floors
        rooms = [own for floor in rooms for own in _records(at(floor.fields, ("rooms",)) or [])]
    found: list[Record] = []
    if depth > DEEPEST or not any(_own_list(room) for room in rooms[:8]):
        return found
    uses = Counter[str]()
    for number, room in enumerate(rooms, 1):
        name = next(filter(None, (at(room.fields, (key,)) for key in ("name", "room", "id", "type"))), room.key)
        uses[str(name)] += 1
        name = f"room_{number}" if not name else name if uses[str(name)] == 1 else f"{name} {uses[str(name)]}"
        found += [own._replace(room=name) for own in _records(_own_list(room) or [])]
        limits.check(len(found), limits.SCENE_OBJECTS, "or more objects")
    return found


def _own_list(room: Record) -> Any:
    lists = (at(room.fields, (key,)) for key in ("objects", "items", "furniture"))
    return next((own for own in lists if isinstance(own, list | dict) and _is_placed(_records(own))), None)


def _structure_beside(document: Any) -> list[Record]:
    """Those of lists called "walls", "doors" and "windows"."""
    lists = {name: at(document, (f"{name}s",)) for name in STRUCTURE_LISTS}
    own = {name: _records(listed) for name, listed in lists.items() if isinstance(listed, list)}
    return [record._replace(label=name) for name, records in own.items() if _is_placed(records) for record in records]
