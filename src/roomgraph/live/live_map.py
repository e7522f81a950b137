"""Fusion and the live graph together, for several threads. A frame never waits for a graph to be worked out."""

from threading import Lock

from roomgraph.core import files
from roomgraph.core.graph import GraphData
from roomgraph.core.scene import Id, SceneObject
from roomgraph.fusion.config import FusionConfig
from roomgraph.fusion.frame import Frame
from roomgraph.fusion.fuser import Fuser, FusionState
from roomgraph.fusion.inventory import Updates
from roomgraph.live.frame_watch import FrameWatch
from roomgraph.live.live_graph import LiveConfig, LiveGraph
from roomgraph.live.stored import Progress, State, dump_state, frozen
from roomgraph.models.model import Model
from roomgraph.readers.frames import FrameReader, Poses
from roomgraph.readers.options import Options


def empty_state(id: Id, model: Model, options: Options, **settings: float) -> State:
    graph = files.convert(
        {"id": id, "transform": FrameReader(options).transform, "rooms": [], "regions": [], "objects": []}, GraphData
    )
    return State(model.name, options, {}, files.convert(settings, FusionState), graph)


class LiveMap:
    def __init__(self, state: State, model: Model) -> None:
        self.reader, self.model, self.progress = FrameReader(state.options), model, state.progress
        self.corrections_seen = state.graph.corrections_seen
        self._observing, self._asking = Lock(), Lock()  # whoever needs both takes the second first
        self._fuser = Fuser(state.fusion, FusionConfig())
        is_frame_known = state.options.up is not None, state.options.unit is not None
        graph = state.graph.replace(model=model.record)
        self._live = LiveGraph(graph, self.objects(), model, LiveConfig(), FrameWatch(*is_frame_known))
        self._graph = self._live.graph()
        self._pending: Updates = {}  # they wait here until the graph has taken them, in case that is interrupted

    def take(self, item: Frame | Poses, progress: Progress | None = None) -> None:
        with self._observing:
            self._fuser.take(item)
            self.progress |= progress or {}

    def objects(self) -> list[SceneObject]:
        with self._observing:
            return self._fuser.inventory.objects()

    def graph(self) -> GraphData:
        """The very same one, while nothing has changed."""
        with self._asking:
            with self._observing:
                self._pending |= self._fuser.inventory.take_updates()
            return self._catch_up()

    def take_corrections(self, graph: GraphData) -> None:
        self.graph()
        with self._asking:
            self.corrections_seen |= graph.corrections_seen
            if [edit.key for edit in graph.corrections] != [edit.key for edit in self._live.edits]:
                self._live.take_corrections(graph, self.objects())
                self._graph = self._live.graph()

    def dump(self) -> tuple[bytes, GraphData]:
        """The state's file, and the graph that is in it."""
        with self._asking:
            with self._observing:
                self._pending |= self._fuser.inventory.take_updates()
                fusion, progress = frozen(self._fuser.snapshot()), dict(self.progress)
            graph = self._catch_up()
        return dump_state(fusion, graph, self.reader.options, self.model, progress), graph

    def _catch_up(self) -> GraphData:
        if self._pending:
            self._live.update(self._pending)
            self._graph, self._pending = self._live.graph(), {}
        return self._graph
