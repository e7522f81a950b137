"""The thing that an English label names, be it a phrase or an asset's name such as "M_Table-Coffee:0610mm:167584"."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.labels import OTHER_ROOM, TABLES, is_structure, word_class
from roomgraph.vocabulary.spans import Span, find_spans, owner_of_door, words_of
from roomgraph.vocabulary.things import aliases, all_things, singulars

_CLAUSE_BREAK = re.compile(r"\s-+\s|[-–](?=[A-Z])|[,;(\[&+]")
_PARTS_OF_THINGS = ("door", "drawer", "handle", "frame", "seat", "wall", "floor", "ceiling")
SHORTEST_GLUED = 3


class Match(NamedTuple):
    name: str
    """A thing's, or a kind of structure."""
    text: str
    """The label's words that say so, without spaces."""
    after: tuple[str, ...] = ()
    """The telling words that follow those in their clause."""


class _Candidate(NamedTuple):
    span: Span
    family: int
    clause: int
    is_weak: bool
    words: list[str]
    """Those of its clause."""

    @property
    def rank(self) -> tuple[bool, int, bool, int, int]:
        """A telling word, in the first family, a thing before structure, in the first clause, and there the last."""
        return not self.is_weak, -self.family, not is_structure(self.span.meaning), -self.clause, self.span.end


@cache
def _names() -> dict[str, str]:
    """By each name without its spaces. One that counts only as a whole has a = in front."""
    names = {other: name for name, others in read_table(TABLES / "synonyms.txt") for other in items(others)}
    names |= {name: name for name in ("wall", "floor", "ceiling")} | aliases() | {name: name for name in all_things()}
    return {name.replace(" ", ""): meaning for name, meaning in names.items()}


def meaning_of(text: str) -> str | None:
    """That of a name without spaces, in the singular or the plural."""
    names = _names()
    if text in names or len(text) < 4:
        return names.get(text)
    return next((names[form] for form in (*singulars(text), text + "s") if form in names), None)


def whole_match(label: str) -> Match | None:
    """If the label is one name, but for numbers and single letters."""
    words = words_of(label)
    for text in ("".join(words), "".join(word for word in words if len(word) > 1)):
        meaning = meaning_of(text) or _names().get(f"={text}")
        if meaning:
            return Match(meaning, text)
    return None


def is_placeholder(word: str) -> bool:
    """Whether the word could be any object's: "cube", "mesh", "small", or a variant's letter."""
    if len(word) < 3:
        return word.isascii() and not meaning_of(word)
    return any(form in word_class("shape") or form in word_class("filler") for form in (word, word.removesuffix("s")))


def best_match(label: str, ignored: Collection[str] = ()) -> Match | None:
    """The name in the label that says what it is. The `ignored` words name nothing."""
    candidates = list(_candidates(label, ignored))
    if not candidates:
        return None
    best = max(candidates, key=lambda candidate: candidate.rank)
    if best.is_weak and not word_class("shape").isdisjoint(words_of(label)):  # "Cube_Orange"
        return None
    strong = [other.span for other in candidates if other.words is best.words and not other.is_weak]
    owner = owner_of_door(best.span, strong)
    if owner:
        return Match(owner.meaning, owner.text)
    family = [word for clause in _clauses(_families(label)[best.family], ignored) for word in clause]
    for word in family:  # "Table-Coffee" and "Chair_Office_Black"
        narrower = meaning_of(word + best.span.text)
        if narrower and len(word) > 1 and not is_structure(best.span.meaning) and best.span.meaning != "door":
            return Match(narrower, word + best.span.text)
    following = takewhile(lambda word: word not in word_class("link"), best.words[best.span.end :])
    return Match(best.span.meaning, best.span.text, tuple(word for word in following if not is_placeholder(word)))


def glued_match(label: str, is_word: Callable[[str], bool]) -> Match | None:
    """For "woodenchair" and "CHAIRLEGS": the match once each unknown word is cut into a name and another word."""

    def cut(word: str) -> str:
        places = range(SHORTEST_GLUED, len(word) - SHORTEST_GLUED + 1) if len(word) < 40 and not is_word(word) else ()
        for start, rest in ((word[:place], word[place:]) for place in places):
            if (meaning_of(rest) and is_word(start)) or (meaning_of(start) and is_placeholder(rest)):
                return f"{start} {rest}"
        return word

    return best_match(" ".join(map(cut, words_of(label))))


def _families(label: str) -> list[str]:
    """Revit's "family:type:number" starts with what matters most, and a path ends with it."""
    label = OTHER_ROOM.sub("", label)
    if label.count("/") > 1 or "|" in label or "::" in label:
        return re.split(r"[/|]|::", label)[::-1]
    return label.split(":")


def _clauses(family: str, ignored: Collection[str]) -> Iterator[list[str]]:
    for clause in _CLAUSE_BREAK.split(family):
        yield [word for word in words_of(clause) if word not in ignored]


def _candidates(label: str, ignored: Collection[str]) -> Iterator[_Candidate]:
    for family, text in enumerate(_families(label)):
        whole = whole_match(text) if not set(words_of(text)) & set(ignored) else None
        if whole:
            yield _Candidate(Span(0, 1, whole.name, whole.text), family, 0, _is_weak(whole.text), [whole.text])
            continue
        for clause, words in enumerate(_clauses(text, ignored)):
            spans = _inversions_joined(find_spans(words, meaning_of))
            inside = {row for span in spans for row in range(span.start, span.end)}
            links = [row for row, word in enumerate(words) if word in word_class("link") and row not in inside]
            ends_of_structure = {span.end for span in spans if is_structure(span.meaning)}
            for span in spans:
                is_fitting = span.text in word_class("part") and span.start in ends_of_structure
                after_link = bool(links) and links[0] < span.start
                yield _Candidate(span, family, 2 * clause + after_link, _is_weak(span.text) and not is_fitting, words)


def _is_weak(text: str) -> bool:
    is_describing = text in word_class("filler")  # "marble", which is only a thing in the plural
    return is_describing or any(
        form in word_class("material") or form in word_class("part") for form in (text, text.removesuffix("s"))
    )


def _inversions_joined(spans: list[Span]) -> list[Span]:
    """ "Lamp_Desk" is a desk lamp, but a "door cabinet" is no cabinet door."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined and joined[-1].end == span.start else None
        meaning = meaning_of(span.text + last.text) if last and last.text not in _PARTS_OF_THINGS else None
        if last and meaning:
            joined[-1] = Span(last.start, span.end, meaning, span.text + last.text)
        else:
            joined.append(span)
    return joined
