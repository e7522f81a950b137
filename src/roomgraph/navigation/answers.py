"""What navigation gives."""

from msgspec import Struct

from roomgraph.core.scene import Id, Vec3

RADIUS = 0.25


class Approach(Struct, frozen=True):
    """Where a robot stands to face an object.

    Attributes:
        position: its middle, on the floor, in metres.
        yaw: its heading about z, in radians from the x axis.
    """

    position: Vec3
    yaw: float


class Route(Struct, frozen=True):
    """A way from one place to another.

    Attributes:
        rooms: the ids of the rooms that it goes through, in order.
        waypoints: points on the floor, in metres, with straight lines between them.
        length: in metres.
        checked: whether walls or a map show all of it to be free. If not, it avoids only what is known.
        yaw: the heading at its end, which faces the object, in radians from the x axis.
        notes: why it is not checked, and how far off it starts or ends, if the robot doesn't fit nearer.
    """

    rooms: tuple[Id, ...]
    waypoints: tuple[Vec3, ...]
    length: float
    checked: bool
    yaw: float
    notes: tuple[str, ...] = ()
