"""Frames of detections as JSONL, which `roomgraph follow` reads too."""

from contextlib import suppress

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.core.text import squeezed
from roomgraph.readers.frames import KEYS, FrameReader, frames_in_lines, fused
from roomgraph.readers.source import Source


def read(source: Source) -> SceneData:
    with source.open() as stream:
        return fused(frames_in_lines(stream, FrameReader.as_they_are(source.options)), source)


def is_a_frame(line: bytes) -> bool:
    """Whether this line of JSONL is one of many views of a place, where it could be a whole scene."""
    with suppress(RoomgraphError):
        data = files.parse_json(files.decode(line))
        keys = set(map(squeezed, data)) if isinstance(data, dict) else set()
        return "detections" in keys and not keys.isdisjoint(KEYS["time"] + KEYS["pose"])
    return False
