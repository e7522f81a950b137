"""Which things a frame should have shown. Range alone doesn't say: walls are in the way, and a camera has edges."""

import math
from collections.abc import Collection

import numpy as np
from msgspec import Struct

from roomgraph.core.scene import Vec3
from roomgraph.fusion.config import AbsenceConfig
from roomgraph.fusion.frame import Pose
from roomgraph.fusion.table import Columns
from roomgraph.fusion.track import Track

FEWEST_TO_TELL, MARGIN = 200, 0.03
SEVERAL = 4


class Sensor(Struct):
    """What its detections have shown of how far it sees, and in which of its own directions."""

    farthest: float = 0
    least: Vec3 = (1, 1, 1)
    most: Vec3 = (-1, -1, -1)
    """The bounds of those directions, as unit vectors."""
    count: int = 0

    def learn(self, offsets: np.ndarray, distances: np.ndarray, pose: Pose) -> None:
        self.farthest = max(self.farthest, float(distances.max()))
        if pose.is_turned:
            directions = offsets / distances.clip(1e-6)[:, None]
            self.least = tuple(np.minimum(self.least, directions.min(0)).tolist())
            self.most = tuple(np.maximum(self.most, directions.max(0)).tolist())
            self.count += len(offsets)

    def faces(self, offsets: np.ndarray, distances: np.ndarray, pose: Pose) -> np.ndarray:
        if not pose.is_turned or self.count < FEWEST_TO_TELL:
            return np.ones(len(offsets), bool)
        directions = offsets / distances.clip(1e-6)[:, None]
        return ((directions + MARGIN >= self.least) & (directions - MARGIN <= self.most)).all(1)


def offsets_from(pose: Pose, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points in the sensor's own coordinates, and their distances from it."""
    offsets = (points - pose.matrix[:3, 3]) @ pose.matrix[:3, :3]
    return offsets, np.sqrt((offsets * offsets).sum(1))


def missed(
    near: Columns,
    seen: Collection[int],
    detected: np.ndarray,
    people: np.ndarray,
    pose: Pose,
    reach: float | None,
    sensor: Sensor,
    config: AbsenceConfig,
) -> tuple[list[Track], float]:
    """Those of the tracks that were in view and not `seen`, and how much such a miss counts.

    A thing is in view from where it was last seen, or if its companions are seen, on both sides of it or close by.
    `detected` and `people` are (n, 3).
    """
    offsets, distances = offsets_from(pose, near.center)
    is_due = ~near.is_gone & (distances <= (near.farthest + config.same_view if reach is None else reach))
    is_due &= np.array([track.serial not in seen for track in near.tracks], bool)
    rows = np.flatnonzero(is_due & sensor.faces(offsets, distances, pose))
    tracks, center, eye = [near.tracks[row] for row in rows.tolist()], near.center[rows], pose.matrix[:3, 3]

    is_in_view = np.linalg.norm(offsets[rows] - near.offset[rows], axis=1) < config.same_view * (1 + distances[rows])
    has_company = np.array([any(map(seen.__contains__, track.companions)) for track in tracks], bool)
    unsure = np.flatnonzero(has_company & ~is_in_view)
    if len(unsure):
        is_in_view[unsure] = _is_among(center[unsure] - eye, detected - eye, config)
    if len(people):
        is_in_view &= ~_is_behind(center - eye, people - eye, config)
    in_view = [tracks[row] for row in np.flatnonzero(is_in_view).tolist()]
    return in_view, config.blind_weight if len(in_view) >= SEVERAL and not len(detected) else 1


def _is_among(points: np.ndarray, others: np.ndarray, config: AbsenceConfig) -> np.ndarray:
    """Both are (n, 3), from the sensor."""
    aside = np.angle((others[:, :2] @ [1, 1j]) * (points[:, :2] @ [1, -1j])[:, None])
    is_flanking = np.abs(aside) < config.flank
    is_between = (is_flanking & (aside >= 0)).any(1) & (is_flanking & (aside <= 0)).any(1)
    return is_between | (np.linalg.norm(points[:, None] - others, axis=2) < config.beside).any(1)


def _is_behind(points: np.ndarray, people: np.ndarray, config: AbsenceConfig) -> np.ndarray:
    """On the floor plan. Both are (n, 3), from the sensor."""
    sight = points[:, :2] @ [1, 1j]
    along = (people[:, :2] @ [1, 1j]) * np.exp(-1j * np.angle(sight))[:, None]  # real: towards it; imaginary: aside
    is_before = (along.real > 0) & (along.real < np.abs(sight)[:, None] + config.in_the_way)
    return (is_before & (np.abs(along.imag) < config.in_the_way)).any(1)


def patience_for(track: Track, config: AbsenceConfig) -> float:
    """How many misses in a row mean that it has gone. A thing that is seldom detected gets more."""
    looks = track.sightings + track.earlier_misses + config.usual_weight
    rate = (track.sightings + config.usual_rate * config.usual_weight) / looks
    return max(math.log(config.unlikely) / math.log1p(-min(rate, 0.99)), config.fewest_misses)
