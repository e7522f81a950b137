"""Opinions on where things are put, as rooms to learn from: Housekeep's votes, and the table of things."""

import csv
from collections import defaultdict
from pathlib import Path
from random import Random

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.research.datasets.labelled import Answer, LabelledRoom
from roomgraph.vocabulary.things import all_things

ROOMS_OF_EACH_TYPE = 15
Votes = dict[str, dict[str, dict[str, float]]]  # by room type, thing and holder


def from_housekeep(path: Path) -> list[LabelledRoom]:
    """From a table with the columns object, room, receptacle, belongs and misplaced (votes out of ten)."""
    votes: Votes = defaultdict(lambda: defaultdict(dict))
    with blaming(path):
        try:
            for row in csv.DictReader(files.read_text(path).splitlines()):
                share = (float(row["belongs"]) + 0.2 * float(row["misplaced"])) / 10
                votes[row["room"]][row["object"]][row["receptacle"]] = share**4 + 1e-6
        except (KeyError, TypeError, ValueError):
            raise RoomgraphError("expected the columns object, room, receptacle, belongs and misplaced") from None
    return _rooms(votes)


def from_table() -> list[LabelledRoom]:
    votes: Votes = defaultdict(dict)
    for thing in dict.fromkeys(all_things().values()):
        for rank, room in enumerate(thing.rooms if thing.holders and not thing.region else ()):
            votes[room][thing.names[0]] = {holder: 0.4 ** (rank + place) for place, holder in enumerate(thing.holders)}
    return _rooms(votes)


def _rooms(votes: Votes) -> list[LabelledRoom]:
    rng = Random(0)
    return [_room(f"{name}-{i}", name, votes[name], rng) for name in votes for i in range(ROOMS_OF_EACH_TYPE)]


def _room(id: str, room_type: str, votes: dict[str, dict[str, float]], rng: Random) -> LabelledRoom:
    furniture = sorted({holder for places in votes.values() for holder in places})
    furniture = rng.sample(furniture, max(len(furniture) * 3 // 4, 1))
    spots = {name: (rng.uniform(0, 4), rng.uniform(0, 4), 0.5) for name in furniture}
    objects = [SceneObject(f"the {name}", name, spot) for name, spot in spots.items()]
    extras: dict[Id, dict[str, object]] = {}
    for thing, places in votes.items():
        weights = [places.get(name, 1e-6) for name in furniture]
        if rng.random() < 0.5 * max(weights):
            (holder,) = rng.choices(furniture, weights)
            objects.append(SceneObject(thing, thing, spots[holder]))
            extras[thing] = {"parents": [f"the {holder}"], "portable": True}
    return LabelledRoom(SceneData(id=id, objects=tuple(objects)), Answer(room_type), id, "train", extras)
