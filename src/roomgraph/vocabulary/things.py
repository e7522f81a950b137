"""The table of things: what each is for, and where it is kept. It is model-labelled."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.labels import TABLES, normalize, word_class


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


@cache
def all_things() -> dict[str, Thing]:
    """Household and office things, under each of their names."""
    known: dict[str, Thing] = {}
    for group, affordances, rooms, holders, region in read_table(TABLES / "things.txt"):
        facts = items(affordances), items(rooms), items(holders), region
        for synonyms in items(group):
            thing = Thing(tuple(synonyms.split("/")), *facts)
            known.update(dict.fromkeys(thing.names, thing))
    return known


@cache
def role(name: str) -> frozenset[str]:
    """The things that play this part in a building, by `tables/roles.txt`."""
    return frozenset(items(dict(read_table(TABLES / "roles.txt"))[name]))


def singulars(name: str) -> tuple[str, ...]:
    """What the name would be if it were a plural."""
    endings = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")]
    return tuple(name.removesuffix(old) + new for old, new in endings if name.endswith(old))


@cache
def aliases() -> dict[str, str]:
    return {alias: name for name, others in read_table(TABLES / "aliases.txt") for alias in items(others)}


def usual_name(label: str, plain: Callable[[str], str] = normalize) -> str:
    """The label in `plain` words, or the name of which it is an alias: "Telly" is "tv"."""
    name = plain(label)
    return next((aliases()[form] for form in (name, *singulars(name)) if form in aliases()), name)


def forms(name: str) -> tuple[str, ...]:
    """The name as it is, as a singular and as a plural, in the order in which to look it up."""
    return name, *singulars(name), name + "s"


@lru_cache(maxsize=16_384)
def thing_named(label: str) -> Thing | None:
    return next((all_things()[form] for form in forms(usual_name(label)) if form in all_things()), None)


def is_passage(name: str) -> bool:
    """Whether it is a thing through which one can walk into another room."""
    thing = thing_named(name)
    return thing is not None and thing.names[0] in role("door")


@lru_cache(maxsize=16_384)
def is_living(label: str) -> bool:
    """Whether it is a person or a pet, as "sitting person" is. A "dog bed" and a "hot dog" are not."""
    words = set(normalize(label).split()) - word_class("filler") - word_class("posture")
    is_one = (not word_class("living").isdisjoint((word, *singulars(word))) for word in words)
    return bool(words) and all(is_one) and thing_named(label) is None


def is_small(label: str) -> bool:
    """Whether it is a thing that is always on or in something else."""
    thing = thing_named(label)
    return thing is not None and not thing.region
