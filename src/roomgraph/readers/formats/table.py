"""CSV and TSV, as people save them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.core.text import folded, squeezed
from roomgraph.geometry.frames import vec3
from roomgraph.readers.box_fields import settled_sides, shape_of, with_true_sizes
from roomgraph.readers.delimited import Row, possible_headers, rows_under
from roomgraph.readers.field_names import AXES, SCALES, UNIT, Columns, cannot_tell, find_fields, is_a_length, lacking
from roomgraph.readers.measures import scaled_scene
from roomgraph.readers.numbers import NumberStyle
from roomgraph.readers.options import Options
from roomgraph.readers.source import Source
from roomgraph.readers.tidying import MISSING

SUFFIXES = (".csv", ".tsv", ".txt")
_NOT_NUMBERS = ("id", "label", "room", "floor", "scene")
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
    return _scenes(source) if "scene" in _columns(header.cells, source.options) else []


def _scenes(source: Source) -> list[SceneData]:
    header = _find_header(source, None)
    rows = list(islice(rows_under(header, source.text), limits.SCENE_OBJECTS + 2))
    columns = settled_sides(_columns(header.cells, source.options), source.options.turn())
    units = {field: _unit(header.cells[column]) for field, column in columns.items()}
    first = [_cell(rows[0], columns[axis if "x" in columns else f"min_{axis}"]) for axis in AXES] if rows else [""]
    if all(_unit(" " + cell) or set(cell) == {"-"} for cell in first):
        row_of_units = rows.pop(0)
        units = {field: _unit(" " + _cell(row_of_units, column)) or units[field] for field, column in columns.items()}
    if rows and next(filter(None, rows[-1].cells)).rstrip(":").lower() in _TOTALS:
        rows.pop()
    limits.check(len(rows), limits.SCENE_OBJECTS, "or more rows")

    records = [_record(row, len(header.cells), columns) for row in rows]
    numbers = (text for record in records for field, text in record.cells.items() if field not in _NOT_NUMBERS)
    style = NumberStyle(numbers, header.delimiter)
    scales = {field: SCALES.get(unit, 1) for field, unit in units.items() if unit}
    by_scene = _by_scene(records)
    if len(by_scene) < 2:
        return [_scene(source.name, records, style, scales, source.options)]
    return [_scene(name, own, style, scales, source.options) for name, own in by_scene.items()]


def _find_header(source: Source, text: str | None) -> Row:
    """The first row near the top that names the needed columns."""
    if b"\0" in source.head[:4096]:
        if source.path.suffix.lower() not in SUFFIXES:
            raise RoomgraphError("unknown format: it is not text, and none of those that `format=` lists")
        text = None  # UTF-16, which reading it refuses with the right advice
    best: tuple[int, list[str], list[str]] = (0, [], [])
    for row in possible_headers(text or source.text):
        try:
            columns = _columns(row.cells, source.options)
        except RoomgraphError:  # it lacks a field that the user has named, which is said below if it is the header
            columns = {}
        if not lacking(columns):
            keys = [_key(cell) for cell in row.cells]
            for column in columns.values():
                if keys.count(keys[column]) > 1:
                    raise RoomgraphError(f"line {row.line}: two columns are called {row.cells[column]!r}")
            return row
        is_a_header = len(row.cells) > 3 and row.delimiter != " " and not any(map(_WHOLE.fullmatch, row.cells))
        best = max(best, (len(columns) + is_a_header * 2, lacking(columns), row.cells), key=lambda own: own[0])
    known, missing, names = best
    if known < 2:
        raise RoomgraphError(
            "unknown format: it is no table with a header, no JSON or YAML, and none of those that `format=` lists"
        )
    _columns(names, source.options)
    raise cannot_tell(missing, names)


def _unit(cell: str) -> str | None:
    match = UNIT.search(cell[:100].lower())
    return match[1] if match else None


def _key(cell: str) -> str:
    return squeezed(UNIT.sub("", cell[:100].lower()))


def _columns(header: Sequence[str], options: Options) -> Columns:
    return find_fields([cell[:100] for cell in header], options.fields)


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
    unit = scales.get("x", scales.get("min_x", options.unit or 1))
    scales = {field: scale / unit if is_a_length(field) else scale for field, scale in scales.items()}
    ids = _ids([record.cells.get("id", str(number)) for number, record in enumerate(records)])
    objects, turn = [], options.turn()
    for record, *names in zip(records, ids, _names(records, "room"), _names(records, "floor"), strict=True):
        try:
            objects.append(_object(record.cells, names, style, scales, turn))
        except RoomgraphError as error:
            raise RoomgraphError(f"line {record.line}: {error}") from None
    objects, notes = with_true_sizes(objects, records[0].cells if records and unit == 1 else ())
    return scaled_scene(SceneData(id=id, objects=tuple(objects), units_known=unit != 1, notes=notes), unit)


def _object(
    cells: Mapping[str, str], names: list[Id], style: NumberStyle, scales: Mapping[str, float], turn: np.ndarray
) -> SceneObject:
    def number(field: str) -> float:
        try:
            return style.parse(cells.get(field, "")) * (1 if "%" in cells[field] else scales.get(field, 1))
        except RoomgraphError:
            with blaming(f"column {field}"):
                raise

    id, room, floor = names
    if id == "":
        raise RoomgraphError("the id is empty")
    # An empty x is an error, and an empty size is none.
    given = [field for field, text in cells.items() if field in AXES or text.lower() not in MISSING]
    numbers = {field: number(field) for field in given if field not in _NOT_NUMBERS}
    center, size, yaw = shape_of(numbers, turn)
    return SceneObject(
        id,
        cells["label"],
        vec3(center),
        size and vec3(size),
        yaw,
        score=numbers.get("score"),
        room=None if room == "" else room,
        floor=None if floor == "" else floor,
    )
