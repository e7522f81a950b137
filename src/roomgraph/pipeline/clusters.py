"""Rooms from objects alone: the learned chance that two neighbours share a room, then average linkage."""

import numpy as np

from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.linkage import Links, link_neighbours
from roomgraph.geometry.tiles import nearest, tiles
from roomgraph.geometry.walls import Walls
from roomgraph.models.model import Model
from roomgraph.models.room_finder import RoomFinder, neighbours
from roomgraph.pipeline.config import RoomConfig

NO_ROOM = -1
TILE = 1500
"""The most objects, besides their neighbours, that go through the room finder together."""


def cluster_rooms(
    boxes: Boxes, known: np.ndarray, walls: Walls | None, new_rooms: bool, model: Model, config: RoomConfig
) -> np.ndarray:
    """A room's number for each object. The `known` numbers stay, and the objects with NO_ROOM there get one.

    New rooms are numbered after the known ones. Without `new_rooms`, every object joins a known room, if there is any.
    """
    is_loose = known == NO_ROOM
    if not is_loose.any() or len(known) == 1:
        return np.maximum(known, 0)
    links = _same_room_links(boxes, is_loose, model.room_finder, config)
    if walls:
        links.total[walls.crossed_by(boxes.center, links.a, links.b)] *= config.through_wall

    fixed = known.max() + 1
    room = np.where(is_loose, fixed + np.arange(len(known)), known)  # each loose object starts as a room
    room = link_neighbours(room, links, fixed, config.link_cut, smaller_than=np.inf)
    if new_rooms or fixed == 0:
        return link_neighbours(room, links, fixed, cut=-1, smaller_than=config.fewest_objects)
    is_left = room >= fixed
    if is_left.any():
        room[is_left] = room[~is_left][nearest(boxes.center[~is_left], boxes.center[is_left])]
    return room


def _same_room_links(boxes: Boxes, is_asked: np.ndarray, finder: RoomFinder, config: RoomConfig) -> Links:
    """From each object that is asked about to each of its neighbours."""
    near = neighbours(boxes.center)
    asked, chances = [], []
    for tile in tiles(boxes.center, TILE):
        rows = tile[is_asked[tile]]
        if len(rows):
            context = np.union1d(tile, near[tile])
            chance = finder(boxes[context], _renumbered(near[context], context))
            lengths = np.linalg.norm(boxes.center[near[rows]] - boxes.center[rows, None], axis=-1)
            asked.append(rows)
            chances.append(chance[np.searchsorted(context, rows)] * (lengths < config.longest_link))
    rows, chance = np.concatenate(asked), np.concatenate(chances).ravel().astype(float)
    return Links(np.repeat(rows, near.shape[1]), near[rows].ravel(), chance, np.ones(len(chance)))


def _renumbered(near: np.ndarray, context: np.ndarray) -> np.ndarray:
    """The neighbours as rows of `context`, which is sorted. An object stands in for those of its own outside it."""
    row = np.minimum(np.searchsorted(context, near), len(context) - 1)
    return np.where(context[row] == near, row, np.arange(len(context))[:, None])
