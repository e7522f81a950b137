"""ROS's tree of frames over time, as a bag's /tf and /tf_static give it."""

from array import array
from collections import defaultdict
from typing import Any

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.lazy import lazy
from roomgraph.geometry.frames import pose_matrix, rotation
from roomgraph.readers.ros import quaternion, seconds, vector

LEAST_SLACK, SLACK_STEPS = 0.1, 3
"""A transform holds past its last sample, or before its first, for so many seconds or of its own usual steps."""


def bare(frame: str) -> str:
    """ROS 1 may put a slash in front."""
    return frame.lstrip("/")


class _Edge:
    """From one frame to its parent."""

    def __init__(self) -> None:
        self.parent, self.is_static, self.numbers = "", False, array("d")

    @lazy
    def _samples(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Their times, their rows of a shift and a quaternion, and the slack."""
        rows = np.reshape(self.numbers, (-1, 8))
        times, first = np.unique(rows[:, 0], return_index=True)
        if self.is_static or len(times) == 1:
            return times[-1:], rows[-1:, 1:], np.inf
        return times, rows[first, 1:], max(LEAST_SLACK, SLACK_STEPS * float(np.median(np.diff(times))))

    def at(self, time: float) -> np.ndarray | None:
        times, rows, slack = self._samples
        if not times[0] - slack <= time <= times[-1] + slack:
            return None
        after = min(int(times.searchsorted(time)), len(times) - 1)
        row = rows[after]
        if after and time < times[after]:
            earlier, share = rows[after - 1].copy(), (times[after] - time) / (times[after] - times[after - 1])
            earlier[3:] *= 1 if earlier[3:] @ row[3:] >= 0 else -1  # the short way round
            row = row + share * (earlier - row)
        return pose_matrix(rotation(tuple(row[3:])), row[:3])


class FrameTree:
    """Add every message before the first question."""

    def __init__(self) -> None:
        self._edges: dict[str, _Edge] = defaultdict(_Edge)

    def add(self, message: Any, is_static: bool) -> None:
        for own in message.transforms:
            edge, transform = self._edges[bare(own.child_frame_id)], own.transform
            edge.parent, edge.is_static = bare(own.header.frame_id), is_static
            edge.numbers.extend((seconds(own.header.stamp), *vector(transform.translation)))
            edge.numbers.extend(quaternion(transform.rotation))

    def lineage(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        line = {frame: None}
        while frame in self._edges and self._edges[frame].parent not in line:
            frame = self._edges[frame].parent
            line[frame] = None
        return list(line)

    def joins(self, a: str, b: str) -> bool:
        return self.lineage(a)[-1] == self.lineage(b)[-1]

    def pose(self, frame: str, within: str, time: float) -> np.ndarray:
        """(4, 4): from the coordinates of `frame` to those of `within`."""
        up, down = self.lineage(frame), self.lineage(within)
        if up[-1] != down[-1]:
            known = sorted({*self._edges, *(edge.parent for edge in self._edges.values())})
            has = f"it has {', '.join(known[:12])}" if known else "it has no /tf"
            raise RoomgraphError(f"the bag doesn't lead from the frame {frame!r} to {within!r}; {has}; see `frame=`")
        shared = set(up) & set(down)
        return np.linalg.inv(self._along(down, shared, time)) @ self._along(up, shared, time)

    def _along(self, line: list[str], shared: set[str], time: float) -> np.ndarray:
        matrix = np.eye(4)
        for frame in (own for own in line if own not in shared):
            step = self._edges[frame].at(time)
            if step is None:
                raise RoomgraphError(f"/tf doesn't say where {frame!r} was at that time")
            matrix = step @ matrix
        return matrix
