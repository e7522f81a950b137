"""Rooms from objects alone: the learned chance that two neighbours share a room, then average linkage."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import cKDTree

from roomgraph.model import neighbours
from roomgraph.model.features import Boxes
from roomgraph.understand.tiles import tiles

CUT = 0.4
TILE = 1500
SMALLEST_ROOM = 3
CROWD = 100


class Links(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    chance: np.ndarray


def same_room_links(boxes: Boxes, asked: np.ndarray) -> Links:
    """From each object that the mask `asked` marks to its neighbours."""
    near, rows, chances = neighbours.neighbours(boxes.center), [], []
    for tile in tiles(boxes.center, TILE):
        if asked[tile].any():
            context = np.union1d(tile, near[tile])
            seen = boxes[context]
            local = np.minimum(np.searchsorted(context, near[context]), len(context) - 1)
            local = np.where(context[local] == near[context], local, np.arange(len(context))[:, None])
            (chance,) = neighbours.bundled_network()(*neighbours.inputs(seen, local))
            rows.append(tile[asked[tile]])
            chances.append(chance[np.searchsorted(context, rows[-1])])
    a = np.concatenate(rows)
    return Links(np.repeat(a, near.shape[1]), near[a].ravel(), np.concatenate(chances).ravel().astype(float))


def cluster(center: np.ndarray, links: Links, settled: np.ndarray, new_rooms: bool) -> np.ndarray:
    """A room number for each object. Those in `settled` stay, and the objects with -1 there get one.

    Without `new_rooms`, they all join settled rooms.
    """
    fixed = settled.max() + 1
    room = np.where(settled < 0, fixed + np.arange(len(settled)), settled)
    room = _merge(room, links, fixed, CUT, np.inf)
    if new_rooms:
        return _merge(room, links, fixed, -1, SMALLEST_ROOM)
    if (lost := room >= fixed).any():
        room[lost] = room[~lost][cKDTree(center[~lost]).query(center[lost])[1]]
    return room


def _merge(room: np.ndarray, links: Links, fixed: int, cut: float, under: float) -> np.ndarray:
    """Join pairs whose mean link is over `cut`, where one is a new room of fewer than `under` objects.

    Each round joins all pairs that are each other's best, which gives what joining the best pair at a time would.
    """
    count = room.max() + 1
    size, merged = np.bincount(room).astype(float), np.arange(count)
    a, b, sums = room[links.a], room[links.b], links.chance + 1j  # the chance, and the number of links
    while True:
        a, b = np.minimum(a, b), np.maximum(a, b)
        open_ = (a != b) & (b >= fixed)
        table = coo_array((sums[open_], (a[open_], b[open_])), (count, count)).tocsr().tocoo()
        a, b, sums = table.row, table.col, table.data
        mean = (sums.real / sums.imag).round(5)
        edges = np.flatnonzero((mean > cut) & ((size[b] < under) | ((size[a] < under) & (a >= fixed))))
        if not len(edges):
            return merged[room]
        # Scattered tie-breaks let a row of identical furniture pair off all along its length in one round.
        merit = mean[edges] + 1e-6 * (edges * 0.6180339887 % 1)
        best = np.full(count, -np.inf)
        np.maximum.at(best, a[edges], merit)
        np.maximum.at(best, b[edges], merit)
        best_for_a, best_for_b = best[a[edges]] == merit, best[b[edges]] == merit
        step = np.arange(count)
        step[b[edges[best_for_a & best_for_b]]] = a[edges[best_for_a & best_for_b]]
        # Thousands of objects at one spot all choose the same few, and must not queue for a round each.
        choices = edges[best_for_b]
        crowd = choices[np.bincount(a[choices], minlength=count)[a[choices]] > CROWD]
        step[b[crowd]] = a[crowd]
        while (step[step] != step).any():
            step = step[step]
        size = np.bincount(step, size, count)
        merged, a, b = step[merged], step[a], step[b]
