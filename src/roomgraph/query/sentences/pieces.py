"""A sentence as a row of pieces: names of things and rooms, and the words of `sentence_words.txt`."""

import re
from collections.abc import Callable, Container
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from roomgraph.core.classes import room_types
from roomgraph.core.tables import items, read_table
from roomgraph.query.errands import is_an_errands_word, plain_words
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import TABLES, normalize
from roomgraph.vocabulary.languages import room_languages
from roomgraph.vocabulary.things import all_things, singulars, thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary

LONGEST_PHRASE = 6
ARTICLES = frozenset(items("the, a, an, my, your, our, his, her, their, very, immediate, immediately, directly, just"))
DETERMINERS = frozenset(items("the, a, an, my, your, our, his, her, their, some"))
NUMBERS = frozenset(items("two, three, four, five, six, seven, eight, 2, 3, 4, 5, 6, 7, 8, both, several, all"))
AFTER_A_VERB = frozenset(
    items("the, a, an, my, your, our, this, these, that, those, me, us, up, down, off, out, away, some")
)
BEFORE_A_VERB = frozenset(items("please, you, to, and, lets, i, we, just, then, now, kindly"))
ENGLISH = frozenset(
    items("the, my, i, im, ive, you, please, and, is, are, where, wheres, to, this, these, it, with, some, we")
)
ENGLISH |= {
    "of",
    "that",
    "what",
    "for",
    "from",
    "thanks",
    "its",
    "here",
    "be",
    "would",
    "lets",
    "her",
    "his",
    "there",
    "next",
    "near",
    "under",
    "upstairs",
}


class Piece(NamedTuple):
    part: str
    """"thing", "room", "word" for any other, or a part of the table."""
    meaning: str
    is_plural: bool = False
    has_an_article: bool = False
    """Of a word: whether it comes soon after one, and so may be a name."""


@cache
def _table() -> list[tuple[str, str, tuple[str, ...]]]:
    return [(part, meaning, items(phrases)) for part, meaning, phrases in read_table(TABLES / "sentence_words.txt")]


@cache
def _phrases() -> dict[str, Piece]:
    rows = (row for row in _table() if row[0] not in ("kin", "no thing"))
    return {phrase: Piece(part, meaning or phrase) for part, meaning, phrases in rows for phrase in phrases}


@cache
def _no_things() -> frozenset[str]:
    return frozenset(word for part, _, words in _table() if part == "no thing" for word in words)


@cache
def kin_of(name: str) -> frozenset[str]:
    """The things that people also call by this one's usual name."""
    return frozenset(other for part, _, names in _table() if part == "kin" and name in names for other in names)


def _is_verb(before: str, after: str) -> bool:
    return before in BEFORE_A_VERB and after in AFTER_A_VERB


class Cutter:
    """For one graph, whose own `things` and `rooms` are names too."""

    def __init__(self, things: Container[str], rooms: Container[str], vocabulary: Vocabulary) -> None:
        self.things, self.rooms, self.vocabulary = things, rooms, vocabulary
        self._piece: Callable[[str], Piece | None] = lru_cache(20_000)(self._piece_of)

    def __call__(self, sentence: str) -> list[Piece]:
        pieces = []
        for clause in re.split(r"[.,;:!?()]+| - ", re.sub(r"['’]s\b|['’]", "", sentence)):
            words = [mended for word in normalize(clause.lower()).split() for mended in self._mended(word)]
            verbs = {word for a, word, b in zip(["to", *words], words, words[1:], strict=False) if _is_verb(a, b)}
            after_one = {word for n, word in enumerate(words) if not DETERMINERS.isdisjoint(words[max(n - 3, 0) : n])}
            words, start = [word for word in words if word not in ARTICLES], 0
            while start < len(words):
                piece, length = self._longest(words[start : start + LONGEST_PHRASE])
                if piece.part == "thing" and length == 1 and words[start] in verbs:  # "wipe the table"
                    piece = Piece("word", words[start])
                if piece.part == "word":
                    piece = piece._replace(has_an_article=piece.meaning in after_one)
                is_counted = not NUMBERS.isdisjoint(words[max(start - 2, 0) : start])
                pieces.append(piece._replace(is_plural=True) if is_counted and piece.part == "thing" else piece)
                start += length
            pieces.append(Piece("stop", "."))
        is_a_shade = [
            piece.part == "thing" and piece.meaning not in self.things and after.part == "colour"
            for piece, after in pairwise(pieces)
        ]
        return [
            piece
            for piece, shade in zip(pieces, [*is_a_shade, False], strict=True)
            if not shade and piece.part != "colour"
        ]

    def is_english(self, sentence: str) -> bool:
        words = plain_words(sentence).split()
        known = sum(bool(self._piece(w)) or self.vocabulary.is_english(w) or is_an_errands_word(w) for w in words)
        sure = len(ENGLISH.intersection(words))
        return known == len(words) or sure > 1 or (sure == 1 and known > len(words) / 2)

    def _mended(self, word: str) -> tuple[str, ...]:
        is_known = len(word) < 5 or self._piece(word) or self.vocabulary.is_english(word) or is_an_errands_word(word)
        return (word,) if is_known else tuple(self.vocabulary.words.read(word).words)

    def _longest(self, words: list[str]) -> tuple[Piece, int]:
        for length in range(len(words), 0, -1):
            if piece := self._piece(" ".join(words[:length])):
                return piece, length
        return Piece("word", words[0]), 1

    def _piece_of(self, phrase: str) -> Piece | None:
        if phrase in _phrases() and not (_phrases()[phrase].part == "part" and phrase in self.things):
            return _phrases()[phrase]
        if phrase in _no_things() and not (phrase in self.things and len(phrase) > 4 and phrase[:4] != "obje"):
            return None
        is_named = phrase in self.rooms or phrase in self.things or phrase in _no_things() or phrase in all_things()
        room = phrase if is_named else room_languages()["en"].whole(phrase.split()) or phrase
        is_a_thing_too = phrase in ("stairs", "closet", "storage", "toilet") and phrase in self.things
        if (room in self.rooms or room in room_types()) and not is_a_thing_too:
            return Piece("room", room)
        if phrase.count(" ") > 3 and phrase not in self.things:
            return None
        one = next((form for form in singulars(phrase) if form in self.things or thing_named(form)), None)
        one = None if phrase.endswith("ss") else one
        if phrase in self.things or one in self.things or thing_named(phrase):
            is_own = phrase in self.things or phrase in all_things()
            return Piece("thing", phrase if is_own else one or phrase, one is not None)
        synonym = english.meaning_of(phrase)
        return Piece("thing", synonym) if synonym and thing_named(synonym) else None
