"""A first look at a whole scene: is it in metres with z up, and is it more than one room?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.frames import UP_TURNS
from roomgraph.geometry.tiles import tiles
from roomgraph.models.model import Model
from roomgraph.models.room_network import TRAINED_OBJECTS, Prediction, RoomNetwork
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Space
from roomgraph.vocabulary.labels import is_structure

TIPPED, UPRIGHT = 0.6, 0.15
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


def check_frame(scene: SceneData, objects: Objects, model: Model) -> Overview:
    """Refuses a scene whose frame is clearly wrong, unless its format or its user has stated the frame."""
    if not len(objects):
        return Overview(0, 0)
    if not scene.units_known:
        _check_units(objects.boxes)
    network = model.network_for("scene check")
    overview = _overview(objects.boxes, network)
    if overview.tipped > TIPPED and not scene.up_known:
        _check_up(objects.boxes, network)
    return overview


def _overview(boxes: Boxes, network: RoomNetwork) -> Overview:
    """A scene that is too large for one look is judged by pieces from close up, and by a sample from afar."""
    if len(boxes) <= TRAINED_OBJECTS:
        prediction = network(boxes)
        several, tipped = prediction.checks.tolist()
        return Overview(several, tipped, prediction)
    is_huge = len(boxes) > PATCHES * TRAINED_OBJECTS
    pieces = _patches(boxes.center) if is_huge else tiles(boxes.center[:, :2], TRAINED_OBJECTS)
    several, tipped = np.mean([network(boxes[rows]).checks for rows in pieces], axis=0).tolist()
    several_from_afar, tipped_from_afar = network(boxes[_spread(len(boxes), TRAINED_OBJECTS)]).checks.tolist()
    return Overview(max(several, several_from_afar), max(tipped, tipped_from_afar) if len(pieces) < PATCHES else tipped)


def _spread(count: int, most: int) -> np.ndarray:
    """A sample of row numbers that doesn't fall in step with repeating furniture."""
    return np.sort(np.random.RandomState(0).permutation(count)[:most]) if count > most else np.arange(count)


def _patches(center: np.ndarray) -> list[np.ndarray]:
    distances = (np.square(center - center[row]).sum(1) for row in _spread(len(center), PATCHES))
    return [np.sort(np.argpartition(distance, TRAINED_OBJECTS)[:TRAINED_OBJECTS]) for distance in distances]


def _check_units(boxes: Boxes) -> None:
    if np.abs(boxes.center - boxes.center[0]).max() + boxes.size.max() < 50:  # any room is larger, in centimetres
        return
    extent = (boxes.center + boxes.size / 2).max(0) - (boxes.center - boxes.size / 2).min(0)
    sides = boxes.size.max(1)
    sides = np.sort(sides[(sides > 0) & [not is_structure(label) for label in boxes.labels]])
    if len(sides):
        if extent.min() < 30 and len(sides) > 4:  # a long hall, such as a church, with boxes around whole rows of seats
            return
        typical, most, what = sides[len(sides) // 2], 6 if len(sides) > 4 else 25, "a typical object is {:,.4g} m long"
    elif len(boxes) > 2:
        gaps = (np.linalg.norm(boxes.center - boxes.center[row], axis=1) for row in _spread(len(boxes), 9))
        typical, most = np.median([np.partition(gap, 2)[2] for gap in gaps]), 30
        what = "a typical object is {:,.4g} m from its neighbours"
    else:
        return
    if typical > most:
        units = "mm" if typical > 450 or (typical > 60 and extent.min() > 1100) else "cm"
        raise RoomgraphError(
            f"{what.format(typical)}, so the units don't look like metres: "
            f'try `units="{units}"` (also: cm, mm, in, ft), or `units="m"` if they are'
        )


def _check_up(boxes: Boxes, network: RoomNetwork) -> None:
    # A few wild boxes or strays are normal, and must not decide it.
    reach = np.linalg.norm(boxes.center - np.median(boxes.center, axis=0), axis=1) + boxes.size.max(1) / 2
    boxes = boxes[np.flatnonzero(reach <= 6 * np.median(reach))]
    understood = sum(network.labels.understands(label) for label in boxes.labels[:TRAINED_OBJECTS])
    if understood < 6 or _overview(boxes, network).tipped <= TIPPED:
        return
    turned = {
        up: replace(
            boxes, center=boxes.center @ turn.T, size=boxes.size @ np.abs(turn).T, centroid=boxes.center @ turn.T
        )
        for up, turn in UP_TURNS.items()
        if "z" not in up
    }
    tipped = {up: _overview(candidate, network).tipped for up, candidate in turned.items()}
    axis = min(tipped, key=lambda up: tipped[up])
    if tipped[axis] < UPRIGHT:
        axis = axis.lstrip("-")
        raise RoomgraphError(
            f'the objects stand along {axis}, not along z: try `up="{axis}"` '
            f'(`up="-{axis}"` if {axis} points down), or `up="z"` if z really is up'
        )
