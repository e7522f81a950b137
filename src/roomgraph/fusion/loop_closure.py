"""Moving what was seen, once the sensor's poses are known better."""

from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneObject
from roomgraph.fusion.frame import Pose
from roomgraph.fusion.track import Track
from roomgraph.geometry.frames import shifted, vec3

SAME_TIME, WIDEST_GAP = 1e-3, 0.25
"""In seconds. A frame takes a corrected pose of its own time, or one between two that are this near each other."""


class Correction:
    """The turn and shift, at each time, from where the sensor was thought to be to where it was."""

    def __init__(self, believed: Mapping[float, np.ndarray], corrected: Mapping[float, Pose]) -> None:
        from scipy.spatial.transform import Rotation  # slow to import

        given, own = np.array(sorted(corrected)), np.array(sorted(believed))
        after = np.searchsorted(given, own).clip(max=len(given) - 1)
        before = (after - 1).clip(0)
        is_exact = np.minimum(np.abs(given[after] - own), np.abs(given[before] - own)) < SAME_TIME
        is_between = (given[before] < own) & (own < given[after]) & (given[after] - given[before] < WIDEST_GAP)
        self.times = own[is_exact | is_between]
        if not len(self.times):
            raise RoomgraphError("none of the corrected poses has the time of a frame that was observed with a pose")
        self.old = np.array([believed[time] for time in self.times.tolist()])
        self.new = _between(given, np.array([corrected[time].matrix for time in given.tolist()]), self.times)
        if not all(pose.is_turned for pose in corrected.values()):
            self.new[:, :3, :3] = self.old[:, :3, :3]
        self.turns = Rotation.from_matrix(self.new[:, :3, :3] @ self.old[:, :3, :3].transpose(0, 2, 1))

    def at(self, times: np.ndarray) -> np.ndarray:
        """(n, 4, 4). Between two corrected frames it is blended, and beyond the first or the last it is theirs."""
        turns = np.tile(np.eye(4), (len(self.times), 1, 1))
        turns[:, :3, :3] = self.turns.as_matrix().reshape(-1, 3, 3)
        frames = _between(self.times, turns, times)
        old, new = (_blended(self.times, poses[:, :3, 3], times) for poses in (self.old, self.new))
        frames[:, :3, 3] = new - np.einsum("nij,nj->ni", frames[:, :3, :3], old)
        return frames


def _between(known: np.ndarray, poses: np.ndarray, times: np.ndarray) -> np.ndarray:
    from scipy.spatial.transform import Rotation, Slerp

    found = np.tile(poses[0], (len(times), 1, 1))
    if len(known) > 1:
        turns = Slerp(known, Rotation.from_matrix(poses[:, :3, :3]))(times.clip(known[0], known[-1]))
        found[:, :3, :3], found[:, :3, 3] = turns.as_matrix(), _blended(known, poses[:, :3, 3], times)
    return found


def _blended(known: np.ndarray, points: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(times, known, axis) for axis in points.T])


def correct(tracks: Iterable[Track], believed: dict[float, np.ndarray], corrected: Mapping[float, Pose]) -> None:
    """Each track moves by the mean correction at the times of its latest sightings. `believed` is corrected too."""
    correction, tracks = Correction(believed, corrected), list(tracks)
    times = np.unique([*believed, *(time for track in tracks for time in track.times)])
    frames = correction.at(times)
    for time, frame in zip(times.tolist(), frames, strict=True):
        if time in believed:
            believed[time] = frame @ believed[time]
    for track in tracks:
        frame = frames[np.searchsorted(times, track.times)].mean(0)
        turn = round(float(np.arctan2(frame[1, 0], frame[0, 0])), 6)
        track.center = vec3(shifted(track.center, frame))
        if track.size and turn:
            track.yaw = (track.yaw or 0) + turn
        if track.latest:
            track.latest = _moved(track.latest, frame)


def _moved(o: SceneObject, frame: np.ndarray) -> SceneObject:
    ends = np.reshape([(x, y, o.center[2]) for line in o.trace or () for x, y in (line[:2], line[2:])], (-1, 3))
    trace = tuple(map(tuple, shifted(ends, frame)[:, :2].reshape(-1, 4).tolist()))
    centroid = o.centroid and vec3(shifted(o.centroid, frame))
    return structs.replace(o, center=vec3(shifted(o.center, frame)), centroid=centroid, trace=trace or None)
