"""AI2-THOR's event metadata: y up and left-handed, so swapping y and z mends both."""

import numpy as np
from msgspec import Struct

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject, Vec3
from roomgraph.geometry.frames import as_transform, vec3
from roomgraph.readers.source import Source


class _Vector(Struct):
    x: float
    y: float
    z: float

    def z_up(self) -> Vec3:
        return vec3((self.x, self.z, self.y))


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
    boxes = ((o, o.axisAlignedBoundingBox) for o in event.objects)
    objects = (SceneObject(o.objectId, o.objectType, box.center.z_up(), box.size.z_up()) for o, box in boxes)
    return SceneData(
        id=event.sceneName or source.name, objects=tuple(objects), transform=as_transform(np.eye(3)[[0, 2, 1]])
    )
