"""Objects from the records of any plain list, whatever their fields are called."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneObject
from roomgraph.geometry.frames import axis_name
from roomgraph.readers.box_fields import settled_sides, shape_of, with_true_sizes
from roomgraph.readers.field_names import (
    COMPOUND,
    Columns,
    cannot_tell,
    find_fields,
    is_a_length,
    lacking,
    scale_of_field,
)
from roomgraph.readers.numbers import NumberStyle
from roomgraph.readers.options import Options
from roomgraph.readers.records import STRUCTURE_LISTS, Layout, Path, Record, at, is_numbers, layout_of
from roomgraph.readers.tidying import MISSING
from roomgraph.vocabulary.labels import is_vague
from roomgraph.vocabulary.vocabulary import plain_name

NAMES = ("id", "label", "room", "floor", "scene")
_AS_THEY_ARE = ("centroid", "trace", "read_as", "holder", "first_seen", "last_seen")
NOWHERE: Path = (None,)
UPRIGHT = 0.05
"""A quaternion turns about one axis if its parts along the other two are under this."""


class _Plan(NamedTuple):
    """How to read the records of one list."""

    paths: dict[str, Path]
    """By field."""
    corner_order: list[int] | None
    """Where six bare numbers have two corners. None if they are a centre and a size."""
    scales: dict[str, float]
    """By field, where its name gives its unit."""
    notes: tuple[str, ...]


def objects_of(records: list[Record], options: Options) -> tuple[list[SceneObject], tuple[str, ...]]:
    """With any notes. The options' up axis is the one that yaws and heights go by."""
    if not records:
        return [], ()
    for number, record in enumerate(records, 1):
        if not isinstance(record.fields, dict):
            raise RoomgraphError(f"object {number} is not a mapping with a label and a position")
    # Lists of walls and doors may have fields of their own.
    lists = [record.label if record.label in STRUCTURE_LISTS else None for record in records]
    plans = {
        name: _plan([r for r, own in zip(records, lists, strict=True) if own == name], options) for name in set(lists)
    }
    objects, turn = [], options.turn()
    given_ids = [
        at(record.fields, plans[name].paths.get("id", NOWHERE)) for record, name in zip(records, lists, strict=True)
    ]
    for record, name, id in zip(records, lists, _ids(given_ids, records), strict=True):
        try:
            objects.append(_object(record, id, plans[name], turn))
        except RoomgraphError as error:
            raise RoomgraphError(f"object {len(objects) + 1}: {error}") from None
    objects, notes = with_true_sizes(objects, plans[lists[0]].paths)
    return objects, plans[lists[0]].notes + notes


def _plan(records: list[Record], options: Options) -> _Plan:
    layout = layout_of(records, {field: name for field, name in options.fields.items() if field != "objects"})
    columns = settled_sides(_with_the_best_label(layout, records, options), options.turn())
    names = [str(record.label or record.key or "") for record in records]
    has_names = all(names) and bool(options.names.by_name or any(map(plain_name, names[:200])))
    if missing := [field for field in lacking(columns) if field != "label" or not has_names]:
        holding = {name.rpartition(".")[0] for name in layout.names}
        raise cannot_tell(missing, (name for name in layout.names if name not in holding))
    paths = {field: layout.paths[column] for field, column in columns.items()}
    paths, notes = _with_quaternions_in_order(paths, records, options)
    _check_one_scene(paths, records)
    scales = {field: scale_of_field(layout.names[column]) for field, column in columns.items()}
    unit = {field: (options.unit or 1) if is_a_length(field) else 1 for field in scales}
    in_units = {field: scale / unit[field] for field, scale in scales.items() if scale}
    return _Plan(paths, _corner_order(paths, records), in_units, notes + _unread(layout, paths))


def _unread(layout: Layout, paths: Mapping[str, Path]) -> tuple[str, ...]:
    """A note on the fields that look like a size or a turn, if the objects have none."""
    kinds = {field.partition("_")[0] for field in paths}
    patterns = [] if kinds & {"size", "half", "extent", "scale", "min", "corners", "box"} else ["size|dim|extent|scale"]
    patterns += [] if kinds & {"yaw", "qw", "qz", "matrix", "axes", "corners"} else ["yaw|rot|angle|orient|euler|quat"]
    tops = dict.fromkeys(name.partition(".")[0] for name in layout.names)
    unread = [name for name in tops if patterns and re.search(rf"(?i)(?<![a-z])({'|'.join(patterns)})", name)]
    return (f"{', '.join(unread[:10])}: not read; `fields=` can say which is a `size` or a `yaw`",) if unread else ()


