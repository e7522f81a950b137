"""CSV and TSV, as people save them."""

import math
import re
from itertools import islice, zip_longest

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, blaming, unknown_choice
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.core.text import squeezed
from roomgraph.geometry.frames import UNITS, vec3
from roomgraph.readers.delimited import Row, possible_headers, rows_under
from roomgraph.readers.measures import in_frame
from roomgraph.readers.numbers import NumberStyle
from roomgraph.readers.source import Source

_CENTER = (
    "{0} center{0} centre{0} {0}center {0}centre c{0} pos{0} position{0} {0}pos {0}position {0}coordinate centroid{0}"
)
_SIZE = "size{0} {0}size s{0} d{0} extent{0} {0}extent dim{0} dimension{0} dimensions{0} length{0}"
# Each column's names, best first, without case, spaces or punctuation.
COLUMNS = {
    "id": "id objectid instanceid objid instance identifier uuid no number",
    "label": "label objectlabel class classname objectclass category name objectname type object item classid",
    **{axis: _CENTER.format(axis) for axis in "xyz"},
    **{f"size_{axis}": _SIZE.format(axis) for axis in "xyz"},
    **{name: f"{name} {name[0]}" for name in ("length", "width", "depth", "height")},
    "yaw": "yaw heading rotation angle theta rotz",
    "score": "score confidence conf probability prob",
    "room": "room roomid roomname",
}
NEEDED = ("label", "x", "y", "z")
_NOT_NUMBERS = ("id", "label", "room")
_UNIT = re.compile(r"[\s_(\[/]+(m|dm|cm|mm|in|ft|deg|degrees|°|rad|radians|%)[)\]]?$")
_SCALES = UNITS | dict.fromkeys(["deg", "degrees", "°"], math.pi / 180) | {"%": 0.01}
_MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,19})([.,]0+)?")

SUFFIXES = (".csv", ".tsv", ".txt")


def read(source: Source) -> SceneData:
    if b"\0" in source.head[:4096] and source.path.suffix.lower() not in SUFFIXES:
        raise RoomgraphError("unknown format: it is neither text nor a PLY, PCD or NPZ cloud")
    first = _find_header(source.text)
    header, delimiter = first.cells, first.delimiter
    rows = [(row.line, row.cells) for row in islice(rows_under(first, source.text), limits.SCENE_OBJECTS + 2)]
    if rows and _is_row_of_units(rows[0][1]):
        header = [f"{name} {unit}".strip() for name, unit in zip_longest(header, rows.pop(0)[1], fillvalue="")]
    if rows and next(filter(None, rows[-1][1])).rstrip(":").lower() in ("total", "totals", "sum", "grand total"):
        rows.pop()
    columns, scales = _columns(header, source.options.up)
    if chosen := source.options.class_field:
        if _key(chosen) not in (keys := [_key(cell) for cell in header]):
            raise unknown_choice("column", chosen, header)
        columns["label"] = keys.index(_key(chosen))
    limits.check(len(rows), limits.SCENE_OBJECTS, "or more rows")
    records = [(line, _record(line, cells, header, columns)) for line, cells in rows]
    style = NumberStyle((v for _, r in records for name, v in r.items() if name not in _NOT_NUMBERS), delimiter)
    ids = _ids([record.get("id", str(i)) for i, (_, record) in enumerate(records)])
    spellings: dict[str, str] = {}  # "Kitchen" and "kitchen" are one room
    rooms = _ids([spellings.setdefault(r.get("room", "").casefold(), r.get("room", "")) for _, r in records])

    # Lengths stay in the coordinates' unit until the whole scene is scaled, so that its transform says so.
    given = float(np.abs(source.options.frame).max())
    unit = scales.get("x", given)
    if source.options.units and not math.isclose(unit, given):
        raise RoomgraphError(f"the header gives the unit, as {header[columns['x']]!r}; leave out `units=`")
    scales = {name: scale if name in ("yaw", "score") else scale / unit for name, scale in scales.items()}
    objects = []
    for (line, record), id, room in zip(records, ids, rooms, strict=True):
        try:
            objects.append(_object(id, room, record, style, scales))
        except RoomgraphError as error:
            raise RoomgraphError(f"line {line}: {error}") from None
    scene = SceneData(id=source.name, objects=tuple(objects))
    return in_frame(scene, np.eye(3) * unit / given, up_known=False, units_known="x" in scales and unit != 1)


