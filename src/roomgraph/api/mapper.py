"""The live graph of a moving sensor, and what differs between two graphs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from roomgraph.api.graph import SceneGraph, as_graph, public_graph
from roomgraph.core.files import StrPath
from roomgraph.core.graph import GraphData
from roomgraph.core.outputs import Output
from roomgraph.core.scene import MIN_SCORE, Id, SceneObject, Vec3
from roomgraph.fusion.config import MIN_SIGHTINGS
from roomgraph.live.changes import Changes, changes_between
from roomgraph.live.live_map import LiveMap, empty_state
from roomgraph.live.stored import STATE, read_state
from roomgraph.models.model import Model, SetName, load_model
from roomgraph.pipeline.matching import TOLERANCE
from roomgraph.readers.options import Axis, Labels, Unit, read_options


class Mapper:
    """Fuses frames of detections into objects, and keeps their graph. One thread may observe while others ask.

    Args:
        id: the graph's.
        model: as for `build`.
        min_score: detections with a lower `score` are left out.
        min_sightings: in how many frames a thing must be seen to be in the graph.
        labels: names for class numbers, as for `read`.
        up: the up axis of the detections and the poses, if it is not z.
        units: their unit, if it is not the metre.

    Raises:
        RoomgraphError: if an option is wrong, or the model can't be opened.
    """

    def __init__(
        self,
        *,
        id: Id = "map",
        model: Model | SetName | StrPath | None = None,
        min_score: float = MIN_SCORE,
        min_sightings: int = MIN_SIGHTINGS,
        labels: Labels | None = None,
        up: Axis | Vec3 | None = None,
        units: Unit | float | None = None,
    ) -> None:
        options, opened = read_options(labels=labels, up=up, units=units), load_model(model)
        self._map = LiveMap(empty_state(id, opened, options, min_score=min_score, min_sightings=min_sightings), opened)
        self._latest: tuple[GraphData, SceneGraph] | None = None

    def observe(
        self,
        detections: Iterable[Mapping[str, Any] | SceneObject],
        time: float | None = None,
        *,
        pose: ArrayLike | Mapping[str, Any] | None = None,
        range: float | None = None,
    ) -> None:
        """Take in one frame. With a pose, it also notices what is no longer there.

        Args:
            detections: mappings in the scene format's object fields, in the map's frame. `id` is a tracker's, if any.
            time: in seconds; by default the clock's.
            pose: the sensor's, in the map's frame: (x, y, z), (x, y, z, yaw), (x, y, z, qx, qy, qz, qw), or 4 × 4.
            range: how far it sees. By default, a thing is expected no farther away than it has been seen.

        Raises:
            RoomgraphError: if any part of the frame is wrong. The mapper is then as it was.
        """
        self._map.take(self._map.reader.frame(detections, time, pose, range))

    def correct_poses(self, poses: Mapping[float, ArrayLike]) -> None:
        """After a loop closure, move what was seen. A thing that drift had doubled is one again.

        Args:
            poses: by a frame's time, where the sensor really was. Key frames will do.

        Raises:
            RoomgraphError: if a pose is wrong, or none has the time of a frame that had a pose.
        """
        self._map.take(self._map.reader.poses(poses))

    def take_corrections(self, graph: SceneGraph | StrPath) -> None:
        """Apply a person's corrections from now on, in place of any earlier ones.

        Args:
            graph: one of this mapper's graphs, as an `Editor` left it, or its file. It need not be the latest.
        """
        self._map.take_corrections(as_graph(graph))

    def graph(self) -> SceneGraph:
        """The graph of all that has been seen so far, which itself never changes. At first it is empty."""
        data, latest = self._map.graph(), self._latest
        if latest is None or latest[0] is not data:
            graph = public_graph(data, self._map.model)._having_seen(self._map.corrections_seen)
            latest = self._latest = data, graph
        return latest[1]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the whole state, or leave the earlier file as it was.

        Args:
            path: any file.
            force: replace a file that is not a mapper's state.

        Raises:
            RoomgraphError: if the file can't be written, or, without `force`, is of another kind.
        """
        Output(Path(path), STATE, force=force).write(self._map.dump()[0])

    @classmethod
    def load(cls, path: StrPath, *, model: Model | SetName | StrPath | None = None) -> "Mapper":
        """Go on from a state that this release or an earlier one saved.

        Args:
            path: what `save` wrote.
            model: in place of the one that it records.

        Raises:
            RoomgraphError: if the file can't be opened, is damaged, or has a newer format version.
        """
        state, mapper = read_state(Path(path)), cls.__new__(cls)
        mapper._map, mapper._latest = LiveMap(state, load_model(model or state.model)), None
        return mapper


def diff(old: SceneGraph | StrPath, new: SceneGraph | StrPath, *, tolerance: float = TOLERANCE) -> Changes:
    """What was added, removed and moved. The objects' ids may differ, and so may the two frames, by a turn and a shift.

    Args:
        old: the earlier graph, or its file.
        new: the later one.
        tolerance: a thing has moved if its centre has by more metres than this. Large furniture is allowed more.

    Raises:
        RoomgraphError: if a file can't be opened, or the tolerance is not a length.
    """
    return changes_between(as_graph(old), as_graph(new), tolerance)
