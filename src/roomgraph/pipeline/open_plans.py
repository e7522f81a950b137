"""Rooms with no wall between them. Whole regions go to one side or the other, so a sofa stays with its table."""

from collections.abc import Sequence

import numpy as np

from roomgraph.core.scene import SceneRoom
from roomgraph.geometry.tiles import groups, nearest
from roomgraph.models.model import Model
from roomgraph.pipeline.clusters import Evidence
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.layout import OPEN
from roomgraph.pipeline.regions import interpret
from roomgraph.pipeline.spaces import NO_ROOM
from roomgraph.vocabulary.things import role

HEIGHT_COUNTS_DOUBLE = np.array([1, 1, 2])
CANDIDATES = 6
"""A region chooses among this many of the nearest centres."""
BEHIND_A_WALL = 100
"""In metres: how much farther a centre counts for that."""


def share_open_plans(
    room: np.ndarray, evidence: Evidence, given: Sequence[SceneRoom], model: Model, config: Config
) -> np.ndarray:
    """Each object's room, once the source's centres have taken theirs, and kitchens are parted from lounges."""
    room, centres_in = room.copy(), centres_by_cell(evidence, given, config)
    for rows in groups(evidence.cell):
        cell, is_named = evidence.cell[rows[0]], evidence.known[rows] != NO_ROOM
        if cell in centres_in and not is_named.any():
            numbers = centres_in[cell]
            centres = [given[number] for number in numbers]
            taken = _within_reach(rows, room, centres, evidence, config) if cell == OPEN else rows
            room[taken] = numbers[_nearest_centres(taken, centres, evidence, model, config)]
        elif cell != OPEN and evidence.layout.cells[cell].outline.area >= config.rooms.open_plan_area:
            for own in groups(room[rows]):
                if not is_named[own].any() and (centres := _kitchen_and_lounge(rows[own], evidence, config)):
                    is_lounge = _nearest_centres(rows[own], centres, evidence, model, config) == 1
                    room[rows[own[is_lounge]]] = room.max() + 1
            if not is_named.any() and len(np.unique(room[rows])) > 1:
                for members in _regions(rows, evidence, model, config):
                    numbers, votes = np.unique(room[rows[members]], return_counts=True)
                    room[rows[members]] = numbers[votes.argmax()]
    return room


def centres_by_cell(evidence: Evidence, given: Sequence[SceneRoom], config: Config) -> dict[int, np.ndarray]:
    """The numbers of the source's rooms that have a centre and that no object names."""
    named = set(evidence.known.tolist())
    numbers = np.array([n for n, room in enumerate(given) if room.center and n not in named], int)
    points = np.array([given[number].center for number in numbers]).reshape(-1, 3)
    cell = evidence.layout.locate(points, np.zeros(len(points), bool), np.full(len(points), config.enclosures.overhang))
    return {int(cell[rows[0]]): numbers[rows] for rows in groups(cell)}


def _within_reach(
    rows: np.ndarray, room: np.ndarray, centres: Sequence[SceneRoom], evidence: Evidence, config: Config
) -> np.ndarray:
    """Those of the rows whose group comes near a centre, and is mostly not behind a wall from it."""
    _, distance = _distances(rows, centres, evidence)
    least, reach = distance.min(1), config.rooms.centre_reach * min(len(centres), 2)
    is_door = evidence.furniture[rows].are(role("door"))  # it is seen from both sides
    is_hidden, is_seen = (least >= BEHIND_A_WALL) & ~is_door, (least < BEHIND_A_WALL) & ~is_door
    taken = [
        rows[own]
        for own in groups(room[rows])
        if least[own].min() < reach and is_hidden[own].sum() <= is_seen[own].sum()
    ]
    return np.sort(np.concatenate([rows[:0], *taken]))


def _distances(rows: np.ndarray, centres: Sequence[SceneRoom], evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Both (rows, candidates): the centres nearest to each object, and how far they count as being."""
    points, places = np.array([centre.center for centre in centres]), evidence.places[rows]
    count = min(CANDIDATES, len(points))
    near = nearest(points * HEIGHT_COUNTS_DOUBLE, places * HEIGHT_COUNTS_DOUBLE, count).reshape(-1, count)
    distance = np.linalg.norm((points[near] - places[:, None]) * HEIGHT_COUNTS_DOUBLE, axis=2)
    starts, ends = np.repeat(np.arange(len(rows)), count), len(rows) + near.ravel()
    is_cut = evidence.layout.walls.crossed_by(np.concatenate([places, points]), starts, ends).reshape(near.shape)
    return near, distance + BEHIND_A_WALL * is_cut


def _nearest_centres(
    rows: np.ndarray, centres: Sequence[SceneRoom], evidence: Evidence, model: Model, config: Config
) -> np.ndarray:
    """For each of the rows, which of the centres its region goes to."""
    chosen = np.zeros(len(rows), int)
    if len(centres) == 1 or not len(rows):
        return chosen
    near, distance = _distances(rows, centres, evidence)
    things = [evidence.furniture.readings[row].thing for row in rows.tolist()]
    is_at_home = np.array(
        [
            [bool(thing and centres[n].type == thing.rooms[0]) for n in own]
            for thing, own in zip(things, near, strict=True)
        ]
    )
    cost = distance - config.rooms.at_home * is_at_home
    chosen = near[np.arange(len(rows)), cost.argmin(1)]
    for members in _regions(rows, evidence, model, config):
        saving = np.bincount(near[members].ravel(), (cost[members].max() + 1 - cost[members]).ravel())
        chosen[members] = saving.argmax()
    return chosen


def _regions(rows: np.ndarray, evidence: Evidence, model: Model, config: Config) -> list[np.ndarray]:
    """The regions that these objects would make as one room, if they are compact and no wall runs through them."""
    found = interpret(evidence.furniture[rows], model.network_for("regions"), config.regions).regions
    places = evidence.places[rows]
    regions = [np.array(region.rows) for region in found if len(region.rows) > 1]
    regions = [own for own in regions if np.hypot(*np.ptp(places[own, :2], axis=0)) < config.rooms.widest_region]
    regions = [own for own in regions if np.ptp(places[own, 2]) < config.storeys.least_height]
    if not regions:
        return []
    firsts = np.concatenate([np.full(len(own), own[0]) for own in regions])
    parted = set(firsts[evidence.layout.walls.crossed_by(places, firsts, np.concatenate(regions))].tolist())
    return [own for own in regions if own[0] not in parted]


def _kitchen_and_lounge(rows: np.ndarray, evidence: Evidence, config: Config) -> list[SceneRoom]:
    """Their centres, if these objects hold both, well apart."""
    objects = evidence.furniture[rows]
    is_kitchen, is_lounge = objects.are(role("kitchen")), objects.are(role("lounge"))
    if not objects.are(role("cooker")).any() or not is_lounge.any():
        return []
    kitchen, lounge = (objects.boxes.center[is_own].mean(0) for is_own in (is_kitchen, is_lounge))
    if np.hypot(*(kitchen - lounge)[:2]) < config.rooms.kitchen_apart:
        return []
    return [SceneRoom(0, tuple(kitchen), type="kitchen"), SceneRoom(1, tuple(lounge), type="living room")]
