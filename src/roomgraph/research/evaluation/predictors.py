"""A predictor is any function from one room's scene to an answer."""

from collections.abc import Callable, Sequence
from pathlib import Path

from roomgraph.core.scene import SceneData
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.regions import Interpretation, interpret
from roomgraph.pipeline.room_types import among_neighbours
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel, buildings, read_answers

Predictor = Callable[[SceneData], Answer]


def from_network(network: RoomNetwork) -> Predictor:
    """It sees each room alone."""
    return lambda scene: _in_one_building([scene], network)[0]


def with_neighbours(network: RoomNetwork, rooms: Sequence[LabelledRoom]) -> list[Answer]:
    """An answer for each room. The rooms of one house are seen together, as `build` sees them."""
    answers: dict[int, Answer] = {}
    for building in buildings(rooms):
        said = _in_one_building([room.scene for room in building], network)
        answers.update(zip(map(id, building), said, strict=True))
    return [answers[id(room)] for room in rooms]


def _in_one_building(scenes: Sequence[SceneData], network: RoomNetwork) -> list[Answer]:
    rooms = [select_objects(scene, network.vocabulary, card=network.card)[0] for scene in scenes]
    config, answers = RegionConfig(), []
    alone = [interpret(room, network, config) if len(room) else Interpretation([], []) for room in rooms]
    for room, (types, groups, _) in zip(rooms, among_neighbours(rooms, alone, network, config), strict=True):
        room_type, confidence = types[0] if types else (None, None)
        regions = (RegionLabel(g.affordance, tuple(room.items[row].id for row in g.rows), g.confidence) for g in groups)
        answers.append(Answer(room_type, tuple(regions), confidence))
    return answers


def from_file(path: Path) -> Predictor:
    answers = read_answers(path)
    return lambda scene: next(iter(answers.get(scene.id, {}).values()), Answer())
