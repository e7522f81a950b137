"""PLY, ASCII and binary. No permissive library reads it quickly."""

import re
import warnings
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.points.fields import Fields, axes_of, has_labels, scene_from_fields
from roomgraph.readers.source import Source

_OLD_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_TYPES = _OLD_TYPES | {np.dtype(code).name: code for code in (*_OLD_TYPES.values(), "i8", "u8")}
ASCII = "="
_ORDERS = {"ascii": ASCII, "binary_little_endian": "<", "binary_big_endian": ">"}
_LENGTH = " length"  # after a list's name, that of the field which holds its length


class Element(NamedTuple):
    name: str
    rows: int
    properties: list[tuple[str, str, str]]
    """Each is the type of a list's length (empty for a plain number), the type of its values, and its name."""


def read(source: Source) -> SceneData:
    fields: Fields = vertices(source.path)
    if not has_labels(fields, source.options):
        fields = _labelled_corners(source, fields) or fields
    return scene_from_fields(source, fields)


def points(source: Source) -> Fields:
    return vertices(source.path)


def vertices(path: Path) -> dict[str, np.ndarray]:
    return _read_element(path, "vertex")


def _labelled_corners(source: Source, points: Fields) -> Fields | None:
    """Replica's and Matterport3D's meshes label their faces. Each face's corners then take its labels."""
    with source.path.open("rb") as stream:
        _, elements = _parse_header(stream)
    names = [name for element in elements if element.name == "face" for _, _, name in element.properties]
    if not has_labels(dict.fromkeys(names, np.empty(0)), source.options):
        return None
    faces, axes = _read_element(source.path, "face"), axes_of(points)
    corners = faces.get("vertex_indices", faces.get("vertex_index"))
    if corners is None or corners.ndim != 2 or not 0 <= corners.min() <= corners.max() < len(axes[0]):
        raise RoomgraphError("the faces' corners are not among the vertices")
    limits.check(corners.size, limits.POINTS, "corners of faces")
    labels = {name: np.repeat(column, corners.shape[1]) for name, column in faces.items() if column.ndim == 1}
    return labels | {name: axis[corners.astype(np.intp).ravel()] for name, axis in zip("xyz", axes, strict=True)}


def _read_element(path: Path, name: str) -> dict[str, np.ndarray]:
    size = path.stat().st_size
    limits.check(size, limits.CLOUD_BYTES, "bytes of points")
    with path.open("rb") as stream:
        order, elements = _parse_header(stream)
        for element in elements:
            limits.check(element.rows, limits.POINTS, "points")
            row = _row_type(stream, element, order)
            fewest_bytes = 2 * len(row.names or ()) - 1 if order == ASCII else row.itemsize
            if element.rows * fewest_bytes > size - stream.tell():
                raise RoomgraphError(f"the file is cut short: its header promises {element.rows:,} of {element.name!r}")
            if element.name == name:
                return _columns(_table(stream, element, row, order))
            if order == ASCII:
                next(islice(stream, element.rows, element.rows), None)
            else:
                stream.seek(element.rows * row.itemsize, 1)
    raise RoomgraphError(f"the PLY header has no {name} element")


def _parse_header(stream: BinaryIO) -> tuple[str, list[Element]]:
    """The byte order and the elements. It leaves the stream at the first of them."""
    header = re.match(rb"(?s)ply\s.*?\nend_header[ \t]*\r?\n", stream.read(65_536))
    if not header:
        raise RoomgraphError("not a PLY file, or its header is cut short")
    stream.seek(header.end())
    text = header[0].decode("latin-1")
    encoding = re.search(r"^format +(\w+)", text, re.M)
    if not encoding or encoding[1] not in _ORDERS:
        raise RoomgraphError(f"the PLY header needs a format: {', '.join(_ORDERS)}")
    elements = [
        Element(name, int(rows), re.findall(r"^property +(?:list +(\S+) +)?(\S+) +(\S+)", body, re.M))
        for name, rows, body in re.findall(r"(?ms)^element +(\S+) +(\d{1,30})\b(.*?)(?=^element|^end_header)", text)
    ]
    return _ORDERS[encoding[1]], elements


def _row_type(stream: BinaryIO, element: Element, order: str) -> np.dtype:
    """Each list is taken to be as long as in the first row, which a mesh of triangles or of quads bears out."""
    types = {kind for *kinds, _ in element.properties for kind in kinds} - {""}
    if not types or types - _TYPES.keys() or len({name for *_, name in element.properties}) < len(element.properties):
        raise RoomgraphError(f"the PLY element {element.name!r} needs number properties, each with a name of its own")
    start, first = stream.tell(), stream.read(4096)
    stream.seek(start)
    fields: list[tuple[str, str, tuple[int, ...]]] = []
    for length_type, value_type, name in element.properties:
        shape: tuple[int, ...] = ()
        if length_type:
            fields.append((name + _LENGTH, order + _TYPES[length_type], ()))
            shape = (_last_field(first, np.dtype(fields), order) if element.rows else 0,)
        fields.append((name, order + _TYPES[value_type], shape))
    return np.dtype(fields)


def _last_field(first_row: bytes, fields: np.dtype, order: str) -> int:
    try:
        if order == ASCII:
            length = int(first_row.split()[_width(fields) - 1])
        else:
            length = int(np.frombuffer(first_row, fields, 1)[0][-1])
    except (ValueError, IndexError, OverflowError):
        length = -1
    if not 0 <= length < 256:
        raise RoomgraphError("a list in the PLY is damaged or cut short")
    return length


def _width(row: np.dtype) -> int:
    return sum(int(np.prod(row[name].shape)) for name in row.names or ())


def _table(stream: BinaryIO, element: Element, row: np.dtype, order: str) -> np.ndarray:
    if not element.rows:
        raise RoomgraphError(f"the file is empty: it has no {element.name!r}")
    if order != ASCII:
        return np.asarray(np.memmap(stream, row, "r", stream.tell(), element.rows))
    try:
        with warnings.catch_warnings(action="ignore"):
            numbers = np.loadtxt(islice(stream, element.rows), ndmin=2, comments=None)
    except ValueError as error:
        raise RoomgraphError(f"the rows of {element.name!r} are damaged or uneven: {str(error)[:100]}") from None
    if numbers.shape != (element.rows, _width(row)):
        raise RoomgraphError(
            f"the file is cut short: its header promises {element.rows:,} rows of {_width(row)} numbers"
        )
    return numbers.view([(name, float, row[name].shape) for name in row.names or ()])[:, 0]


def _columns(table: np.ndarray) -> dict[str, np.ndarray]:
    columns = {name: table[name] for name in table.dtype.names or ()}
    for name in [name for name in columns if name.endswith(_LENGTH)]:
        lengths = columns.pop(name)
        if (lengths != lengths[0]).any():
            raise RoomgraphError("its faces have different numbers of corners; save the mesh as triangles")
    return columns
