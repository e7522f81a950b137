"""PLY, ASCII and binary. Only the vertex element is read, which no permissive library does quickly."""

import re
import warnings
from itertools import islice
from pathlib import Path

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.points.fields import Fields, scene_from_fields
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
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


def read(source: Source) -> SceneData:
    return scene_from_fields(source, points(source))


def points(source: Source) -> Fields:
    return vertices(source.path)


def vertices(path: Path) -> dict[str, np.ndarray]:
    size = path.stat().st_size
    limits.check(size, limits.CLOUD_BYTES, "bytes of points")
    with path.open("rb") as stream:
        header = re.match(rb"(?s)ply\s.*?\nend_header[ \t]*\r?\n", stream.read(65_536))
        if not header:
            raise RoomgraphError("not a PLY file, or its header is cut short")
        order, elements = _parse_header(header[0].decode("latin-1"))
        *before, (count, row) = elements
        names = row.names or ()
        limits.check(count, limits.POINTS, "points")
        start = header.end() + (sum(n * kind.itemsize for n, kind in before) if order != "=" else 0)
        if count * (2 * len(names) - 1 if order == "=" else row.itemsize) > size - start:
            raise RoomgraphError(f"the file is cut short: its header promises {count:,} points")
        if order != "=" and count:
            table = np.asarray(np.memmap(stream, row, "r", start, count))
            return {name: table[name] for name in names}
        stream.seek(start)
        skipped = min(sum(n for n, _ in before), size)
        try:
            with warnings.catch_warnings(action="ignore"):
                rows = np.loadtxt(islice(stream, skipped, skipped + count), ndmin=2, comments=None)
        except ValueError as error:
            raise RoomgraphError(f"the points are damaged or cut short: {str(error)[:100]}") from None
    if rows.shape != (count, len(names)):
        raise RoomgraphError(
            f"the file is cut short or empty: its header promises {count:,} points of {len(names)} numbers"
        )
    return dict(zip(names, rows.T, strict=True))


def _parse_header(text: str) -> tuple[str, list[tuple[int, np.dtype]]]:
    """The byte order ("=" for ASCII), and the count and fields of each element up to the vertices."""
    encoding = re.search(r"^format +(\w+)", text, re.M)
    if not encoding or encoding[1] not in _ORDERS:
        raise RoomgraphError(f"the PLY header needs a format: {', '.join(_ORDERS)}")
    order, elements = _ORDERS[encoding[1]], []
    for name, count, body in re.findall(r"(?ms)^element +(\S+) +(\d{1,30})\b(.*?)(?=^element|^end_header)", text):
        named = re.findall(r"^property +(\S+) +(\S+)", body, re.M)
        if not named or any(kind not in _TYPES for kind, _ in named) or len({f for _, f in named}) < len(named):
            raise RoomgraphError(f"the PLY element {name!r} needs plain number properties, each with a name of its own")
        elements.append((int(count), np.dtype([(field, order + _TYPES[kind]) for kind, field in named])))
        if name == "vertex":
            return order, elements
    raise RoomgraphError("the PLY header has no vertex element")
