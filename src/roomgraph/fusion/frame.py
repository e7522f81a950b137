"""What a sensor saw at one moment."""

from typing import NamedTuple

import numpy as np

from roomgraph.core.scene import Id, SceneObject


class Pose(NamedTuple):
    """A sensor's, in the map's frame."""

    matrix: np.ndarray
    """(4, 4): from the sensor's coordinates to the map's."""
    is_turned: bool = True
    """False where only its position is known."""


class Frame(NamedTuple):
    """Lengths are metres with z up, in the map's frame, and the time is in seconds."""

    detections: list[SceneObject]
    aliases: list[Id | None]
    """A tracker's id for each."""
    time: float | None = None
    pose: Pose | None = None
    range: float | None = None
