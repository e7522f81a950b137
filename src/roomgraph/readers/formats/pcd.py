"""The Point Cloud Library's PCD."""

import io
import re
import struct
import warnings
from typing import Any

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, needs_extra
from roomgraph.core.scene import SceneData
from roomgraph.readers.points.fields import Fields, scene_from_fields
from roomgraph.readers.source import Source

LZF_RATIO = 100  # LZF can't pack tighter than this


def read(source: Source) -> SceneData:
    return scene_from_fields(source, points(source))


def points(source: Source) -> Fields:
    with needs_extra("formats"):
        from pypcd4 import PointCloud

    count = _promised_points(source.head, source.path.stat().st_size)
    try:
        with warnings.catch_warnings(action="ignore"):
            stream: Any = io.BytesIO(_as_pypcd4_wants(source.path.read_bytes()))
            table = PointCloud.from_fileobj(stream).pc_data.reshape(-1)
    except Exception as error:  # pypcd4 lets its helpers' errors through
        raise RoomgraphError(f"the PCD file is damaged or cut short: {' '.join(str(error).split())[:150]}") from None
    if len(table) != count:
        raise RoomgraphError(f"the file is cut short: its header promises {count:,} points")
    return {name: table[name] for name in table.dtype.names or ()}


def _as_pypcd4_wants(content: bytes) -> bytes:
    """It takes only version 0.7, which differs from the older ones in nothing that matters here, and single spaces."""
    content = re.sub(rb"(?m)^VERSION.*", b"VERSION 0.7", content[:1000], count=1) + content[1000:]
    if not re.search(rb"(?m)^DATA\s+ascii", content[:65_536]):
        return content
    return b"\n".join(b" ".join(line.split()) for line in content.splitlines())


def _promised_points(head: bytes, size: int) -> int:
    """Check the header against the file's size, before anything is allocated on its word."""
    points, data = re.search(rb"(?m)^POINTS[ \t]+(\d{1,30})\s", head), re.search(rb"(?m)^DATA[ \t]+(\w+)\s*?\n", head)
    if not points or not data:
        raise RoomgraphError("not a PCD file: its header needs POINTS and DATA")
    limits.check(int(points[1]), limits.POINTS, "points")
    counts = re.search(rb"(?m)^COUNT (.*)", head[: data.start()])
    values = sum(map(int, re.findall(rb"\d{1,30}", counts[1]))) if counts else 3
    limits.check(values, 10_000, "values in a point")
    promised, room = int(points[1]) * values, size
    if data[1] == b"binary_compressed":
        sizes = struct.unpack("<II", head[data.end() : data.end() + 8].ljust(8, b"\xff"))
        promised, room = max(promised, *sizes), size * LZF_RATIO
    limits.check(max(promised, size), limits.CLOUD_BYTES, "bytes of points")
    if promised > room:
        raise RoomgraphError(f"the file is cut short: its header promises {int(points[1]):,} points")
    return int(points[1])
