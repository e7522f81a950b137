"""From any label to the thing that it names. The networks, the search and the graph all go by this."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from roomgraph.core.lazy import lazy
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import Kind, is_structure, kind_of, normalize, word_class
from roomgraph.vocabulary.languages import folded_words, thing_languages
from roomgraph.vocabulary.sizes import Usual, usual_sizes
from roomgraph.vocabulary.spans import Span, words_of
from roomgraph.vocabulary.things import Thing, all_things, forms, is_passage, thing_named, usual_name
from roomgraph.vocabulary.word_vectors import WordVectors

CLOSE = 0.62
"""How alike two labels must be for one to be a guess at the other."""
NEIGHBOURS = 8
LONG_WORD = 7
"""One slip in a word of so many letters can be mended with confidence. "Bett" is one slip from "belt"."""
LONGEST_PHRASE = 4
MOST, FEWEST_SHARING, FEWEST_DIFFERENT = 0.6, 4, 3
"""Words that this share of a scene's labels have, and so many, name nothing if the rest name so many other things."""

Way = Literal["name", "phrase", "translation", "none"]


class Reading(NamedTuple):
    name: str
    """The words that the networks are given."""
    kind: Kind
    thing: Thing | None
    """What it surely is."""
    guess: Thing | None
    """What it may be, by a doubtful repair or by likeness."""
    way: Way
    """Whether the label is an English name, has one in it, has one of another language, or has none."""
    is_passage: bool
    usual: Usual | None


class Context(NamedTuple):
    """What a scene's other labels say about one of them."""

    language: str | None = None
    """None where there are no others."""
    ignored: frozenset[str] = frozenset()


ALONE = Context()


