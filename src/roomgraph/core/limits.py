"""How large an input may be. Past these it is refused before any work is done."""

from roomgraph.core.errors import RoomgraphError

TEXT_BYTES = 512 * 2**20  # a JSON document, a table, or one line of JSONL
STATE_BYTES = 2 * 2**30  # a mapper's
CLOUD_BYTES = 8 * 2**30  # a point cloud, on disk or unpacked
MODEL_BYTES = 2 * 2**30  # an IFC, a USD, a glTF or a world, with all the files and meshes that it brings in
NODES = 2_000_000  # of such a scene, with its references followed
POINTS = 200_000_000
SCENE_OBJECTS = 1_000_000
ROOM_OBJECTS = 100_000
MAP_CELLS = 100_000_000
LABEL_CHARACTERS = 1_000
COORDINATE = 1e12


def check(count: float, limit: float, what: str) -> None:
    if count > limit:
        raise RoomgraphError(f"{count:,} {what} is past the limit of {limit:,}")
