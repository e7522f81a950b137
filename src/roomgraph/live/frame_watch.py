"""Is a growing map in metres, with z up? A mapper can't refuse what it has taken in, so its graph carries a note."""

from collections.abc import Collection
from itertools import islice

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.models.model import Model
from roomgraph.pipeline.config import FrameConfig
from roomgraph.pipeline.frame_check import check_frame
from roomgraph.pipeline.selection import select_objects

FIRST_LOOK, LAST_LOOK = 16, 256
"""It looks when the map has so many objects, and each time that they have doubled."""


class FrameWatch:
    def __init__(self, up_known: bool, units_known: bool) -> None:
        self.up_known, self.units_known = up_known, units_known
        self.notes: tuple[str, ...] = ()
        self._next_look = FIRST_LOOK

    def look(self, objects: Collection[SceneObject], model: Model) -> None:
        if len(objects) < self._next_look or self._next_look > LAST_LOOK:
            return
        while self._next_look <= len(objects):
            self._next_look *= 2
        some = tuple(islice(objects, 2 * LAST_LOOK))
        scene = SceneData(objects=some, up_known=self.up_known, units_known=self.units_known)
        selected, _ = select_objects(scene, model.vocabulary, 0, model.card)
        try:
            if len(selected):
                check_frame(scene, selected, model, FrameConfig())
            self.notes = ()
        except RoomgraphError as error:
            self.notes = (f"this map is probably wrong: {error}",)
