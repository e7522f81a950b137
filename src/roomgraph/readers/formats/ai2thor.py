"""AI2-THOR's event metadata: y up and left-handed."""

from msgspec import Struct, structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.frames import RIGHT_HANDED, as_transform, turn_to_z, turned, vec3
from roomgraph.readers.source import Source


class _Vector(Struct):
    x: float
    y: float
    z: float


class _Box(Struct):
    center: _Vector
    size: _Vector


class _Object(Struct):
    objectId: str
    objectType: str
    axisAlignedBoundingBox: _Box


class _Event(Struct):
    objects: list[_Object]
    sceneName: str = ""


def read(source: Source) -> SceneData:
    data = source.json
    if isinstance(data, list) and data and isinstance(data[0], dict):
        data = {"objects": data} if "objectType" in data[0] else data[-1]  # bare objects, or events in order of time
    if not isinstance(data, dict):
        raise RoomgraphError("expected an event's metadata")
    event = files.convert(data, _Event)
    up = RIGHT_HANDED @ (source.options.up or (0, 1, 0))
    turn = turn_to_z(up)
    objects = []
    for o in event.objects:
        box = o.axisAlignedBoundingBox
        center = vec3(RIGHT_HANDED @ structs.astuple(box.center))
        objects.append(turned(SceneObject(o.objectId, o.objectType, center, vec3(structs.astuple(box.size))), turn))
    return SceneData(
        id=event.sceneName or source.name, objects=tuple(objects), transform=as_transform(turn @ RIGHT_HANDED)
    )
