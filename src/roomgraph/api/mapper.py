"""The live graph of a moving sensor, and what differs between two graphs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock
from typing import Any

from numpy.typing import ArrayLike

from roomgraph.api.graph import SceneGraph, public_graph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.files import StrPath
from roomgraph.core.graph import GraphData
from roomgraph.core.outputs import Output
from roomgraph.core.scene import Id, SceneObject, Vec3
from roomgraph.fusion.config import MIN_SIGHTINGS, FusionConfig
from roomgraph.fusion.frame import Frame
from roomgraph.fusion.fuser import Fuser, FusionState
from roomgraph.fusion.inventory import Updates
from roomgraph.live import stored
from roomgraph.live.changes import Changes, changes_between
from roomgraph.live.live_graph import LiveConfig, LiveGraph
from roomgraph.models.model import Model, SetName, load_model
from roomgraph.pipeline.config import MIN_SCORE
from roomgraph.pipeline.matching import TOLERANCE
from roomgraph.readers.frames import FrameReader, Poses
from roomgraph.readers.options import Axis, Labels, Options, Unit, read_options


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

    _graph: SceneGraph | None
    _seen: frozenset[str]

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
        if not min_sightings >= 1:
            raise RoomgraphError("`min_sightings=` must be at least 1")
        options, opened = read_options(labels=labels, up=up, units=units), load_model(model)
        transform = FrameReader(options).transform
        graph = GraphData(id=id, model=opened.record, transform=transform, rooms=(), regions=(), objects=())
        self._start(FusionState(min_score=min_score, min_sightings=int(min_sightings)), graph, options, opened)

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
        self._take(self._reader.frame(detections, time, pose, range))

    def correct_poses(self, poses: Mapping[float, ArrayLike]) -> None:
        """After a loop closure, move what was seen. A thing that drift had doubled is one again.

        Args:
            poses: by a frame's time, where the sensor really was. Key frames will do.

        Raises:
            RoomgraphError: if a pose is wrong, or none has the time of a frame that had a pose.
        """
        self._take(self._reader.poses(poses))

    def take_corrections(self, graph: SceneGraph) -> None:
        """Apply a person's corrections from now on, in place of any earlier ones.

        Args:
            graph: one of this mapper's graphs, as an `Editor` left it. It need not be the latest.
        """
        with self._asking:
            self._catch_up()
            self._seen |= graph.corrections_seen
            self._live.take_corrections(graph, self._objects())
            self._graph = None

    def graph(self) -> SceneGraph:
        """The graph of all that has been seen so far, which itself never changes. At first it is empty."""
        with self._asking:
            return self._catch_up()

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the whole state, or leave the earlier file as it was.

        Args:
            path: any file.
            force: replace a file that is not a mapper's state.

        Raises:
            RoomgraphError: if the file can't be written, or, without `force`, is of another kind.
        """
        Output(Path(path), stored.STATE, force=force).write(self._dump({})[0])

    @classmethod
    def load(cls, path: StrPath, *, model: Model | SetName | StrPath | None = None) -> "Mapper":
        """Go on from a state that this release or an earlier one saved.

        Args:
            path: what `save` wrote.
            model: in place of the one that it records.

        Raises:
            RoomgraphError: if the file can't be opened, is damaged, or has a newer format version.
        """
        return cls._from_state(stored.read_state(Path(path)), model)

    @classmethod
    def _from_state(cls, state: stored.State, model: Model | SetName | StrPath | None) -> "Mapper":
        mapper = cls.__new__(cls)
        opened = load_model(model or state.model)
        mapper._start(state.fusion, state.graph.replace(model=opened.record), state.options, opened)
        return mapper

    def _start(self, fusion: FusionState, graph: GraphData, options: Options, model: Model) -> None:
        self._reader, self._model = FrameReader(options), model
        self._observing, self._asking = Lock(), Lock()  # whoever needs both takes the second first
        self._fuser = Fuser(fusion, FusionConfig())
        self._live = LiveGraph(graph, self._objects(), model, LiveConfig())
        self._graph = None
        self._pending: Updates = {}
        self._seen = graph.corrections_seen

    def _take(self, item: Frame | Poses) -> None:
        with self._observing:
            if isinstance(item, Frame):
                self._fuser.observe(item)
            else:
                self._fuser.correct_poses(item)

    def _objects(self) -> list[SceneObject]:
        with self._observing:
            return self._fuser.inventory.objects()

    def _catch_up(self, take: bool = True) -> SceneGraph:
        if take:
            with self._observing:
                self._pending |= self._fuser.inventory.take_updates()
        if self._pending or self._graph is None:
            self._live.update(self._pending)
            self._pending = {}
            self._graph = public_graph(self._live.graph(), self._model)._having_seen(self._seen)
        return self._graph

    def _dump(self, progress: stored.Progress) -> tuple[bytes, SceneGraph]:
        """The state's file, and the graph that is in it."""
        with self._asking:
            with self._observing:
                self._pending |= self._fuser.inventory.take_updates()
                fusion = stored.frozen(self._fuser.snapshot())
            graph = self._catch_up(take=False)
        return stored.dump_state(fusion, graph, self._reader.options, self._model, progress), graph


def diff(old: SceneGraph, new: SceneGraph, *, tolerance: float = TOLERANCE) -> Changes:
    """What was added, removed and moved. The objects' ids may differ, and so may the two frames, by a turn and a shift.

    Args:
        old: the earlier graph.
        new: the later one.
        tolerance: a thing has moved if its centre has by more metres than this. Large furniture is allowed more.

    Raises:
        RoomgraphError: if the tolerance is not a length.
    """
    return changes_between(old, new, tolerance)
