"""The settings of a build. Lengths are metres."""

from typing import NamedTuple

from roomgraph.core.scene import MIN_SCORE
from roomgraph.geometry.enclosures import EnclosureConfig
from roomgraph.geometry.storeys import StoreyConfig


class FrameConfig(NamedTuple):
    """The margins are differences between misfits, which `FrameEvidence` defines."""

    fewest_things: int = 6
    """It takes this many things of a usual size to judge by such sizes."""
    plainly_upright: float = 0.1
    """Under this chance of lying on its side, by the network, a scene needs no closer look for that."""
    plainly_high: float = 0.3
    """Nor for its heights, if they correlate this well with the usual ones,"""
    plainly_level: float = 0.25
    """and a slope across the floor would move them by less than this."""
    plainly_sized: float = 1.7
    """Nor for its scale, if a typical box is within this factor of its usual size."""
    wrong_size: float = 0.58
    """The logarithm of the factor past which the scale is wrong, when the evidence is ample."""
    least_off: float = 1.45
    """Four in five boxes must also be off by this factor."""
    wrong_rise: float = 2.6
    """With centres only, the factor past which it is wrong."""
    on_its_side: float = 3.9
    few_kinds: float = 6
    """Over the number of different things, this is added to that margin."""
    most_from_network: float = 3.8
    """So the network alone refuses nothing."""
    upside_down: float = 1.9
    handicap: float = 1.2
    """The misfit upside down counts this many times, so that a room which fits badly both ways stays as it is."""
    leaning: float = 2.4
    lean_handicap: float = 1.1
    lean_range: tuple[float, float] = (7, 42)
    """In degrees."""
    least_weight: float = 8
    """The weight of evidence that it takes to tell a lean."""


class RoomConfig(NamedTuple):
    several_rooms: float = 0.05
    """From this chance that a scene has several rooms, they are looked for. It is low, since looking may find one."""
    enclosed_share: float = 0.7
    """With this share of the objects inside closed walls, the walls are believed over the look of the objects."""
    empty_room_area: float = 2.0
    """Walls around less than this make a room only if something stands in it."""
    link_cut: float = 0.4
    """Groups of objects join while the mean chance that their neighbours share a room is over this."""
    longest_link: float = 20
    """The room finder has seldom seen neighbours farther apart, and is not believed about them."""
    through_wall: float = 0.1
    """What is left of that chance when a wall stands between the two."""
    rough_share: float = 0.05
    """If more of the walls than this are boxes around several, the others are loose boxes too."""
    through_rough_wall: float = 0.85
    clear_of_rough_wall: float = 0.3
    """Such a wall parts only things that are this far from it."""
    fewest_objects: int = 3
    many_objects: int = 10
    """Among closed walls, a group of fewer is a room only if it has furniture that makes rooms."""
    in_sight: float = 0.2
    """When a smaller group looks for a room to join, this is added to the chance of each link that no wall cuts."""
    walled_off: float = 0.7
    """Fewer objects are a room too, if one is furniture that makes rooms and walls cut this share of their links."""
    around_a_screen: float = 0.5
    """In place of `through_wall`, for a group that makes no room, such as a chair and some pictures behind a screen."""
    open_plan_area: float = 20
    """A smaller closed space is one room."""
    kitchen_apart: float = 3.0
    """In a larger one, a kitchen whose middle is this far from the sofas' is a room of its own."""
    widest_region: float = 4.5
    """A row of things that is longer than this may run through two rooms of an open plan."""
    centre_reach: float = 4.0
    """Outside closed walls, a source's centre takes the groups of objects that come this near it. If there are
    several, the source has listed its rooms, and they reach twice as far."""
    at_home: float = 1.5
    """A centre counts as this much nearer to things that belong in its type of room."""
    inertia: float = 0.15
    """How far the chance that two objects share a room is drawn to what an earlier graph said,"""
    inertia_at_rest: float = 0.36
    """and how far where there is nothing new around them."""


class PassageConfig(NamedTuple):
    step: float = 0.3
    """The rooms are looked for this far in front of a doorway's wall, and behind it."""
    bounded_slack: float = 0.15
    """By how much such a point may miss a room whose outline is its walls',"""
    open_slack: float = 0.55
    """and a room whose outline ends at its last furniture."""
    gap_slack: float = 0.35
    """In place of the first, for a gap, which may be in one face of a thick wall."""
    in_sight: float = 0.25
    """Among walls, only this share of the miss counts for such a room, if no wall hides it."""
    same_doorway: float = 0.7
    """Two ways between the same rooms are one if they are nearer than this."""
    least_rise: float = 1.0
    least_share: float = 0.4
    """Stairs that rise less, or less than this share of the way to the next floor, are steps within a storey."""
    stairs_reach: float = 2.0
    widest_gap: float = 15
    """No way is inferred between rooms that are farther apart."""
    unseen_stairs: float = 4.0
    """An inferred way costs the gap that it spans, and what `ways.txt` says. It costs this more to another floor,"""
    corner_to_corner: float = 0.5
    """this more where walled rooms meet only at a corner,"""
    stray_door: float = 0.5
    """and this less through a door of one room"""
    stray_door_reach: float = 1.5
    """that is this near to the other."""
    surest: float = 0.8
    """The confidence of an inferred way that costs nothing,"""
    halving_cost: float = 2.0
    """and the cost at which it is half of that."""


class RegionConfig(NamedTuple):
    link_cut: float = 0.5
    """Groups of objects join while their members more likely than not share a region."""
    type_belief: tuple[float, ...] = (0.1, 0.45, 0.9)
    """How far a room's type is believed with no, one and two understood objects, which training seldom shows."""
    mostly_unknown_belief: float = 0.55
    """The same, in a room where most labels are not understood."""
    doors_of_a_hallway: int = 3
    """A room with fewer, and with nothing else but windows and lights, is empty."""
    name_weight: float = 20
    """How many times likelier a type is for the room's name saying so,"""
    name_floor: float = 0.05
    """once this is added to its chance, so that a name can speak for a room that shows nothing."""
    unknown_region_belief: float = 0.45
    """How far a region is believed in which no label is understood."""
    inertia: float = 0.3
    """How far the chance that two objects share a region is drawn to what an earlier graph said."""
    lead_to_change: float = 0.25
    """A room keeps its earlier type, and a region its affordance, until another's chance is this much higher."""


class HolderConfig(NamedTuple):
    hover: float = 0.08
    """How far from its holder's top a thing's underside may be."""
    hanging: float = 0.15
    """How far from a hook or a rail the top of what hangs on it may be."""
    off_the_floor: float = 0.25
    """Furniture whose underside is lower than this stands on the floor, as a chair under a table does."""


class Config(NamedTuple):
    single_room: bool = False
    min_score: float = MIN_SCORE
    frame: FrameConfig = FrameConfig()
    storeys: StoreyConfig = StoreyConfig()
    enclosures: EnclosureConfig = EnclosureConfig()
    rooms: RoomConfig = RoomConfig()
    passages: PassageConfig = PassageConfig()
    regions: RegionConfig = RegionConfig()
    holders: HolderConfig = HolderConfig()