def _with_the_best_label(layout: Layout, records: Sequence[Record], options: Options) -> Columns:
    """Beside a class number that nothing names, or a `type` that is "static", another field or the key may say more."""
    if "label" not in layout.columns or any(options.names) or "label" in options.fields:
        return layout.columns

    def worth(column: int | None) -> tuple[bool, bool]:
        labels = [record.key if column is None else at(record.fields, layout.paths[column]) for record in records[:100]]
        words = [label for label in labels if isinstance(label, str) and not label.isdigit()]
        is_ours = column is not None and layout.names[column] == "label" and bool(words)
        return is_ours or 2 * sum(bool(plain_name(label)) and not is_vague(label) for label in words) > len(
            labels
        ), bool(words) and column is not None

    names, choices = list(layout.names), list[int | None]()
    while (column := find_fields(names, {}).get("label")) is not None:
        choices.append(column)
        names[column] = ""
    best = max([layout.columns["label"], *choices, None], key=worth)
    others = {field: column for field, column in layout.columns.items() if field != "label"}
    return others if best is None else others | {"label": best}


def _with_quaternions_in_order(
    paths: dict[str, Path], records: Sequence[Record], options: Options
) -> tuple[dict[str, Path], tuple[str, ...]]:
    """Four bare numbers are x, y, z, w or else w, x, y, z: whichever leaves the boxes upright."""
    if "qw" not in paths or paths["qw"][-1] != 3 or "qw" in options.fields:
        return paths, ()
    holder = paths["qw"][:-1]
    given = [own for record in records if is_numbers(own := at(record.fields, holder)) and len(own) == 4]
    is_used = (np.abs(np.array(given, float).reshape(-1, 4)) > UPRIGHT).mean(0) > 0.2 if given else np.zeros(4, bool)
    w_first = paths | {f"q{axis}": (*holder, index) for index, axis in enumerate("wxyz")}
    for axis in [axis_name(options.turn()[2])[-1]] if options.up else "zy":
        for order, found in (("xyzw", paths), ("wxyz", w_first)):
            if not any(used and name not in (axis, "w") for name, used in zip(order, is_used, strict=True)):
                return found, ()
    return paths, (f"{holder[-1]} was read as a quaternion x, y, z, w",)


def _corner_order(paths: Mapping[str, Path], records: Sequence[Record]) -> list[int] | None:
    given = [own[:6] for r in records if is_numbers(own := at(r.fields, paths.get("box", NOWHERE))) and len(own) > 5]
    if not given:
        return None
    boxes = np.array(given, float)
    if paths["box"][-1] == "bounds" and (boxes[:, 1::2] >= boxes[:, ::2]).all() and (boxes[:, 3:] < boxes[:, :3]).any():
        return [0, 2, 4, 1, 3, 5]  # VTK's: both ends of x, then of y and of z
    may_be_corners, may_be_sizes = (boxes[:, 3:] >= boxes[:, :3]).all(), (boxes[:, 3:] >= 0).all()
    if may_be_corners and may_be_sizes and len(boxes) < 4:
        name = paths["box"][-1]
        raise RoomgraphError(f"{name} may be two corners, or a centre and a size; give those as fields of their own")
    return list(range(6)) if may_be_corners else None


def _check_one_scene(paths: Mapping[str, Path], records: Sequence[Record]) -> None:
    scenes = {str(own) for r in records if "scene" in paths and (own := at(r.fields, paths["scene"])) is not None}
    if len(scenes) > 1:
        raise RoomgraphError(
            f"its objects are of {len(scenes)} scenes, such as {min(scenes)!r} and {max(scenes)!r}; "
            "give each on its own, or as a line of JSONL"
        )


