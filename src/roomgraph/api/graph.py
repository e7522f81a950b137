"""Graphs: building, loading and using one."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import structs

from roomgraph.api.scene import Scene
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.files import StrPath
from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.outputs import GRAPH, Output
from roomgraph.core.scene import MIN_SCORE, Id, SceneData, Vec3
from roomgraph.editing.rebuild import rebuild
from roomgraph.models.model import Model, SetName, load_model, recorded_model
from roomgraph.navigation.answers import RADIUS, Approach, Route
from roomgraph.pipeline.build import build_graph
from roomgraph.pipeline.config import Config
from roomgraph.query.find import Finder
from roomgraph.query.nearness import Nearness
from roomgraph.query.places import Place
from roomgraph.query.prompt import outline
from roomgraph.query.tree import tree
from roomgraph.readers.measures import in_frame
from roomgraph.readers.nav2 import read_map
from roomgraph.readers.options import Axis, Unit, read_options
from roomgraph.readers.scene_format import scene_from_mapping

if TYPE_CHECKING:
    import networkx

    from roomgraph.navigation.navigator import Navigator


class SceneGraph(GraphData, frozen=True, kw_only=True, dict=True):
    """The building. Iterating over it gives its rooms, and printing it gives its tree.

    Attributes:
        id: the scene's.
        model: a `ModelRecord` of what made it; None for a graph of format version 1.
        transform: 4 × 4, from the source's coordinates to the graph's, which are metres with z up.
        rooms: each a `Room`.
        passages: each a `Passage` between two rooms.
        regions: each a `Region` of one room.
        objects: each an `Object` of one region, sorted by id.
        structure: the walls, floors and ceilings, each a `Structure`.
        occupancy: the `Occupancy` map that it was built with, or None.
        skipped: the scene's other objects, each a `Skipped`.
        unknown_labels: labels that the model could make nothing of.
        notes: what the reader left out or converted.
        edits: a person's corrections, each an `Edit`, in order.
        issued: the highest number that a room's id has ever had, and a region's. Later graphs go on from these.
    """

    def find(
        self, query: str, top: int = 5, start: Sequence[float] | None = None, skip: Iterable[Id | Place] = ()
    ) -> list[Place]:
        """Where a thing is or would be, or where to do a task, best first. Empty if the words mean nothing to it.

        Args:
            query: a thing ("shampoo"), a room, a sentence ("the mug on the kitchen table") or an errand ("I'm
                thirsty"), in at most 500 characters.
            top: the most places to give, at least 1.
            start: where the searcher is. The places are then a tour, by their chance for the way walked.
            skip: the places already checked, or the ids of objects, regions or rooms. The rest share their chance.

        Raises:
            RoomgraphError: if one is out of bounds, or the graph's model can't be opened.
        """
        skip = [skip] if isinstance(skip, str | int | Place) else skip
        ids = [own.object if isinstance(own, Place) else own for own in skip]
        if start is None:
            return self._finder.find(query, top, ids)
        return self._finder.tour(query, top, ids, self._navigator.position(start), self._navigator.walk)

    def near(self, where: Object | Id | Sequence[float], radius: float = 1.0) -> list[Object]:
        """The objects whose centres lie within a radius, nearest first. One may be behind a wall.

        Args:
            where: an object, which is then left out; an object's id; or a position (x, y, z).
            radius: in metres.

        Raises:
            RoomgraphError: if there is no such object, or it is not a position.
        """
        return self._nearness.near(where, radius)

    def room_at(self, position: Sequence[float]) -> Room | None:
        """The room that a position is in, or None if it is outside them all.

        Args:
            position: x, y and z, in metres. In a building of one floor, x and y will do.

        Raises:
            RoomgraphError: if it is not a position.
        """
        return self._navigator.room_at(position)

    def approach(self, object_id: Id, radius: float = RADIUS) -> Approach:
        """A free spot from which a robot faces an object and can reach it, on the object's side of the walls.

        Args:
            object_id: an object's id.
            radius: that of the round robot, in metres.

        Raises:
            RoomgraphError: if there is no such object, or no such spot.
        """
        return self._navigator.approach(object_id, radius)

    def route(self, position: Sequence[float], object_id: Id | Sequence[float], radius: float = RADIUS) -> Route:
        """The way to an object, clear of walls, furniture, and the map's taken and unknown cells.

        The first route for a radius works out the free floor, and later ones use it again.

        Args:
            position: where the robot is, as for `room_at`.
            object_id: an object's id, or a position to go to.
            radius: that of the round robot, in metres.

        Raises:
            RoomgraphError: if there is no such object, a position is far from free floor, or there is no way through.
        """
        return self._navigator.route(position, object_id, radius)

    def to_text(self, budget: int | None = None, question: str = "") -> str:
        """An outline for a language model.

        Args:
            budget: the most tokens. Past it, regions and rooms are folded.
            question: what bears on this is folded last.

        Raises:
            RoomgraphError: if not even the first line fits the budget.
        """
        return outline(self, self.find, budget, question)

    def to_networkx(self, passages: bool = False) -> "networkx.DiGraph":
        """A directed tree whose nodes are (layer, id), with their fields as data. It needs the `formats` extra.

        Args:
            passages: also join connected rooms, each way, by edges whose `passages` lists the ways between them.
        """
        from roomgraph.query.networkx_tree import to_networkx

        return to_networkx(self, passages)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the graph whole, or leave the earlier file as it was.

        Args:
            path: a JSON file.
            force: replace whatever is there.

        Raises:
            RoomgraphError: if the file can't be written, or, without `force`, is not a graph or holds corrections that
                neither this graph has nor any that it was made from.
        """
        Output(Path(path), GRAPH, force=force, seen=self.corrections_seen).write(self.to_json())

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields replaced, as in `graph.replace(id="home")`."""
        return super().replace(**changes)._using(self.__dict__.get("_model"))

    def __str__(self) -> str:
        return tree(self)

    def _repr_png_(self) -> bytes | None:
        """In a notebook, the floor plan."""
        try:
            from roomgraph.drawing.plan import as_picture, draw_plan
        except RoomgraphError:  # without the `view` extra, the notebook shows the text
            return None
        return as_picture(draw_plan(self), "png")

    def _using(self, model: Model | None) -> Self:
        """The graph itself, which now searches with this model and need not open the one that it records."""
        if model:
            self.__dict__["_model"] = model
        return self

    @lazy
    def _model(self) -> Model:
        return recorded_model(self.model)

    @lazy
    def _navigator(self) -> "Navigator":
        from roomgraph.navigation.navigator import Navigator  # it imports SciPy, which is slow

        return Navigator(self)

    @lazy
    def _nearness(self) -> Nearness:
        return Nearness(self)

    @lazy
    def _finder(self) -> Finder:
        return Finder(self, self._model)


def build(
    scene: Scene | Mapping[str, Any],
    single_room: bool = False,
    *,
    min_score: float = MIN_SCORE,
    model: Model | SetName | StrPath | None = None,
    up: Axis | Vec3 | None = None,
    units: Unit | float | None = None,
    occupancy: Occupancy | StrPath | None = None,
    previous: SceneGraph | StrPath | None = None,
) -> SceneGraph:
    """Find a scene's rooms, their types and their regions. Any thread may call this.

    Args:
        scene: a `Scene`, or a mapping in the scene format. Lengths are metres, and z is up.
        single_room: take all the objects as one room's.
        min_score: detections with a lower `score` are skipped.
        model: what `load_model` gave, or what it takes.
        up: the up axis of the scene's source, as for `read`, which is the better place for a file's.
        units: the same, for its unit.
        occupancy: a nav2 map's YAML file, or a graph's `occupancy`, in the graph's frame, for walls and free space.
        previous: an earlier graph of the place, or its file. Rooms and regions that go on keep their ids, and its
            corrections are applied again. The objects' ids and the frame may differ.

    Raises:
        RoomgraphError: if the mapping is not a scene, the scene has no named object or is clearly not in metres with
            z up, or the model, the map or the earlier graph can't be opened.
    """
    options = read_options(up=up, units=units)
    data = in_frame(scene, options) if isinstance(scene, SceneData) else scene_from_mapping(scene, options)
    model = load_model(model)
    if occupancy is not None and not isinstance(occupancy, Occupancy):
        occupancy = read_map(Path(occupancy))
    config = Config(single_room, min_score)
    if previous is None:
        return public_graph(build_graph(data, model, config, occupancy), model)
    previous = as_graph(previous)
    graph = rebuild(data, model, config, occupancy, previous)
    return public_graph(graph, model)._having_seen(previous.corrections_seen)


def as_graph(given: SceneGraph | StrPath) -> SceneGraph:
    if not isinstance(given, SceneGraph | str | os.PathLike):
        raise RoomgraphError(f"expected a graph or its file, not a {type(given).__name__}")
    return given if isinstance(given, SceneGraph) else load(given)


def public_graph(data: GraphData, model: Model | None) -> SceneGraph:
    return SceneGraph(**structs.asdict(data))._using(model)


def load(path: StrPath, *, model: Model | SetName | StrPath | None = None) -> SceneGraph:
    """Open a graph that this release or an earlier one saved.

    Args:
        path: a JSON file of one graph.
        model: the model for `find`, in place of the one that the graph records.

    Raises:
        RoomgraphError: if the file can't be opened, is not one graph, is damaged, or has a newer format version.
    """
    with blaming(path):
        text = files.read_text(Path(path))
        if re.search(r"\}\s*\n\{\s*\"format\"", text):
            raise RoomgraphError("it holds a graph on each line; give one of them, or build into a folder/")
        graph = SceneGraph.from_dict(files.parse_json(text))
    return graph._using(load_model(model) if model else None)
