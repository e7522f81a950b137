"""How often the frame check refuses real rooms and houses: as they are, and in wrong frames."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.geometry.frames import UNITS, UP_TURNS, rotation, turned
from roomgraph.models.model import Model, load_model
from roomgraph.pipeline.config import FrameConfig
from roomgraph.pipeline.frame_check import check_frame
from roomgraph.pipeline.selection import select_objects
from roomgraph.readers.measures import scaled_scene
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.evaluation.metrics import percent

FEWEST_OBJECTS = 10
TURNS = {
    "y up": UP_TURNS["y"].T,
    "upside down": UP_TURNS["-z"],
    "leaning by 25°": rotation((math.sin(math.radians(12.5)), 0, 0, math.cos(math.radians(12.5)))),
}
SCALES = {"feet": 1 / UNITS["ft"], "inches": 1 / UNITS["in"], "a quarter of the size": 0.25}


def score_frames(rooms: Sequence[LabelledRoom], model: Model | None = None) -> dict[str, Any]:
    """Percent refused. Wrong frames are tried on scenes of ten objects or more, wrong scales on those with sizes."""
    model = model or load_model()
    scenes = {"rooms": [room.scene for room in rooms], "houses": [_whole(house) for house in houses(rooms)]}
    return {name: _refusals(own, model) for name, own in scenes.items()}


def _whole(house: Sequence[LabelledRoom]) -> SceneData:
    objects = (o for room in house for o in room.scene.objects)
    return SceneData(objects=tuple(structs.replace(o, id=number) for number, o in enumerate(objects)))


def _refusals(scenes: Sequence[SceneData], model: Model) -> dict[str, float | None]:
    refused = defaultdict(list)
    for scene in scenes:
        objects, _ = select_objects(scene, model.vocabulary)
        versions = {"upright": scene} if len(objects) else {}
        if len(objects.without_structure()) >= FEWEST_OBJECTS:
            versions |= {name: _turned(scene, turn) for name, turn in TURNS.items()}
            if objects.boxes.size.any():
                versions |= {name: scaled_scene(scene, scale) for name, scale in SCALES.items()}
        for name, version in versions.items():
            refused[name].append(_is_refused(version, model))
    return {"number": len(refused["upright"])} | {name: percent(sum(own), len(own)) for name, own in refused.items()}


def _turned(scene: SceneData, turn: np.ndarray) -> SceneData:
    return SceneData(objects=tuple(turned(o, turn) for o in scene.objects))


def _is_refused(scene: SceneData, model: Model) -> bool:
    try:
        check_frame(scene, select_objects(scene, model.vocabulary)[0], model, FrameConfig())
    except RoomgraphError:
        return True
    return False
