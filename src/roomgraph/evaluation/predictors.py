"""A predictor is any function from one room's scene to an answer."""

from collections.abc import Callable
from pathlib import Path

from roomgraph.datasets.rooms import Answer, RegionLabel, read_answers
from roomgraph.model.features import Boxes
from roomgraph.model.rooms import Model
from roomgraph.scene import Scene
from roomgraph.understand.regions import interpret
from roomgraph.understand.selection import select

Predictor = Callable[[Scene], Answer]


def from_model(model: Model) -> Predictor:
    def predict(scene: Scene) -> Answer:
        objects, _ = select(scene.objects)
        if not objects:
            return Answer()
        types, groups = interpret(Boxes.of(objects), model)
        room_type, confidence = types[0] if types else (None, None)
        regions = (RegionLabel(g.affordance, tuple(objects[row].id for row in g.rows), g.confidence) for g in groups)
        return Answer(room_type, tuple(regions), confidence)

    return predict


def from_file(path: Path) -> Predictor:
    answers = read_answers(path)
    return lambda scene: next(iter(answers.get(scene.id, {}).values()), Answer())
