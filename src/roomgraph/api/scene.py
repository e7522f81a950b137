"""Scenes: from a mapping, from points, and from files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs
from numpy.typing import ArrayLike

from roomgraph.core.files import StrPath
from roomgraph.core.scene import Id, SceneData, Vec3
from roomgraph.readers.many import scene_paths, sources
from roomgraph.readers.merging import merged
from roomgraph.readers.options import Axis, Fields, Folders, InputFormat, Labels, Unit, read_options
from roomgraph.readers.points.reduction import scene_from_points
from roomgraph.readers.registry import read_source
from roomgraph.readers.scene_format import scene_from_mapping
from roomgraph.readers.source import Source


class Scene(SceneData, frozen=True, omit_defaults=True, kw_only=True):
    """Labelled objects, in metres with z up.

    Attributes:
        id: its name, which its graph takes.
        objects: each a `SceneObject`, with an id of its own.
        rooms: what the source knows of its rooms, each a `SceneRoom`.
        skipped: objects that the source itself says not to use, each a `Skipped`.
        transform: 4 × 4, from the source's coordinates to these.
        up_known: whether the user stated the up axis. If not, `build` checks it.
        units_known: the same, for the unit of length.
        notes: what the reader had to leave out or convert.
    """

    @classmethod
    def from_dict(
        cls, mapping: Mapping[str, Any], *, labels: Labels | None = None, fields: Fields | None = None
    ) -> "Scene":
        """A scene from the scene format, or from any plain list of objects. Vectors may be NumPy arrays.

        Args:
            mapping: what a scene's file would hold, which gives the same scene.
            labels: as for `read`.
            fields: as for `read`.

        Raises:
            RoomgraphError: if a field is missing or wrong, or two objects share an id.
        """
        return public_scene(scene_from_mapping(mapping, read_options(labels=labels, fields=fields)))

    @classmethod
    def from_points(
        cls, xyz: ArrayLike, instance_ids: ArrayLike, labels: Mapping[Any, str] | ArrayLike, *, id: Id = "scene"
    ) -> "Scene":
        """One object for each instance of a point cloud.

        Args:
            xyz: (points, 3), in metres with z up. Points that aren't finite are dropped and counted.
            instance_ids: (points,). A negative id is no object.
            labels: a mapping or a list from instance id to label, or one label for each point.
            id: the scene's.

        Raises:
            RoomgraphError: if the shapes don't fit each other, or there are no points.
        """
        return public_scene(scene_from_points(xyz, instance_ids, labels, id))


def public_scene(data: SceneData) -> Scene:
    return Scene(**structs.asdict(data))


def read(
    path: StrPath | Sequence[StrPath],
    *,
    format: InputFormat | None = None,
    labels: Labels | None = None,
    up: Axis | Vec3 | None = None,
    units: Unit | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
    frame: str | None = None,
    topic: str | None = None,
    fields: Fields | None = None,
    model_path: Folders | None = None,
) -> Scene:
    """Read one scene.

    Args:
        path: a file, or the folder of a 3RScan or ScanNet scan or of a bag. Several in one frame make one building.
        format: recognised from the content unless given.
        labels: names for class numbers, and the things that other labels stand for: a mapping, or a YAML, CSV or
            JSON file.
        up: the source's up axis, or a direction (x, y, z). It overrules the format's.
        units: the source's unit, or its length in metres. It overrules the format's.
        instance_field: the field of a point cloud that tells objects apart.
        class_field: the field of a point cloud, or the column of a table, that says what they are.
        frame: a bag's fixed frame; by default "map", "world" or "odom".
        topic: a bag's topic of detections; by default all.
        fields: which of a plain list's fields is which, where their names don't say: {"center": "where.xyz"}.
        model_path: folders, besides its own, from which a file may bring in others, such as Gazebo's models.

    Raises:
        RoomgraphError: if it can't be opened or understood, or holds several scenes. The message starts with the path.
    """
    options = read_options(format, labels, up, units, instance_field, class_field, frame, topic, fields, model_path)
    paths = [path] if isinstance(path, str | os.PathLike) else path
    return public_scene(merged([read_source(Source(Path(own), options)) for own in paths]))


def read_all(
    path: StrPath,
    *,
    format: InputFormat | None = None,
    labels: Labels | None = None,
    up: Axis | Vec3 | None = None,
    units: Unit | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
    frame: str | None = None,
    topic: str | None = None,
    fields: Fields | None = None,
    model_path: Folders | None = None,
) -> Iterator[Scene]:
    """Read every scene of a JSONL file, a table or a folder, one at a time. The options are those of `read`.

    Raises:
        RoomgraphError: at the first scene that can't be read.
    """
    options = read_options(format, labels, up, units, instance_field, class_field, frame, topic, fields, model_path)
    return (
        public_scene(read_source(source)) for found in scene_paths(Path(path)) for source in sources(found, options)
    )
