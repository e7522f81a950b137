"""The project's tables: room types, region affordances and things. All are model-labelled."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from roomgraph.labels import normalize, squeezed


class Area(NamedTuple):
    """What a region affordance means."""

    name: str
    color: str
    tasks: tuple[str, ...]


class Thing(NamedTuple):
    names: tuple[str, ...]
    """Its usual name, then its synonyms."""
    affordances: tuple[str, ...]
    rooms: tuple[str, ...]
    """Where it is kept, likeliest first."""
    holders: tuple[str, ...]
    """What it is on, in or by, likeliest first."""
    region: str
    """The affordance of the region that it makes when it stands alone; empty if it takes its holder's."""


def table(name: str) -> list[list[str]]:
    """The rows of a table in this folder: cells between bars, and comments after #."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line and not line.startswith("#")]


def items(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(", ")) if cell else ()


@cache
def areas() -> dict[str, Area]:
    """3DHSG's 27 region affordances."""
    return {affordance: Area(name, color, items(tasks)) for affordance, name, color, tasks in table("areas.txt")}


def area_name(affordance: str) -> str:
    """ "nightstand area" for "for convenience". A user's own affordance is its own name."""
    return areas()[affordance].name if affordance in areas() else affordance


@cache
def room_types() -> tuple[str, ...]:
    """The 24 types of the default model."""
    return tuple(row[0] for row in table("room_types.txt"))


def standard_types(name: str) -> tuple[str, ...]:
    """Which of the 24 types a data set's own type may mean."""
    return _standard_types().get(squeezed(name), ())


@cache
def _standard_types() -> dict[str, tuple[str, ...]]:
    meanings: dict[str, tuple[str, ...]] = {}
    for standard, others in table("room_types.txt"):
        for name in {squeezed(name) for name in (standard, *items(others))}:
            meanings[name] = (*meanings.get(name, ()), standard)
    return meanings


@cache
def things() -> dict[str, Thing]:
    """Household and office things, under each of their names."""
    known: dict[str, Thing] = {}
    for group, affordances, rooms, holders, region in table("things.txt"):
        facts = items(affordances), items(rooms), items(holders), region
        for synonyms in items(group):
            thing = Thing(tuple(synonyms.split("/")), *facts)
            known.update(dict.fromkeys(thing.names, thing))
    return known


def singulars(name: str) -> tuple[str, ...]:
    """What the name would be if it were a plural."""
    endings = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")]
    return tuple(name.removesuffix(old) + new for old, new in endings if name.endswith(old))


@cache
def aliases() -> dict[str, str]:
    return {alias: name for name, others in table("aliases.txt") for alias in items(others)}


def usual_name(label: str) -> str:
    """The label in plain words, or the name of which it is an alias: "Telly" is "tv"."""
    name = normalize(label)
    return next((aliases()[form] for form in (name, *singulars(name)) if form in aliases()), name)


def forms(name: str) -> tuple[str, ...]:
    """The name as it is, as a singular and as a plural, in the order in which to look it up."""
    return name, *singulars(name), name + "s"


def thing_named(label: str) -> Thing | None:
    return next((things()[form] for form in forms(usual_name(label)) if form in things()), None)


def is_small(label: str) -> bool:
    """Whether it is a thing that is always on or in something else."""
    thing = thing_named(label)
    return thing is not None and not thing.region


def roomplan_class(label: str) -> str | None:
    """What Apple's RoomPlan would call the thing, if it would see it at all."""
    thing = thing_named(label)
    return thing and _roomplan_classes().get(thing.names[0])


@cache
def _roomplan_classes() -> dict[str, str]:
    return {name: kind for kind, names in table("roomplan.txt") for name in items(names)}
