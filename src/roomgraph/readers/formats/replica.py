"""Replica's info_semantic.json. A box's centre is given in the box's own frame."""

import numpy as np
from msgspec import Struct

from roomgraph.core import files
from roomgraph.core.scene import SceneData, Vec3
from roomgraph.geometry.frames import Quaternion, as_transform, axis_name, oriented, rotation
from roomgraph.readers.source import Source


class _Extent(Struct):
    center: Vec3
    sizes: Vec3


class _Pose(Struct):
    rotation: Quaternion
    translation: Vec3


class _Box(Struct):
    abb: _Extent
    orientation: _Pose


class _Object(Struct):
    id: int
    class_name: str
    oriented_bbox: _Box


class _Info(Struct):
    objects: list[_Object]
    gravity_dir: Vec3 = (0, 0, -1)


def read(source: Source) -> SceneData:
    info = files.convert(source.json, _Info)
    upright = source.options.turn(axis_name(-np.array(info.gravity_dir)))
    objects = []
    for o in info.objects:
        extent, pose = o.oriented_bbox.abb, o.oriented_bbox.orientation
        turn = upright @ rotation(pose.rotation)
        objects.append(
            oriented(
                o.id, o.class_name, turn @ extent.center + upright @ np.array(pose.translation), turn.T, extent.sizes
            )
        )
    return SceneData(id=source.name, objects=tuple(objects), transform=as_transform(upright))
