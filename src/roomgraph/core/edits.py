"""A person's corrections, in a form that can be applied again to a later graph."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct, structs

from roomgraph.core.scene import Box, Id, Skipped, Vec3, check_finite

EditKind = Literal["room type", "room name", "affordance", "move", "merge", "split", "relabel", "remove"]

REMOVED = "removed by a correction"
"""The `reason` of a skipped object."""


class Edit(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One correction. `Editor` makes them, and a rebuild or a `Mapper` applies them again, in order.

    Attributes:
        kind: what was done.
        key: tells it from every other edit, and stays the same when a rebuild changes the ids in it.
        text: the type, name, affordance or label that was given.
        objects: the ids of the objects that were moved, merged in, split off, relabelled or removed.
        room: the id of the room that it is about, or that the objects went to.
        region: the same, for a region.
        beside: the other objects of that room or region, by which it is found again. For a split, those that stayed.
        position: a point in that room, or for a merge in the room that went.
        was: the label before a relabelling, or the id of the room that was split, or that a merge did away with.
    """

    kind: EditKind
    key: str = ""
    text: str | None = None
    objects: tuple[Id, ...] = ()
    room: Id | None = None
    region: str | None = None
    beside: tuple[Id, ...] = ()
    position: Vec3 | None = None
    was: Id | None = None

    def __post_init__(self) -> None:
        check_finite("a correction", "position", self.position)


def keyed(edit: Edit, after: str = "") -> Edit:
    """With its key. `after` is that of the edit before it, so that doing a thing again is another edit."""
    return structs.replace(edit, key=hashlib.sha256(msgspec.json.encode([after, edit])).hexdigest()[:16])


def as_removed(o: Box) -> Skipped:
    return Skipped(id=o.id, label=o.label, reason=REMOVED, center=o.center)
