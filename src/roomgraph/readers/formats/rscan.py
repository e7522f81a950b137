"""A 3RScan folder: labels and boxes from semseg.v2.json, and points from the annotated PLY if it is there."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import SceneData, Vec3
from roomgraph.geometry.frames import as_transform, oriented
from roomgraph.readers.formats.ply import vertices
from roomgraph.readers.options import NO_OPTIONS, Options
from roomgraph.readers.points.fields import Fields, axes_of
from roomgraph.readers.points.reduction import coded, labelled, reduce
from roomgraph.readers.source import Source, files_in

POINTS, ALIGNED_POINTS = "labels.instances.annotated*.ply", "labels.instances.align.annotated*.ply"


class _Box(Struct):
    centroid: Vec3
    axesLengths: Vec3
    normalizedAxes: Annotated[list[float], Meta(min_length=9, max_length=9)]


class _Group(Struct):
    objectId: int
    label: str
    obb: _Box


class _Segmentation(Struct):
    segGroups: list[_Group]
    scan_id: str = ""
    sceneId: str = ""  # ScanNet++'s, whose segments_anno.json has the same boxes


def read(source: Source) -> SceneData:
    if source.path.is_dir():
        return read_scan(source.path, options=source.options)
    segmentation = files.convert(source.json, _Segmentation)
    return _from_boxes(segmentation, source.name, np.array(as_transform(source.options.turn())))


def points(source: Source) -> Fields:
    clouds = files_in(source.path, ALIGNED_POINTS) + files_in(source.path, POINTS)
    return vertices(clouds[-1]) if clouds else {}


def read_scan(folder: Path, alignment: np.ndarray | None = None, options: Options = NO_OPTIONS) -> SceneData:
    """In the scan's own frame, or in the one that `alignment` (4, 4) leads to."""
    matrix = np.eye(4) if alignment is None else alignment
    listings, own, aligned = (files_in(folder, pattern) for pattern in ("semseg*.json", POINTS, ALIGNED_POINTS))
    if not listings:
        raise RoomgraphError("the folder has no semseg.v2.json")
    with blaming(listings[-1].name):
        segmentation = files.convert(files.read_json(listings[-1]), _Segmentation)
        scene = _from_boxes(segmentation, folder.resolve().name, np.array(as_transform(options.turn())) @ matrix)
    if not own and not aligned:
        return scene
    cloud = (own or aligned)[-1]
    with blaming(cloud.name):
        fields = vertices(cloud)
        if "objectId" not in fields:
            raise RoomgraphError("the points have no objectId")
        xyz = np.stack(axes_of(fields))
    xyz = matrix[:3, :3] @ xyz + matrix[:3, 3:] if own else xyz
    instances = coded(np.where(fields["objectId"] > 0, fields["objectId"].astype(float), -1))
    from_points = reduce(list(xyz), *labelled(instances, {o.id: o.label for o in scene.objects}), scene.id, options)
    found = {o.id for o in from_points.objects}
    rest = tuple(o for o in scene.objects if o.id not in found)
    if rest and not own and alignment is None:  # their boxes are in another frame than the aligned points
        note = f"objects with no points were left out: {', '.join(str(o.id) for o in rest)}"
        return structs.replace(from_points, notes=(*from_points.notes, note))
    return structs.replace(scene, objects=from_points.objects + rest, notes=from_points.notes)


def _from_boxes(segmentation: _Segmentation, name: str, matrix: np.ndarray) -> SceneData:
    turn, shift = matrix[:3, :3], matrix[:3, 3]
    objects = (
        oriented(
            g.objectId,
            g.label,
            turn @ g.obb.centroid + shift,
            np.reshape(g.obb.normalizedAxes, (3, 3)) @ turn.T,
            g.obb.axesLengths,
        )
        for g in segmentation.segGroups
    )
    return SceneData(
        id=segmentation.scan_id or segmentation.sceneId or name, objects=tuple(objects), transform=as_transform(matrix)
    )
