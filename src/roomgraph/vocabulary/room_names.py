"""The type of room that a name says, in any of the languages."""

from functools import lru_cache

from roomgraph.core.classes import room_types
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.languages import folded_words, room_languages
from roomgraph.vocabulary.spans import Span

SAYS_NOTHING = ("", "room", "scene", "region", "space", "zone", "area", "r")
STOREYS = ("keller", "kelder", "basement", "cellar", "attic", "sotano", "cave")
"""Beside another room's name these only say where it is: "Flur Keller"."""


@lru_cache(maxsize=4096)
def room_type_named(name: str) -> str | None:
    """For "Master Bath 2", "Küche" and "主卧"."""
    plain = normalize(name)
    if plain in room_types():
        return plain
    if plain in SAYS_NOTHING or plain.isdigit():
        return None
    span = room_span(name)
    return span.meaning if span else None


def room_span(text: str) -> Span | None:
    """The words that name a room, by the language that makes most of them. In English it is the last: "master bath"."""
    words = folded_words(text)
    english, *others = room_languages().values()
    spans = english.spans(words)[-1:] + [span for language in others for span in language.spans(words)]
    return max(spans, key=lambda span: (span.text not in STOREYS, len(span.text)), default=None)
