"""What a request needs, by `errands.txt`, and the requests to put something away."""

import re
from functools import cache
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.labels import TABLES, normalize

PUT_AWAY = re.compile(
    r"\b(put\b.*\b(away|back|somewhere|where)|(where|which \w+) (do|does|should|shall|would|can|could)\b.* (go|live)"
    r"|belongs?|(where|somewhere|place|spot)\b.*\b(to|i|we|you) (put|store|stash|hang|leave|stow|place|set|keep)"
    r"|tidy|stow|stash|shelve|unload|unpack|hang (up|this|these|that|my|the)|(^|please |you )(store|return|file)"
    r"|(proper|right|usual|good|best) (place|spot|home)|(home|place) for|take\b.*\bback|go(es)? (back|in|into|away)"
    r"|(done|finished) with|where\b.* (goes|lives)|do with (this|these|my|the)|(shouldnt|should not) be)\b"
)
NOT_PUTTING = re.compile(r"\b(did|where (can|do|should) (i|we) go)\b|^(please |now |lets )?go ")
SPAN = 6
"""The words of a phrase lie within so many of its first."""
PARTICLES = {"up": 4, "off": 4, "out": 4, "down": 4, "away": 4, "in": 2, "on": 1}


class Errand(NamedTuple):
    phrase: str
    served_by: tuple[str, ...]
    """Affordances and things, best first."""
    rooms: tuple[str, ...]


def _forms(word: str) -> set[str]:
    """A word as the table has it, and what may be inflections of it."""
    stem = word.removesuffix("e")
    endings = {word + "s", word + "es", stem + "ing", stem + "ed", word + word[-1] + "ing", word + word[-1] + "ed"}
    return {word, word[:-1] + "ies", word[:-1] + "ied", *endings} if len(word) > 1 else {word}


@cache
def _errands() -> dict[str, list[tuple[list[set[str]], Errand]]]:
    """By each form of a phrase's first word: the forms of its other words, and the errand."""
    by_word: dict[str, list[tuple[list[set[str]], Errand]]] = {}
    for phrases, served_by, rooms in read_table(TABLES / "errands.txt"):
        for phrase in items(phrases):
            first, *others = map(_forms, phrase.split())
            for form in first:
                by_word.setdefault(form, []).append((others, Errand(phrase, items(served_by), items(rooms))))
    return by_word


def plain_words(request: str) -> str:
    return normalize(re.sub(r"['’]", "", request.lower()))


def errands_in(request: str) -> list[Errand]:
    """Those that match, the best first."""
    words, found = plain_words(request).split(), []
    for place, word in enumerate(words):
        for others, errand in _errands().get(word, ()):
            around = words[max(place - SPAN, 0) : place] + words[place + 1 : place + SPAN + 1]
            if "not" not in words[max(place - 2, 0) : place] and all(
                not forms.isdisjoint(_reach(forms, words[place + 1 :]) or around) for forms in others
            ):
                found.append((-len(others), word != errand.phrase.split()[0], place, errand))
    return [errand for *_, errand in sorted(found)]


def _reach(forms: set[str], following: list[str]) -> list[str]:
    """Where a particle may stand: "up" soon after its verb, and "in" at once. Any other word has no such place."""
    return next(([*following[:count], ""] for particle, count in PARTICLES.items() if particle in forms), [])


def is_an_errands_word(word: str) -> bool:
    return word in _errands()


def is_putting_away(request: str) -> bool:
    clauses = [plain_words(clause) for clause in re.split(r"[,.?!;]", request)]
    return any(PUT_AWAY.search(clause) and not NOT_PUTTING.search(clause) for clause in clauses)
