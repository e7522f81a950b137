"""The standard room types and region affordances. Their tables are model-labelled."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.core.text import squeezed

FOLDER = Path(__file__).parent


class Area(NamedTuple):
    """What a region affordance means."""

    name: str
    color: str
    tasks: tuple[str, ...]


@cache
def areas() -> dict[str, Area]:
    """3DHSG's 27 region affordances, and then seven for workplaces."""
    rows = read_table(FOLDER / "areas.txt")
    return {affordance: Area(name, color, items(tasks)) for affordance, name, color, tasks, _ in rows}


def area_name(affordance: str) -> str:
    """The affordance as a place: "nightstand area" for "for convenience". A user's own affordance is its own name."""
    return areas()[affordance].name if affordance in areas() else affordance


@cache
def room_types() -> tuple[str, ...]:
    """The 24 types of homes and offices, and then nine more."""
    return tuple(row[0] for row in read_table(FOLDER / "room_types.txt"))


@cache
def broader_types() -> dict[str, str]:
    """What each of the nine counts as in data that has only the 24."""
    return {name: broader for name, _, broader in read_table(FOLDER / "room_types.txt") if broader}


@cache
def broader_affordances() -> dict[str, str]:
    """What each of the seven counts as in data that has only the 27."""
    return {row[0]: row[-1] for row in read_table(FOLDER / "areas.txt") if row[-1]}


def standard_types(name: str) -> tuple[str, ...]:
    """Which of the standard types a data set's own type may mean."""
    return _standard_types().get(squeezed(name), ())


@cache
def _standard_types() -> dict[str, tuple[str, ...]]:
    meanings: dict[str, tuple[str, ...]] = {}
    for standard, others, _ in read_table(FOLDER / "room_types.txt"):
        for name in {squeezed(name) for name in (standard, *items(others))}:
            meanings[name] = (*meanings.get(name, ()), standard)
    return meanings
