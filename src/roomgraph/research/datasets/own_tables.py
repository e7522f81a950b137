"""The model-labelled tables that only training and scoring read."""

from functools import cache
from pathlib import Path

from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.things import thing_named


def table(name: str) -> list[list[str]]:
    return read_table(Path(__file__).with_name("tables") / name)


def roomplan_class(label: str) -> str | None:
    """What Apple's RoomPlan would call the thing, if it would see it at all."""
    thing = thing_named(label)
    return _roomplan_classes().get(thing.names[0]) if thing else None


@cache
def _roomplan_classes() -> dict[str, str]:
    return {name: kind for kind, names in table("roomplan.txt") for name in items(names)}