def _ids(given: list[Any], records: Sequence[Record]) -> list[Any]:
    """An object with no id takes its key, or else the first number that is free. Each list may count on its own."""
    given = [record.key if id in (None, "") else id for id, record in zip(given, records, strict=True)]
    uses, ids, number = Counter(map(str, given)), list[Id](), 0
    for id, record in zip(given, records, strict=True):
        if id is not None and uses[str(id)] > 1 and (record.label or record.room):
            id = f"{record.label or record.room} {id}"
        while id is None:
            id, number = None if str(number) in uses else number, number + 1
        ids.append(id)
    return ids


def _object(record: Record, id: Any, plan: _Plan, turn: np.ndarray) -> SceneObject:
    values = {field: value for field, path in plan.paths.items() if (value := at(record.fields, path)) is not None}
    numbers = {field: _number(value, field) for field, value in values.items() if field not in (*NAMES, *COMPOUND)}
    numbers = {field: own * plan.scales.get(field, 1) for field, own in numbers.items() if own is not None}
    try:
        numbers = _compound(values, plan.corner_order) | numbers
    except (TypeError, ValueError, LookupError, OverflowError):
        raise RoomgraphError("its box is not the same shape as the others'") from None
    center, size, yaw = shape_of(numbers, turn)
    label = values.get("label")
    if label is None:
        label = _likeliest(values["classes"], record.fields) if values.get("classes") else record.label or record.key
    if isinstance(label, dict | list):
        raise RoomgraphError("its label is not text")
    own = {"id": id, "label": "" if label is None else str(label), "center": center, "size": size, "yaw": yaw}
    own |= {"score": numbers.get("score"), "room": values.get("room", record.room), "floor": values.get("floor")}
    own |= {
        key: record.fields[key]
        for key in _AS_THEY_ARE
        if isinstance(record.fields.get(key), list | tuple | str | int | float)
    }
    return files.convert(own, SceneObject, strict=False)


def _number(value: Any, field: str) -> float | None:
    """Text is read as a table's is. A score in words, such as "high", is none."""
    try:
        if isinstance(value, str):
            return None if value.strip().lower() in MISSING - {"nan"} else NumberStyle([value], ",").parse(value)
        return float(value)
    except (RoomgraphError, TypeError, OverflowError):
        if field == "score":
            return None
        raise RoomgraphError(f"its {field} is not a number: {value!r:.40}") from None


def _compound(values: Mapping[str, Any], corner_order: list[int] | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if "matrix" in values:
        found["matrix"] = np.array(values["matrix"], float).reshape(4, 4)
    if "corners" in values:
        points = [[own[axis] for axis in "xyz"] if isinstance(own, dict) else own for own in values["corners"]]
        found["corners"] = np.array(points, float).reshape(max(len(points), 2), 3)
    if "axes" in values:
        found["axes"] = np.array(values["axes"], float).reshape(3, 3)
    if "box" in values and corner_order:
        found["corners"] = np.array(values["box"], float)[corner_order].reshape(2, 3)
    elif "box" in values:
        names = ("x", "y", "z", "size_x", "size_y", "size_z", "yaw")
        found |= dict(zip(names, map(float, values["box"]), strict=False))
    return found


def _likeliest(classes: Any, fields: Mapping[str, Any]) -> Any:
    """From scores by class or by class number, or from a list of names, each of which may have a score."""
    if is_numbers(classes):
        names = (fields.get(key) for key in ("labels", "classes", "names"))
        beside = next((own for own in names if isinstance(own, list | tuple) and len(own) == len(classes)), None)
        classes = dict(zip(map(str, beside) if beside and beside is not classes else count(), classes, strict=False))
    elif isinstance(classes, list | tuple):
        classes = dict(map(_class_and_score, reversed(classes)))
        classes = dict(reversed(classes.items()))
    if not isinstance(classes, dict):
        return classes
    return max(classes, key=lambda name: _number(classes[name], "score") or 0)


def _class_and_score(entry: Any) -> tuple[str, Any]:
    if isinstance(entry, dict):
        layout = layout_of([Record(entry)], {})
        own = {field: at(entry, layout.paths[column]) for field, column in layout.columns.items()}
        return str(own.get("label", own.get("id", ""))), own.get("score")
    return (str(entry[0]), entry[-1]) if isinstance(entry, list | tuple) and entry else (str(entry), 0)
