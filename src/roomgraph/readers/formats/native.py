"""The scene format in a file, or a bare list of its objects."""

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.scene_format import parse_scene
from roomgraph.readers.source import Source


def read(source: Source) -> SceneData:
    data = {"objects": source.json} if isinstance(source.json, list) else source.json
    if not isinstance(data, dict):
        raise RoomgraphError("not a scene: expected a JSON object with `objects`")
    return parse_scene({"id": source.name} | data, source.options)
