"""The labels that someone would give who follows `CONVENTION.md`, and sees only the boxes and their names.

Regions that were written apart may come to stand together, and a scan may lose what told a region's purpose.
"""

from collections.abc import Iterator
from random import Random

from roomgraph.research.generator.pieces import Bounds, Piece, Region, is_seat, name_of, region_of, thing_of

KINDS_OF_STORAGE = ("to store", "for shelf storage", "for commode storage", "for rack storage", "to store clothing")
USES_OF_A_TABLE = {
    "for dining": ("dining room", "kitchen", "restaurant", "outdoor", "studio"),
    "to work/study": ("office", "meeting room", "classroom", "library", "copy room", "laboratory"),
}
"""The rooms in which a bare table needs nothing on it to show its use."""
PART_OF_THE_FURNITURE = {"for fireplace": 0.85, "for commode storage": 0.55, "for convenience": 0.5, "to store": 0.5}
"""The chance that a picture counts as part of what it hangs over, where that is high."""
SPARE_SEAT = 0.5
"""In metres, from the table."""
ONE_REGION = {
    "kitchenette": 0.45, "for decoration": 0.6, "to rest": 0.95, "for lighting": 0.4, 
    "for shower": 0.4, "to work/study": 0.1, "for sleeping": 0,
}  # fmt: skip
"""In metres, the gap up to which two regions with this affordance are one. For the others it is TOUCHING."""
TOUCHING = 0.25
FIXTURES = ("to enter", "for viewing", "for lighting", "for decoration", "to support ceiling", "others")
"""Regions that gather nothing around them."""
ACCESSORIES = ("for decoration", "for lighting", "to store", "for vanity", "for shelf storage", "for rack storage")
LARGEST_ACCESSORY = 0.35
"""In square metres, on the floor plan."""


def as_labelled(regions: list[Region], room_type: str, rng: Random) -> list[Region]:
    parts = [part for region in regions for part in _divided(region, rng)]
    for region in parts:
        region.affordance = _affordance(region, room_type, rng)
    return _joined(parts, rng)


def _is_picture(piece: Piece) -> bool:
    is_hung = piece.holder is None and piece.underside > 0.7 and min(piece.width, piece.depth) < 0.3
    return is_hung and region_of(piece.label) == "for decoration"


def _divided(region: Region, rng: Random) -> list[Region]:
    """Members that others would not count with their anchor become regions of their own, with what they hold."""
    parts, left = [], list(region.pieces)
    for affordance, pieces, chance in _leavers(region):
        if pieces and affordance != region.affordance and rng.random() < chance:
            part = [piece for piece in left[1:] if piece in pieces or piece.holder in pieces]
            left = [piece for piece in left if piece not in part]
            parts += [Region(affordance, part)] if part else []
    return [Region(region.affordance, left), *parts]


def _leavers(region: Region) -> Iterator[tuple[str, list[Piece], float]]:
    """A bed's pictures are seldom for sleeping, nor is a chair that stands far from its table for working."""
    anchor, *members = region.pieces
    free = [piece for piece in members if piece.holder is None]
    lamps = [piece for piece in free if region_of(piece.label) == "for lighting"]
    seats = [piece for piece in free if is_seat(piece.label)]
    yield "for decoration", list(filter(_is_picture, free)), 1 - PART_OF_THE_FURNITURE.get(region.affordance, 0.25)
    yield "for lighting", [lamp for lamp in lamps if lamp.underside > 1.5], 0.45
    yield "for lighting", [lamp for lamp in lamps if lamp.underside <= 1.5], 0.3
    if region.affordance == "to enter":
        yield "for viewing", [piece for piece in members if region_of(piece.label) == "for viewing"], 0.7
    if region.affordance == "kitchenette":
        yield "for dining", seats, 0.6
        return
    tables = [
        piece.bounds() for piece in (anchor, *free) if piece is anchor or (piece.length > 0.8 and piece not in seats)
    ]
    yield "to rest", [seat for seat in seats if min(map(seat.bounds().gap, tables)) > SPARE_SEAT], 0.7
    for piece in free:
        is_apart = piece.bounds().clash(anchor.bounds()) < 0.3
        if region_of(piece.label) in KINDS_OF_STORAGE and _is_furniture(piece) and piece.length > 0.7 and is_apart:
            yield region_of(piece.label), [piece], 0.35


