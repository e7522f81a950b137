"""A predictor is any function from one room's scene to an answer."""

from collections.abc import Callable
from pathlib import Path

from roomgraph.core.scene import SceneData
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.regions import interpret
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import Answer, RegionLabel, read_answers

Predictor = Callable[[SceneData], Answer]


def from_network(network: RoomNetwork) -> Predictor:
    def predict(scene: SceneData) -> Answer:
        objects, _ = select_objects(scene, network.vocabulary, card=network.card)
        if not len(objects):
            return Answer()
        types, groups = interpret(objects, network, RegionConfig())
        room_type, confidence = types[0] if types else (None, None)
        ids = [o.id for o in objects.items]
        regions = (RegionLabel(g.affordance, tuple(ids[row] for row in g.rows), g.confidence) for g in groups)
        return Answer(room_type, tuple(regions), confidence)

    return predict


def from_file(path: Path) -> Predictor:
    answers = read_answers(path)
    return lambda scene: next(iter(answers.get(scene.id, {}).values()), Answer())