class Vocabulary:
    """The table of things, reached through names in any language, and through word vectors."""

    def __init__(self, words: WordVectors, things: Mapping[str, Thing] | None = None) -> None:
        self.words = words
        self.things = things or all_things()
        self.read = lru_cache(maxsize=16_384)(self._read)
        self._read_words = lru_cache(maxsize=16_384)(self._first_reading)

    def read_all(self, labels: Sequence[str]) -> list[Reading]:
        """The labels of one scene, which tell each other's language, and what is only a vendor's prefix."""
        readings = list(map(self.read, labels))
        if all(reading.way == "name" for reading in readings):
            return readings
        alone = dict(zip(map(_without_serials, labels), readings, strict=True))
        context = Context(self._language(alone), self._shared_words(alone))
        return [self.read(label, context) for label in labels]

    def nearest(self, label: str) -> list[tuple[Thing, float]]:
        """The things that speak for the label, and how alike each is, best first: itself, or else its neighbours."""
        for form in forms(usual_name(label)):
            if form in self.things:
                return [(self.things[form], 1.0)]
        likeness = self._meanings @ self.words.meanings([label])[0]
        listed = list(self.things.values())
        return [(listed[row], float(likeness[row])) for row in np.argsort(-likeness, kind="stable")[:NEIGHBOURS]]

    def is_english(self, word: str) -> bool:
        """A word of a letter or two, such as a variant's or a unit's, counts too."""
        return (len(word) < 3 and word.isascii()) or self.words.has(word)

    def _read(self, label: str, context: Context = ALONE) -> Reading:
        return self._read_words(_without_serials(label), context)

    def _first_reading(self, label: str, context: Context) -> Reading:
        if kind_of(label) != "object":
            return _reading(kind_of(label), "name")
        is_foreign = context.language not in (None, "en")
        own = _whole_translation(label, [context.language]) if context.language and is_foreign else None
        if own:
            return _reading(own, "translation")
        if thing_named(label.casefold()):
            return _reading(label, "name")
        if whole := english.whole_match(label):
            return _reading(whole.name, "name")
        words = [word for word in words_of(label) if word not in context.ignored]
        if not word_class("helper").isdisjoint(words) or words == ["main", "camera"]:
            return _unknown("object", "name")
        if all(map(english.is_placeholder, words)):
            is_users_own = word_class("shape").isdisjoint(words) and len(words) < 3  # which a model may learn
            return _unknown(label if is_users_own else "object", "name")
        own_part = " ".join(words) if context.ignored else label
        return self._from_parts(label, words, context) or self._repaired(own_part, is_foreign)

    def _from_parts(self, label: str, words: list[str], context: Context) -> Reading | None:
        """By an English name among its words, unless another language makes more of them."""
        match = english.best_match(label, context.ignored)
        is_english = all(map(self.is_english, words))
        is_foreign = context.language not in (None, "en")
        if not is_english or is_foreign or not (match or context.language):
            whole = _whole_translation(label, list(thing_languages()))
            span = self._translation(" ".join(words), context.language)
            if whole:
                return _reading(whole, "translation")
            if span and (
                not match or self._is_doubtful(match, words) or is_foreign or match.text in span.text != match.text
            ):
                return _reading(span.meaning, "translation")
        match = match or english.glued_match(" ".join(words), self.words.has)
        if not match:
            return None
        is_typed = is_english and label.casefold() == " ".join(words)
        if self._is_doubtful(match, words) or _only_describes(match, words, is_typed):
            return _unknown(label, "none", thing_named(match.name))
        # The networks learned phrases such as "bathroom shelf" as they are.
        is_prose = is_english and len(words) <= LONGEST_PHRASE and words == normalize(label).split()
        ends_so = " ".join(words).removesuffix("s").endswith(match.name.removesuffix("s"))
        reading = _reading(match.name, "phrase")
        return reading._replace(name=label) if is_prose and ends_so and reading.thing else reading

    def _is_doubtful(self, match: english.Match, words: list[str]) -> bool:
        """In "coffee station" and "pool stick", the name only describes another noun. "Couch_Viper" is a couch."""
        if match.after and match.text in word_class("material"):
            return True
        nouns = [word for word in match.after if self.words.is_household(word) and not english.meaning_of(word)]
        return len(words) < LONGEST_PHRASE and words[-1] in nouns and kind_of(match.name) == "object"

    def _translation(self, text: str, preferred: str | None) -> Span | None:
        """By the scene's language, or else by the one that makes most of the text."""
        words = folded_words(text)
        heads = {code: language.head(words) for code, language in thing_languages().items()}
        if preferred and heads.get(preferred):
            return heads[preferred]
        found = {code: span for code, span in heads.items() if span}
        if preferred:  # among other labels, an English word is English, though "Wand" alone may be German
            found = {code: span for code, span in found.items() if not self.is_english(span.text)}
        if preferred == "en":  # and "hourglass" is no German compound
            found = {code: span for code, span in found.items() if span.text == "".join(words[span.start : span.end])}
        coverage = {code: thing_languages()[code].coverage(words) for code in found}
        best = [span for code, span in found.items() if coverage[code] == max(coverage.values())]
        meaning = _likeliest([span.meaning for span in best])
        return next((span for span in best if span.meaning == meaning), None)

    def _repaired(self, label: str, is_foreign: bool) -> Reading:
        """A label in which no name was found may be misspelt, or be like a name."""
        phrase = self.words.read(label)
        slips = [word for word in normalize(label).split() if word not in phrase.words]
        match = english.best_match(" ".join(phrase.words)) if slips else None
        if match and not match.after and not is_foreign and min(map(len, slips)) >= LONG_WORD:
            reading = _reading(match.name, "phrase")
            return reading._replace(name=label) if reading.thing else reading
        if match:
            return _unknown(label, "none", thing_named(match.name))
        thing, likeness = self.nearest(label)[0] if phrase.understood else (None, 0)
        return _unknown(label, "none", thing if likeness >= CLOSE else None)

    def _language(self, alone: Mapping[str, Reading]) -> str:
        """The one that knows most of the labels. Other languages are consulted only if some label is in one."""
        if all(reading.way != "translation" for reading in alone.values()):
            return "en"
        votes = Counter(en=sum(reading.way in ("name", "phrase") and bool(reading.usual) for reading in alone.values()))
        for label in alone:
            votes.update(_languages_that_know(label))
        return votes.most_common(1)[0][0]

    def _shared_words(self, alone: Mapping[str, Reading]) -> frozenset[str]:
        """A vendor's or a project's name, which may well be a thing's: "Apple_Chair_01", "Apple_Cube_02"."""
        labels = [label for label, reading in alone.items() if reading.way != "name"]
        if len(labels) < max(FEWEST_SHARING, MOST * len(alone)):
            return frozenset()
        uses = Counter(word for label in labels for word in set(words_of(label.partition(":")[0])))
        shared = frozenset(word for word in uses if uses[word] >= MOST * len(alone) and kind_of(word) == "object")
        sharing = [label for label in labels if not shared.isdisjoint(words_of(label))]
        matches = [english.best_match(label, shared) for label in sharing]
        return shared if len({match.name for match in matches if match}) >= FEWEST_DIFFERENT else frozenset()

    @lazy
    def _meanings(self) -> np.ndarray:
        return self.words.meanings(self.things)


