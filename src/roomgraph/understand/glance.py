"""A first look at a whole scene: is it in metres with z up, and is it more than one room?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roomgraph.errors import RoomgraphError
from roomgraph.labels import is_structure
from roomgraph.model.features import Boxes
from roomgraph.model.rooms import GLANCE, Opinion, bundled_model
from roomgraph.scene import UP_TURNS, Scene
from roomgraph.understand.tiles import tiles

SEVERAL, TIPPED, UPRIGHT = 0.05, 0.6, 0.15  # chances. The first two only call for a closer look, so they are low.


class Glance(NamedTuple):
    several_rooms: bool
    opinion: Opinion | None
    """The bundled model's, if it saw every object."""


def glance(scene: Scene, boxes: Boxes) -> Glance:
    """Refuses a scene whose frame is clearly wrong, unless its format or its user has stated the frame."""
    if not scene.units_known:
        _check_units(boxes)
    (several, tipped), opinion = _checks(boxes)
    if tipped > TIPPED and not scene.up_known:
        _check_up(boxes)
    return Glance(bool(several > SEVERAL), opinion)


def _checks(boxes: Boxes) -> tuple[np.ndarray, Opinion | None]:
    model = bundled_model()
    if len(boxes) <= GLANCE:
        opinion = model(boxes)
        return opinion.checks, opinion
    pieces = tiles(boxes.center[:, :2], GLANCE) if len(boxes) <= 8 * GLANCE else _patches(boxes.center)
    close_up = np.mean([model(boxes[rows]).checks for rows in pieces], axis=0)
    from_afar = model(boxes[_spread(len(boxes), GLANCE)]).checks
    return np.array([max(close_up[0], from_afar[0]), max(close_up[1], from_afar[1] * (len(pieces) < 8))]), None


def _spread(count: int, most: int) -> np.ndarray:
    """A sample of row numbers that doesn't fall in step with repeating furniture."""
    return np.sort(np.random.RandomState(0).permutation(count)[:most]) if count > most else np.arange(count)


def _patches(center: np.ndarray) -> list[np.ndarray]:
    distances = (np.square(center - center[row]).sum(1) for row in _spread(len(center), 8))
    return [np.sort(np.argpartition(distance, GLANCE)[:GLANCE]) for distance in distances]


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
            f"try --units {units} (also: cm, mm, in, ft), or --units m if they are"
        )


def _check_up(boxes: Boxes) -> None:
    # A few wild boxes or strays are normal, and must not decide it.
    reach = np.linalg.norm(boxes.center - np.median(boxes.center, axis=0), axis=1) + boxes.size.max(1) / 2
    boxes = boxes[np.flatnonzero(reach <= 6 * np.median(reach))]
    understood = sum(bundled_model().labels.understands(label) for label in boxes.labels[:GLANCE])
    if understood < 6 or _checks(boxes)[0][1] <= TIPPED:
        return
    turned = {
        up: replace(
            boxes, center=boxes.center @ turn.T, size=boxes.size @ np.abs(turn).T, centroid=boxes.center @ turn.T
        )
        for up, turn in UP_TURNS.items()
        if "z" not in up
    }
    tipped = {up: _checks(candidate)[0][1] for up, candidate in turned.items()}
    axis = min(tipped, key=lambda up: tipped[up])
    if tipped[axis] < UPRIGHT:
        axis = axis.lstrip("-")
        raise RoomgraphError(
            f"the objects stand along {axis}, not along z: try --up {axis} "
            f"(--up -{axis} if {axis} points down), or --up z if z really is up"
        )
