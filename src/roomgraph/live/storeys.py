"""The floors' numbers in a live graph. A part that is built alone would count its own from 0."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.editing.draft import Draft
from roomgraph.geometry.storeys import StoreyConfig, storey_levels, storey_of
from roomgraph.pipeline.floors import EMPTY_ROOM, floor_numbers
from roomgraph.vocabulary.sizes import usual_sizes


class Storeys:
    def __init__(self, config: StoreyConfig) -> None:
        self.config = config
        self.stated: dict[Id, float] = {}
        """For each floor that detections name, the height of the first of them."""
        self._footings: dict[Id, tuple[float, float]] = {}  # a room's height, and how much it speaks for a storey

    def note(self, objects: Iterable[SceneObject]) -> bool:
        """Gives whether they name a new floor, which may change the others' numbers."""
        known = len(self.stated)
        for o in objects:
            if o.floor is not None:
                self.stated.setdefault(o.floor, o.center[2])
        return len(self.stated) > known

    def put(self, room: Room, objects: Sequence[Object]) -> None:
        if room.center:
            usual = [usual_sizes().get(o.thing or "") for o in objects]
            self._footings[room.id] = room.center[2], EMPTY_ROOM + sum(own.stands for own in usual if own)

    def discard(self, room: Id) -> None:
        self._footings.pop(room, None)

    def with_numbers(self, scene: SceneData) -> SceneData:
        """With the whole building's number in place of each floor's name."""
        if not self.stated:
            return scene
        number_of = floor_numbers(list(self.stated), np.array(list(self.stated.values())))
        objects = (o if o.floor is None else structs.replace(o, floor=number_of[o.floor]) for o in scene.objects)
        return structs.replace(scene, objects=tuple(objects))

    def number(self, draft: Draft) -> None:
        """By all the rooms' heights, unless the detections say."""
        if self.stated or not self._footings:
            return
        heights, weights = np.array(list(self._footings.values())).T
        floors = storey_of(heights, storey_levels(heights, weights, self.config), self.config.sunken)
        for id, floor in zip(self._footings, floors.tolist(), strict=True):
            if draft.rooms[id].floor != floor:
                draft.rooms[id] = structs.replace(draft.rooms[id], floor=floor)