def _only_describes(match: english.Match, words: list[str], is_typed: bool) -> bool:
    """As in "desk clutter". In a phrase that someone typed the last noun counts: a "baseball cap" is no ball."""
    if kind_of(match.name) != "object" or not word_class("link").isdisjoint(words):
        return False
    if words[-1] in ("clutter", "stuff", "items", "objects"):
        return True
    return is_typed and (bool(match.after) or words[-1] in ("item", "object"))


@lru_cache(maxsize=16_384)
def plain_name(label: str) -> str | None:
    """The thing or the kind of structure that a label names, by the tables alone: readers have no model."""
    if kind_of(label) != "object" or label.isdigit():
        return kind_of(label) if is_structure(label) else None
    if thing := thing_named(label):
        return thing.names[0]
    match = english.whole_match(label) or english.best_match(label)
    name = match.name if match else _whole_translation(label, list(thing_languages()))
    thing = thing_named(name) if name else None
    return thing.names[0] if thing else name


def names_a_wall(label: str) -> bool:
    return plain_name(label) == "wall"


def _without_serials(label: str) -> str:
    """So that a million chairs are read once. A label that is only a number stays."""
    return re.sub(r"\d+", "0", label) if any(map(str.isalpha, label)) else label


def _whole_translation(label: str, codes: Sequence[str]) -> str | None:
    words = folded_words(label)
    meanings = (thing_languages()[code].whole(words) for code in codes)
    return _likeliest([meaning for meaning in meanings if meaning])


def _likeliest(meanings: list[str]) -> str | None:
    """Of a word's meanings in several languages: that of most, and then the commoner thing. Structure comes last."""
    if len(set(meanings)) < 2:
        return meanings[0] if meanings else None
    place = {name: row for row, name in enumerate(all_things())}
    return max(meanings, key=lambda name: (meanings.count(name), -place.get(name, len(place))))


@lru_cache(maxsize=16_384)
def _languages_that_know(label: str) -> list[str]:
    words = folded_words(label)
    return [code for code, language in thing_languages().items() if language.whole(words) or language.head(words)]


def _reading(name: str, way: Way) -> Reading:
    """For the name of a thing, or of a kind of structure."""
    kind = kind_of(name)
    thing = thing_named(name.casefold()) if kind == "object" else None
    plain = thing.names[0] if thing else kind
    return Reading(name, kind, thing, None, way, is_passage(plain), usual_sizes().get(plain))


def _unknown(name: str, way: Way, guess: Thing | None = None) -> Reading:
    return Reading(name, "object", None, guess, way, False, None)
