"""Finding known names among a label's words, in any language."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import is_passage, thing_named

MOST_WORDS = 5
_HUMP = re.compile(r"(?<=[a-zà-ÿа-я])(?=[A-ZÀ-ÞА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HAS_NO_DOORS = ("", "to enter", "for viewing", "for decoration", "for lighting", "to rest", "for sleeping")
"""By the region that a thing makes."""
_NOT_ITS_OWN_DOOR = (
    "pantry",
    "toilet",
    "bathtub",
    "sauna",
    "partition",
    "fence",
    "panel",
    "sign",
    "monitor",
    "bar",
    "fire extinguisher",
)


class Span(NamedTuple):
    """Words `start` to `end` are a name."""

    start: int
    end: int
    meaning: str
    """Its plain English name."""
    text: str
    """The words, without spaces."""


def words_of(text: str) -> list[str]:
    """Parted at every capital too, since names are compared without their spaces: "IVStandB" is iv, stand, b."""
    return normalize(_HUMP.sub(" ", text)).split()


def find_spans(words: Sequence[str], meaning_of: Callable[[str], str | None]) -> list[Span]:
    """In order, and none overlapping. Longer names are taken first, and of equally long ones the later."""
    spans: list[Span] = []
    is_taken = [False] * len(words)
    for length in range(min(MOST_WORDS, len(words)), 0, -1):
        for start in range(len(words) - length, -1, -1):
            end, text = start + length, "".join(words[start : start + length])
            meaning = None if any(is_taken[start:end]) else meaning_of(text)
            if meaning:
                spans.append(Span(start, end, meaning, text))
                is_taken[start:end] = [True] * length
    return sorted(spans)


def owner_of_door(head: Span, others: Sequence[Span]) -> Span | None:
    """The furniture whose door the head is, if any. An oven door is part of an oven, and no way into another room."""
    if not is_passage(head.meaning):
        return None
    for span in others:
        thing = thing_named(span.meaning)
        if thing and thing.region not in _HAS_NO_DOORS and thing.names[0] not in _NOT_ITS_OWN_DOOR:
            return span
    return None
