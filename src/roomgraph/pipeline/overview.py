"""The network's first look at a whole scene."""

from typing import NamedTuple

import numpy as np

from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import patches, sample, tiles
from roomgraph.models.room_network import TRAINED_OBJECTS, Prediction, RoomNetwork
from roomgraph.pipeline.spaces import Space

PATCHES = 8


class Overview(NamedTuple):
    several_rooms: float
    """The chance that the scene has more than one room."""
    tipped: float
    """The chance that z is level."""
    prediction: Prediction | None = None
    """The network's whole answer, if it saw every object at once."""

    def prediction_for(self, space: Space) -> Prediction | None:
        """That answer, if the space is the whole scene."""
        return self.prediction if self.prediction and len(self.prediction.affordance) == len(space.objects) else None


SEVERAL_ROOMS = Overview(1, 0)
"""For a scene that needs no look: a part of a building that is already known."""


def overview_of(boxes: Boxes, network: RoomNetwork) -> Overview:
    """A scene that is too large for one look is judged by pieces from close up, and by a sample from afar."""
    if len(boxes) <= TRAINED_OBJECTS:
        prediction = network(boxes)
        several, tipped = prediction.checks.tolist()
        return Overview(several, tipped, prediction)
    if len(boxes) <= PATCHES * TRAINED_OBJECTS:
        pieces = tiles(boxes.center[:, :2], TRAINED_OBJECTS)
    else:
        pieces = list(patches(boxes.center, PATCHES, TRAINED_OBJECTS))
    several, tipped = np.mean([network(boxes[rows]).checks for rows in pieces], axis=0).tolist()
    several_from_afar, _ = network(boxes[sample(len(boxes), TRAINED_OBJECTS)]).checks.tolist()
    return Overview(max(several, several_from_afar), tipped)
