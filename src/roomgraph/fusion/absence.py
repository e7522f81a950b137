"""Which things a frame should have shown. Range alone doesn't say: walls are in the way, and a camera has edges."""

import math

import numpy as np
from msgspec import Struct

from roomgraph.core.scene import Vec3
from roomgraph.fusion.association import squared_distances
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
    return offsets, _lengths(offsets)


def missed(
    near: Columns,
    seen: set[int],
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
    # If none of many companions is among what is seen, the sensor is looking at something else.
    due = [
        row
        for row, track in enumerate(near.tracks)
        if track.serial not in seen
        and (not seen.isdisjoint(track.companions) or len(track.companions) < SEVERAL or not seen)
    ]
    if not due:
        return [], 1
    rows, eye = np.array(due), pose.matrix[:3, 3]
    center = near.center[rows]
    offsets, distances = offsets_from(pose, center)
    is_in_view = _lengths(offsets - near.offset[rows]) < config.same_view + config.same_view_share * distances
    if seen and not is_in_view.all():
        has_company = np.array([not seen.isdisjoint(near.tracks[row].companions) for row in due])
        is_in_view |= has_company & _is_among(center - eye, detected - eye, config)
    is_in_view &= distances <= (near.farthest[rows] + config.same_view if reach is None else reach)
    is_in_view &= sensor.faces(offsets, distances, pose)
    if len(people):
        is_in_view &= ~_is_behind(center - eye, people - eye, config)
    in_view = [near.tracks[row] for row in rows[is_in_view].tolist()]
    return in_view, config.blind_weight if len(in_view) >= SEVERAL and not seen else 1


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


def _is_among(points: np.ndarray, others: np.ndarray, config: AbsenceConfig) -> np.ndarray:
    """Both are (n, 3), from the sensor."""
    left = (np.arctan2(others[:, 1], others[:, 0]) - np.arctan2(points[:, 1], points[:, 0])[:, None]) % math.tau
    is_between = (left.min(1) < config.flank) & (left.max(1) > math.tau - config.flank)
    return is_between | (squared_distances(points, others).min(1) < config.beside**2)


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
