"""The scene format, or a bare list of its objects."""

from roomgraph.errors import RoomgraphError
from roomgraph.readers.source import Source
from roomgraph.scene import Scene


def read(source: Source) -> Scene:
    data = {"objects": source.json} if isinstance(source.json, list) else source.json
    if not isinstance(data, dict):
        raise RoomgraphError("not a scene: expected a JSON object with `objects`")
    return Scene.from_dict(data if "id" in data else data | {"id": source.name})