def _affordance(region: Region, room_type: str, rng: Random) -> str:
    anchor, *others = region.pieces
    written, listed = region.affordance, region_of(anchor.label)
    if written in KINDS_OF_STORAGE and listed in KINDS_OF_STORAGE:
        return _kind_of_storage(region, rng)
    if written in USES_OF_A_TABLE and listed == "to dine/work/study" and room_type not in USES_OF_A_TABLE[written]:
        is_bare = not any(_shows_use(piece.label, written) for piece in others)
        return listed if is_bare and rng.random() < (0.3 if written == "for dining" else 0.7) else written
    if written == "for washing" and room_type == "kitchen":
        return "kitchenette"
    if written == "for washing" and anchor.label.endswith("cabinet") and not any(map(_is_at_a_sink, region.pieces)):
        return "to store" if rng.random() < 0.7 else written
    is_lone_fitting = written in ("others", "appliance") and anchor.length < 0.7 and not others
    return listed if is_lone_fitting and listed and rng.random() < 0.75 else written


def _is_at_a_sink(piece: Piece) -> bool:
    return name_of(piece.label) in ("sink", "faucet", "mirror", "bathroom vanity")


def _shows_use(label: str, affordance: str) -> bool:
    thing = thing_of(label)
    if thing is None or is_seat(label):
        return region_of(label) == affordance
    return thing.region == affordance or thing.rooms[0] in USES_OF_A_TABLE[affordance]


def _kind_of_storage(region: Region, rng: Random) -> str:
    """By what it holds if that is clothes, and otherwise by what it is called."""
    anchor = region.pieces[0].label
    holds_clothes = any(region_of(piece.label) == "to store clothing" for piece in region.pieces)
    if holds_clothes and region.affordance == "to store clothing":
        return "to store clothing"
    if rng.random() < 0.15:
        return region.affordance
    return "for rack storage" if anchor.endswith("rack") else region_of(anchor)


def _joined(regions: list[Region], rng: Random) -> list[Region]:
    joined: list[tuple[Region, list[Bounds]]] = []
    for region in sorted(regions, key=lambda region: -region.pieces[0].width * region.pieces[0].depth):
        boxes = [piece.bounds() for piece in region.pieces if piece is region.pieces[0] or _is_furniture(piece)]
        gaps = [(min(a.gap(b) for a in boxes for b in others), row) for row, (_, others) in enumerate(joined)]
        for gap, row in sorted(gaps):
            host, host_boxes = joined[row]
            if rng.random() < _chance_of_joining(region, host, gap):
                host.pieces += region.pieces
                host_boxes += boxes
                break
        else:
            joined.append((region, boxes))
    return [region for region, _ in joined]


def _is_furniture(piece: Piece) -> bool:
    return piece.length > 0.5 and piece.height > 0.2


def _chance_of_joining(region: Region, host: Region, gap: float) -> float:
    """That someone would count the region as part of the larger one."""
    anchor, furniture = region.pieces[0], host.pieces[0]
    if region.affordance == host.affordance == "for convenience":
        return 0.4 * (gap < 2.4)  # the two sides of one bed
    if region.affordance == host.affordance:
        is_level = abs(anchor.underside - furniture.underside) < 1.6
        chance = 0.55 if region.affordance in KINDS_OF_STORAGE else 0.8
        return chance * (is_level and gap < ONE_REGION.get(region.affordance, TOUCHING))
    if host.affordance == "kitchenette" and region.affordance in (*KINDS_OF_STORAGE, "appliance", "to make coffee"):
        return 0.45 * (gap < 0.15)
    if host.affordance in FIXTURES or region.affordance not in ACCESSORIES:
        return 0
    if anchor.height < 0.15 and anchor.underside < 0.05 and anchor.length > 0.8:  # a rug
        return 0.8 * (gap == 0)
    if anchor.width * anchor.depth > LARGEST_ACCESSORY:
        return 0
    if name_of(anchor.label) in ("trash can", "recycling bin"):
        return 0.6 * (gap < 0.4)
    if anchor.underside > 0.5:  # it hangs over the furniture
        chance = 0.15 if _is_picture(anchor) else 0.65
        return chance * (gap < 0.03 and anchor.underside - furniture.top < 1.1)
    return 0.4 * (gap < TOUCHING and anchor.width < 0.65)