def _find_header(text: str) -> Row:
    """The first row near the top that names the needed columns."""
    best: list[str] = []
    for row in possible_headers(text):
        line, header = row.line, row.cells
        columns = _columns(header, None)[0]
        best = max(best, [name for name in NEEDED if name in columns], key=len)
        if len(best) == len(NEEDED):
            keys = [_key(cell) for cell in header]
            if twice := [header[i] for i in columns.values() if keys.count(keys[i]) > 1]:
                raise RoomgraphError(f"line {line}: two columns are called {twice[0]!r}")
            return row
    if len(best) < 2:
        raise RoomgraphError(
            "unknown format: as a table it needs a header with label, x, y and z; see `format=` for others"
        )
    raise RoomgraphError(f"the table has no column for {', '.join(name for name in NEEDED if name not in best)}")


def _is_row_of_units(cells: list[str]) -> bool:
    return all(_UNIT.fullmatch(f" {cell.lower()}") for cell in cells if cell)


def _key(cell: str) -> str:
    return squeezed(_UNIT.sub("", cell[:100].lower()))


def _columns(header: list[str], up: str | None) -> tuple[dict[str, int], dict[str, float]]:
    """Where each column is, and the scale of those whose name gives a unit."""
    keys = [_key(cell) for cell in header]
    columns = {name: keys.index(k) for name, names in COLUMNS.items() for k in names.split()[::-1] if k in keys}
    level = [columns.pop(name) for name in ("length", "width", "depth") if name in columns]
    if (height := columns.pop("height", None)) is not None and len(level) == 2:
        level.insert("xyz".index((up or "z")[-1]), height)
        columns = dict(zip(("size_x", "size_y", "size_z"), level, strict=True)) | columns
    units = {name: _UNIT.search(header[i][:100].lower()) for name, i in columns.items()}
    return columns, {name: _SCALES.get(unit[1], 1) for name, unit in units.items() if unit}


def _record(line: int, cells: list[str], header: list[str], columns: dict[str, int]) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise RoomgraphError(f"line {line} has more cells than the header; put quotes around a cell that holds a comma")
    return {name: cells[i] if i < len(cells) else "" for name, i in columns.items()}


def _ids(cells: list[str]) -> list[Id]:
    """Integers if the whole column is."""
    matches = [_WHOLE.fullmatch(cell) for cell in cells]
    if all(match or not cell for match, cell in zip(matches, cells, strict=True)):
        return [int(match[1]) if match else "" for match in matches]
    return list(cells)


def _object(id: Id, room: Id, record: dict[str, str], style: NumberStyle, scales: dict[str, float]) -> SceneObject:
    def number(name: str) -> float:
        try:
            return style.parse(record.get(name, "")) * (1 if "%" in record[name] else scales.get(name, 1))
        except RoomgraphError:
            with blaming(f"column {name}"):
                raise

    def given(name: str) -> bool:
        return record.get(name, "").lower() not in _MISSING

    if id == "":
        raise RoomgraphError("the id is empty")
    sides = ("size_x", "size_y", "size_z")
    return SceneObject(
        id,
        record["label"],
        vec3([number(axis) for axis in "xyz"]),
        vec3([number(side) for side in sides]) if any(map(given, sides)) else None,
        number("yaw") if given("yaw") else None,
        score=number("score") if given("score") else None,
        room=None if str(room).lower() in _MISSING else room,
    )
