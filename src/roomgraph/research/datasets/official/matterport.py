"""Matterport3D, a room at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.errors import blaming
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.readers.formats import matterport
from roomgraph.research.datasets.labelled import Answer, LabelledRoom
from roomgraph.research.datasets.official import Converted, needed, read_splits, split_lists
from roomgraph.research.datasets.own_tables import table


def from_matterport(root: Path, splits: Sequence[Path]) -> Converted:
    split_of = read_splits(splits or split_lists(root, "scenes_{}.txt"))
    types = {row[0]: row[1] for row in table("matterport_rooms.txt")}
    for path in needed(root, "*.house"):
        with blaming(path):
            house = matterport.parse(files.read_text(path))
        extras: dict[Id, dict[str, Any]] = {
            o.id: {"mpcat40": c} for o, c in zip(house.objects, house.mpcat40, strict=True) if c
        }
        for room, code in zip(house.rooms, house.codes, strict=True):
            inside = zip(house.objects, house.extents, strict=True)
            objects = (
                SceneObject(o.id, o.label or "void", o.center, extent) for o, extent in inside if o.room == room.id
            )
            scene = SceneData(id=f"{path.stem}_{room.id}", objects=tuple(objects))
            yield (
                LabelledRoom(scene, Answer(types.get(code)), path.stem, split_of.get(path.stem), extras),
                {"floor": room.floor},
            )
