"""Which track each detection of a frame is of. No track takes two, so things that are seen together stay apart."""

from collections.abc import Collection, Sequence

import numpy as np

from roomgraph.core.scene import SceneObject
from roomgraph.fusion.config import MatchConfig
from roomgraph.fusion.noise import Noise
from roomgraph.fusion.table import Columns, TrackTable, code_of, code_of_label, sides_of
from roomgraph.fusion.track import Track
from roomgraph.geometry.tiles import nearest

SIDE_SLACK = 0.05
"""In metres: it is added to both sides before they are compared, since a thin one says little."""
MOST_CANDIDATES = 2000


def associate(
    detections: Sequence[SceneObject],
    aliased: Sequence[int | None],
    taken: Collection[int],
    table: TrackTable,
    noise: Noise,
    config: MatchConfig,
) -> list[Track | None]:
    """`aliased` has the serial that a tracker's id gives each detection, and `taken` those that are not to be had.

    The `noise` learns from the matches.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import

    seen = np.array([(*o.center, *sides_of(o.size), code_of_label(o.label), code_of(o.floor)) for o in detections])
    center, sides, name, floor = seen[:, :3], seen[:, 3:6], seen[:, 6, None], seen[:, 7, None]
    length = sides.max(1)
    variance = noise.variance(length)[:, None]
    reach = max(np.sqrt(4 * config.new_track * variance.max()), config.same_name_reach)
    near = _nearest_few(table.within(center.min(0) - reach, center.max(0) + reach), center)

    squares = squared_distances(center, near.center)
    is_same = name == near.name
    spread = 1 + 1 / near.weight  # a track's own box is uncertain too
    misfit, size_misfit = squares / (variance * spread), _size_misfit(sides, near.sides) / (noise.size**2 * spread)
    cost = misfit / 2 + np.where(is_same, np.minimum(size_misfit / 2, config.other_size), size_misfit / 2)
    cost += np.minimum(config.each_miss * near.misses, config.missing)
    cost += ~is_same * np.where(near.is_gone, config.new_track, config.other_name)
    is_close = is_same & (squares < config.same_name_reach**2)
    cost[is_close] = np.minimum(cost[is_close], config.new_track - 1 / (1 + cost[is_close]))
    if any(aliased):
        wanted = np.array([serial or 0 for serial in aliased])
        cost -= config.same_alias * (wanted[:, None] == [track.serial for track in near.tracks])
    if taken:
        cost[:, np.array([track.serial in taken for track in near.tracks], bool)] = np.inf
    if floor.any():
        cost[(floor != near.floor) & (floor > 0) & (near.floor > 0)] = np.inf

    rows, columns = linear_sum_assignment(np.minimum(cost, config.new_track))
    is_match = cost[rows, columns] < config.new_track
    rows, columns = rows[is_match], columns[is_match]
    tracks: list[Track | None] = [None] * len(detections)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        tracks[row] = near.tracks[column]
    sure = is_same[rows, columns]
    rows, columns = rows[sure], columns[sure]
    noise.learn(misfit[rows, columns], length[rows], size_misfit[rows, columns][length[rows] > 0])
    return tracks


def _size_misfit(sides: np.ndarray, others: np.ndarray) -> np.ndarray:
    """It is 0 where either is not known."""
    squares = squared_distances(np.log(sides + SIDE_SLACK), np.log(others + SIDE_SLACK))
    return squares * (sides.any(1, keepdims=True) & others.any(1))


def _nearest_few(near: Columns, center: np.ndarray) -> Columns:
    """So that detections which lie far apart in a large map don't meet every track between them."""
    if len(near.tracks) <= MOST_CANDIDATES:
        return near
    rows = np.unique(nearest(near.center, center, MOST_CANDIDATES // len(center)))
    return Columns([near.tracks[row] for row in rows.tolist()], *(column[rows] for column in near[1:]))


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(a, b, "sqeuclidean")


def neighbours_among(center: np.ndarray, count: int) -> list[list[int]]:
    """For each point, the rows of the others that are nearest to it."""
    squares = squared_distances(center, center)
    np.fill_diagonal(squares, -1)
    return squares.argsort(1)[:, 1 : count + 1].tolist()
