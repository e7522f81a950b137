"""NumPy's NPZ: an array of points, and arrays of their instances and classes."""

import math
import warnings
import zipfile

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.points.fields import Fields, field_named, scene_from_fields
from roomgraph.readers.points.reduction import text_of
from roomgraph.readers.source import Source

POINT_FIELDS = ["xyz", "point", "coord", "coordinate", "position", "vertice", "pt", "pos"]
NAME_FIELDS = ["classname", "labelname", "name"]


def read(source: Source) -> SceneData:
    found = points(source)
    names = field_named(found, NAME_FIELDS)
    listed = text_of(names) if names is not None and names.ndim == 1 else []
    return scene_from_fields(source, found, {str(number): name for number, name in enumerate(listed)})


def points(source: Source) -> Fields:
    try:
        with zipfile.ZipFile(source.path) as archive, warnings.catch_warnings(action="ignore"):
            arrays = _arrays(archive)
    except RoomgraphError:
        raise
    except Exception as error:  # a damaged archive or header fails in zipfile, zlib or the tokenizer
        raise RoomgraphError(f"not an NPZ file of plain arrays, or cut short: {str(error)[:150]}") from None
    found = {name: array[:, 0] if array.shape[1:] == (1,) else array for name, array in arrays.items()}
    xyz = field_named(found, POINT_FIELDS)
    if xyz is not None and xyz.ndim == 2 and xyz.shape[1] >= 3:
        limits.check(len(xyz), limits.POINTS, "points")
        found |= dict(zip("xyz", xyz.T, strict=False))
    return found


def _arrays(archive: zipfile.ZipFile) -> dict[str, np.ndarray]:
    members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
    if not members:
        raise RoomgraphError("unknown format: a zip archive with no NumPy arrays; save a spreadsheet as CSV UTF-8")
    limits.check(sum(member.file_size for member in members), limits.CLOUD_BYTES, "unpacked bytes")
    arrays = {}
    for member in members:
        with archive.open(member) as stream:
            is_first_version = np.lib.format.read_magic(stream) == (1, 0)
            read_header = (
                np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
            )
            shape, _, kind = read_header(stream)
            if kind.hasobject:
                raise RoomgraphError(
                    f"{member.filename} holds Python objects, which could run code; save text with dtype=str"
                )
            limits.check(promised := math.prod(shape) * max(kind.itemsize, 1), limits.CLOUD_BYTES, "unpacked bytes")
            if promised > member.file_size:
                raise RoomgraphError(f"{member.filename} is cut short: its header promises the shape {shape}")
            stream.seek(0)
            arrays[member.filename.removesuffix(".npy")] = np.lib.format.read_array(stream, allow_pickle=False)
    return arrays
