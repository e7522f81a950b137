"""Matterport3D, a room at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roomgraph import files, knowledge
from roomgraph.datasets.official import Converted, needed, read_splits, split_lists
from roomgraph.datasets.rooms import Answer, LabelledRoom
from roomgraph.errors import blaming
from roomgraph.readers import matterport
from roomgraph.scene import Id, Scene, SceneObject


def from_matterport(root: Path, splits: Sequence[Path]) -> Converted:
    split_of = read_splits(splits or split_lists(root, "scenes_{}.txt"))
    types = {row[0]: row[1] for row in knowledge.table("matterport_rooms.txt")}
    for path in needed(root, "*.house"):
        with blaming(path):
            house = matterport.parse(files.read_text(path))
        extras: dict[Id, dict[str, Any]] = {
            o.id: {"mpcat40": c} for o, c in zip(house.objects, house.mpcat40, strict=True) if c
        }
        for mark, code in zip(house.rooms, house.codes, strict=True):
            inside = zip(house.objects, house.extents, strict=True)
            objects = (
                SceneObject(o.id, o.label or "void", o.center, extent) for o, extent in inside if o.room == mark.id
            )
            scene = Scene(id=f"{path.stem}_{mark.id}", objects=tuple(objects))
            yield (
                LabelledRoom(scene, Answer(types.get(code)), path.stem, split_of.get(path.stem), extras),
                {"floor": mark.floor},
            )
