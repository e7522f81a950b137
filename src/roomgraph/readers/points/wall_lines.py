"""The straight lines that a wall's points draw on the floor plan. One labelled wall may be many."""

from collections.abc import Iterator, Sequence

import numpy as np

from roomgraph.core import limits
from roomgraph.core.scene import Segment
from roomgraph.geometry.frames import scale_of

CELL = 0.1  # metres
SAMPLE = 300_000
MOST_CELLS, MOST_LINES = 20_000, 200
_ANGLES = np.radians(np.arange(0, 180, 1.5))
_NORMALS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def wall_traces(
    axes: Sequence[np.ndarray], codes: np.ndarray, is_wall: np.ndarray, frame: np.ndarray
) -> dict[int, tuple[Segment, ...]]:
    """By instance code. Traces are in the source's units, on the plan that `frame` turns it to."""
    if not is_wall.any():
        return {}
    rows = np.flatnonzero(is_wall[codes])
    rows = rows[:: len(rows) // SAMPLE + 1]
    rows = rows[np.argsort(codes[rows], kind="stable")]
    traces, scale = {}, scale_of(frame)
    for part in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1):
        xy = np.stack([axis[part] for axis in axes], 1) @ frame[:2].T
        xy = xy[(np.abs(xy) < limits.COORDINATE).all(1)]
        if len(xy) and np.ptp(xy, axis=0).max() < 300 and (lines := list(_lines(xy))):
            traces[int(codes[part[0]])] = tuple(
                (a, b, c, d) for a, b, c, d in (np.array(lines) / scale).round(3).tolist()
            )
    return traces


def _lines(xy: np.ndarray) -> Iterator[np.ndarray]:
    """A Hough transform over the occupied cells: take the fullest line, remove its cells, and go on."""
    origin = xy.mean(0)
    grid = np.round((xy - origin) / CELL).astype(int)
    cells = xy[np.unique(grid[:, 0] * 10_000 + grid[:, 1], return_index=True)[1]] - origin
    cells = cells[:: len(cells) // MOST_CELLS + 1]
    bins = np.floor(cells @ _NORMALS / CELL).astype(int)
    bins = (bins - bins.min()) * len(_ANGLES) + np.arange(len(_ANGLES))
    votes = np.bincount(bins.ravel())
    for _ in range(MOST_LINES):
        if votes[best := votes.argmax()] < 5:
            return
        on_line = cells[bins[:, best % len(_ANGLES)] == best]
        for _ in range(2):  # refit, since the bin's angle is only roughly the wall's
            middle = on_line.mean(0)
            across, along = np.linalg.eigh((on_line - middle).T @ (on_line - middle))[1].T
            close = np.abs((cells - middle) @ across) < 1.6 * CELL
            on_line = cells[close]
        spots = np.sort((on_line - middle) @ along)
        for run in np.split(spots, np.flatnonzero(np.diff(spots) > 5 * CELL) + 1):
            if run[-1] - run[0] > 4 * CELL:
                yield (origin + middle + np.outer(run[[0, -1]], along)).ravel()
        votes -= np.bincount(bins[close].ravel(), minlength=len(votes))
        cells, bins = cells[~close], bins[~close]
