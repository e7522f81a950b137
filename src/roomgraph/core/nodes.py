"""What a graph is made of. Each node stores its one parent."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from roomgraph.core.classes import area_name
from roomgraph.core.scene import Box, Id, Point, Vec3

DOUBT = 0.6
"""Below this confidence a node is shown as unsure."""

Probability = Annotated[float, Meta(ge=0, le=1)]
PassageKind = Literal["door", "opening", "stairs", "open plan", "inferred"]


class Alternative(Struct, frozen=True):
    """Another type that a room may have.

    Attributes:
        type: a room type.
        confidence: its chance, from 0 to 1.
    """

    type: str
    confidence: Probability


class Room(Struct, frozen=True):
    """A room of a graph.

    Attributes:
        id: the source's own, or "room_1", "room_2" and so on.
        type: what kind of room it is, such as "kitchen".
        confidence: the chance that the type is right, from 0 to 1.
        floor: its storey. Unless the source numbers them, 0 is the lowest.
        alternatives: other likely types, best first.
        center: a point inside it, 1.2 m above its floor.
        outline: its corners on the floor plan, in metres.
        connections: the ids of the rooms that it leads to.
        corrected: whether a person set its type.
        name: what the source or a person calls it.
        bounded: whether walls, a map or the source give its outline. If not, that is the hull of its objects.
    """

    id: Id
    type: str
    confidence: Probability
    floor: int = 0
    alternatives: tuple[Alternative, ...] = ()
    center: Vec3 | None = None
    outline: tuple[Point, ...] = ()
    connections: tuple[Id, ...] = ()
    corrected: bool = False
    name: str | None = None
    bounded: bool = False


class Region(Struct, frozen=True):
    """Objects of one room that serve one purpose together.

    Attributes:
        id: the id of the room in which it was first found, and a number, as in "room_1/2".
        room: its room's id.
        affordance: what it is for, such as "for sleeping".
        confidence: the chance that the affordance is right, from 0 to 1.
        centroid: the mean of its objects' centroids, in metres.
        corrected: whether a person made it or set its affordance.
    """

    id: str
    room: Id
    affordance: str
    confidence: Probability
    centroid: Vec3
    corrected: bool = False

    @property
    def area(self) -> str:
        """The affordance as a place: "nightstand area" for "for convenience"."""
        return area_name(self.affordance)


class Object(Box, frozen=True, omit_defaults=True, kw_only=True):
    """An object of a graph: a `Box`, and what was found out about it.

    Attributes:
        thing: the plain English name that its label was read as, or None.
        region: its region's id.
        holder: the id of the object that it is on or in, or None.
        affordances: what it is for, such as "sitting on".
        common_rooms: the types of room where such things are found, likeliest first.
        corrected: whether a person moved it to this region, or relabelled it.
        first_seen: the time of its first sighting, if it comes from frames.
        last_seen: that of its latest.
    """

    thing: str | None = None
    region: str
    holder: Id | None = None
    affordances: tuple[str, ...]
    common_rooms: tuple[str, ...]
    corrected: bool = False
    first_seen: float | None = None
    last_seen: float | None = None


class Structure(Box, frozen=True, omit_defaults=True):
    """A `Box` that is part of the building, and so in no region.

    Attributes:
        room: the id of its room, if it has just one.
        thing: "wall", "floor" or "ceiling".
        floor: its storey, if the source states storeys.
    """

    room: Id | None = None
    thing: str | None = None
    floor: int | None = None


class Passage(Struct, frozen=True):
    """A way from one room into another.

    Attributes:
        rooms: the ids of the two rooms.
        position: its middle, in metres.
        kind: "door", "opening" (a doorway with no leaf), "open plan", "stairs" (or a lift or a ramp), or "inferred",
            where nothing shows the way and its place is a guess.
        confidence: the chance that the two rooms are joined, from 0 to 1. For a door it is the detection's score.
    """

    rooms: tuple[Id, Id]
    position: Vec3
    kind: PassageKind
    confidence: Probability


class ModelRecord(Struct, frozen=True, omit_defaults=True):
    """Which model made a graph.

    Attributes:
        name: a bundled set's name, or a folder's.
        checksum: that of its room network, which tells two trainings apart.
        borrowed: the parts that its folder lacks.
        borrowed_from: the bundled set that lent those.
        folder: where it is, if it has a search or word vectors of its own, which `find` then needs.
    """

    name: str
    checksum: str
    borrowed: tuple[str, ...] = ()
    borrowed_from: str | None = None
    folder: str | None = None


Node = Room | Region | Object
