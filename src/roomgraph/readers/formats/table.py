"""CSV and TSV, as people save them."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, blaming, unknown_choice
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.core.text import folded, squeezed
from roomgraph.geometry.frames import UNITS, vec3
from roomgraph.readers.delimited import Row, possible_headers, rows_under
from roomgraph.readers.field_names import FIELD_NAMES
from roomgraph.readers.measures import scaled_scene
from roomgraph.readers.numbers import NumberStyle
from roomgraph.readers.options import Options
from roomgraph.readers.source import Source
from roomgraph.readers.tidying import MISSING

SUFFIXES = (".csv", ".tsv", ".txt")
NEEDED = ("label", "x", "y", "z")
_SIDES = ("size_x", "size_y", "size_z")
_NOT_NUMBERS = ("id", "label", "room", "floor", "scene")
_UNIT = re.compile(r"[\s_(\[/]+(m|dm|cm|mm|in|ft|deg|degrees|°|rad|radians|%)[)\]]?$")
_SCALES = UNITS | dict.fromkeys(["deg", "degrees", "°"], math.pi / 180) | {"%": 0.01}
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,19})([.,]0+)?")
_TOTALS = ("total", "totals", "sum", "grand total")


class Record(NamedTuple):
    line: int
    cells: dict[str, str]
    """By field."""


def read(source: Source) -> SceneData:
    scene, *others = _scenes(source)
    if others:
        raise RoomgraphError(f"its rows are of {len(others) + 1} scenes; in Python, use read_all")
    return scene


def split(source: Source) -> list[SceneData]:
    """Its scenes, if it has a column that tells scenes apart. Only the top of any other table is read."""
    header = _find_header(source, source.head.decode("utf-8-sig", "replace"))
    return _scenes(source) if "scene" in _columns(header.cells) else []


def _scenes(source: Source) -> list[SceneData]:
    header = _find_header(source, None)
    rows = list(islice(rows_under(header, source.text), limits.SCENE_OBJECTS + 2))
    columns = _chosen_columns(header.cells, source.options)
    units = {field: _unit(header.cells[column]) for field, column in columns.items()}
    first = [_cell(rows[0], columns[axis]) for axis in "xyz"] if rows else [""]
    if all(_unit(" " + cell) or set(cell) == {"-"} for cell in first):
        row_of_units = rows.pop(0)
        units = {field: _unit(" " + _cell(row_of_units, column)) or units[field] for field, column in columns.items()}
    if rows and next(filter(None, rows[-1].cells)).rstrip(":").lower() in _TOTALS:
        rows.pop()
    limits.check(len(rows), limits.SCENE_OBJECTS, "or more rows")

    records = [_record(row, len(header.cells), columns) for row in rows]
    numbers = (text for record in records for field, text in record.cells.items() if field not in _NOT_NUMBERS)
    style = NumberStyle(numbers, header.delimiter)
    scales = {field: _SCALES.get(unit, 1) for field, unit in units.items() if unit}
    by_scene = _by_scene(records)
    if len(by_scene) < 2:
        return [_scene(source.name, records, style, scales, source.options)]
    return [_scene(name, own, style, scales, source.options) for name, own in by_scene.items()]


def _find_header(source: Source, text: str | None) -> Row:
    """The first row near the top that names the needed columns."""
    if b"\0" in source.head[:4096]:
        if source.path.suffix.lower() not in SUFFIXES:
            raise RoomgraphError("unknown format: it is neither text nor a PLY, PCD or NPZ cloud")
        text = None  # UTF-16, which reading it refuses with the right advice
    best: list[str] = []
    for row in possible_headers(text or source.text):
        columns = _columns(row.cells)
        best = max(best, [field for field in NEEDED if field in columns], key=len)
        if len(best) == len(NEEDED):
            keys = [_key(cell) for cell in row.cells]
            for column in columns.values():
                if keys.count(keys[column]) > 1:
                    raise RoomgraphError(f"line {row.line}: two columns are called {row.cells[column]!r}")
            return row
    if len(best) < 2:
        raise RoomgraphError(
            "unknown format: as a table it needs a header with label, x, y and z; see `format=` for others"
        )
    raise RoomgraphError(f"the table has no column for {', '.join(field for field in NEEDED if field not in best)}")


def _unit(cell: str) -> str | None:
    match = _UNIT.search(cell[:100].lower())
    return match[1] if match else None


def _key(cell: str) -> str:
    return squeezed(_UNIT.sub("", cell[:100].lower()))


def _columns(header: Sequence[str]) -> dict[str, int]:
    """Where each field is, under the best of its names."""
    keys = [_key(cell) for cell in header]
    return {field: keys.index(name) for field, names in FIELD_NAMES.items() for name in names[::-1] if name in keys}


def _chosen_columns(header: Sequence[str], options: Options) -> dict[str, int]:
    """With the label's column that the options name, and a width, a depth and a height along the source's axes."""
    columns = _columns(header)
    sides = [columns.pop(field) for field in ("length", "width", "depth") if field in columns]
    height = columns.pop("height", None)
    if height is not None and len(sides) == 2:
        sides.insert(int(np.abs(options.turn()[2]).argmax()), height)
        columns = dict(zip(_SIDES, sides, strict=True)) | columns
    if options.class_field:
        keys = [_key(cell) for cell in header]
        if _key(options.class_field) not in keys:
            raise unknown_choice("column", options.class_field, header)
        columns["label"] = keys.index(_key(options.class_field))
    return columns


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _record(row: Row, width: int, columns: Mapping[str, int]) -> Record:
    if any(row.cells[width:]):
        raise RoomgraphError(
            f"line {row.line} has more cells than the header; put quotes around a cell that holds a comma"
        )
    return Record(row.line, {field: _cell(row, column) for field, column in columns.items()})


def _by_scene(records: Sequence[Record]) -> dict[Id, list[Record]]:
    scenes = defaultdict(list)
    for record, name in zip(records, _names(records, "scene"), strict=True):
        scenes[name].append(record)
    if "" in scenes and len(scenes) > 2:
        raise RoomgraphError(f"line {scenes[''][0].line} names no scene, and other lines name several")
    return {} if "" in scenes else scenes


def _names(records: Sequence[Record], field: str) -> list[Id]:
    """A column of names, in which "Kitchen" and "kitchen" are one. It is empty where a value is missing."""
    cells = [unicodedata.normalize("NFC", record.cells.get(field, "")) for record in records]
    spellings = dict.fromkeys(MISSING, "")
    return _ids([spellings.setdefault(folded(cell).rstrip("."), cell) for cell in cells])


def _ids(cells: list[str]) -> list[Id]:
    """Integers if the whole column is."""
    matches = [_WHOLE.fullmatch(cell) for cell in cells]
    if all(match or not cell for match, cell in zip(matches, cells, strict=True)):
        return [int(match[1]) if match else "" for match in matches]
    return list(cells)


def _scene(
    id: Id, records: Sequence[Record], style: NumberStyle, scales: Mapping[str, float], options: Options
) -> SceneData:
    # Lengths stay in the coordinates' unit until the whole scene is scaled, so that its transform says so.
    unit = scales.get("x", options.unit or 1)
    scales = {field: scale if field in ("yaw", "score") else scale / unit for field, scale in scales.items()}
    ids = _ids([record.cells.get("id", str(number)) for number, record in enumerate(records)])
    objects = []
    for record, *names in zip(records, ids, _names(records, "room"), _names(records, "floor"), strict=True):
        try:
            objects.append(_object(record.cells, names, style, scales))
        except RoomgraphError as error:
            raise RoomgraphError(f"line {record.line}: {error}") from None
    return scaled_scene(SceneData(id=id, objects=tuple(objects), units_known=unit != 1), unit)


def _object(cells: Mapping[str, str], names: list[Id], style: NumberStyle, scales: Mapping[str, float]) -> SceneObject:
    def number(field: str) -> float:
        try:
            return style.parse(cells.get(field, "")) * (1 if "%" in cells[field] else scales.get(field, 1))
        except RoomgraphError:
            with blaming(f"column {field}"):
                raise

    def given(field: str) -> bool:
        return cells.get(field, "").lower() not in MISSING

    id, room, floor = names
    if id == "":
        raise RoomgraphError("the id is empty")
    return SceneObject(
        id,
        cells["label"],
        vec3([number(axis) for axis in "xyz"]),
        vec3([number(side) for side in _SIDES]) if any(map(given, _SIDES)) else None,
        number("yaw") if given("yaw") else None,
        score=number("score") if given("score") else None,
        room=None if room == "" else room,
        floor=None if floor == "" else floor,
    )
