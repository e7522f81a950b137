"""A query's subject in plain English, whatever its language and its spelling."""

from collections.abc import Callable, Container
from typing import NamedTuple

from roomgraph.core.classes import room_types
from roomgraph.query.wording import FILLER, is_task, subject
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import is_structure, normalize
from roomgraph.vocabulary.languages import UNSPACED, folded_words, room_languages, thing_languages
from roomgraph.vocabulary.room_names import room_span
from roomgraph.vocabulary.spans import Span
from roomgraph.vocabulary.things import thing_named
from roomgraph.vocabulary.vocabulary import LONG_WORD, Vocabulary

THING_BEFORE_ROOM = ("toilet", "stairs")
_OF = frozenset(["de", "du", "del", "della", "dell", "di", "da", "von", "vom", "van", "fur", "voor", "pour", "para"])


class Subject(NamedTuple):
    name: str
    is_sure: bool = True
    """False if it rests on a doubtful repair of the spelling."""


def subjects(query: str, known: Container[str], vocabulary: Vocabulary) -> list[Subject]:
    """What the query may be about, likeliest first. `known` are the graph's own labels and rooms."""
    name = subject(query, known)
    if not name:
        return []
    if name in known or name in room_types() or thing_named(name):
        return [Subject(name)]
    mended = " ".join(vocabulary.words.read(name).words)
    slips = [word for word in name.split() if not vocabulary.is_english(word) and word not in mended.replace(" ", "")]
    as_english = Subject(mended, all(len(word) >= LONG_WORD for word in slips))
    synonym = english.whole_match(name)
    if synonym and not is_structure(synonym.name) and not is_task(query, name):
        return [Subject(synonym.name)]
    if is_task(query, mended):
        return [as_english]
    words, match = name.split(), english.best_match(name)
    has_english_name = match is not None and vocabulary.words.has(match.text)
    if not all(map(vocabulary.is_english, words)):
        return [*_translations(query, whole=False, beside=vocabulary if has_english_name else None), as_english]
    # Short words of other languages are often English words too: "lit", "où est le lit".
    may_be_foreign = len(words) == 1 or (not match and FILLER.isdisjoint(normalize(query).split()))
    return [*(_translations(name, whole=len(words) == 1) if may_be_foreign else []), as_english]


def _translations(text: str, whole: bool, beside: Vocabulary | None = None) -> list[Subject]:
    """The thing and the room that the text names. `beside` is for English with a slip or a brand in it."""
    words = folded_words(text)
    if whole:
        meanings = [language.whole(words) for language in (*room_languages().values(), *thing_languages().values())]
        return [Subject(meaning) for meaning in dict.fromkeys(meanings) if meaning and not is_structure(meaning)]
    room = None if beside else room_span(text)

    def is_thing(span: Span) -> bool:
        if beside and all(map(beside.is_english, words[span.start : span.end])):
            return False
        return not is_structure(span.meaning) and not (room and span.text in room.text != span.text)

    thing = _asked_for(words, is_thing, room)
    if thing and not _OF.isdisjoint(words[max(thing.start - 2, 1) : thing.start]):  # "le fil de la lampe"
        return [Subject(thing.meaning, is_sure=False)]
    if not thing or not room:
        return [Subject(span.meaning) for span in (thing, room) if span]
    if thing.text == room.text:  # "cucina" is a kitchen, and a stove
        both = [Subject(room.meaning), Subject(thing.meaning)]
        return both[::-1] if thing.meaning in THING_BEFORE_ROOM else both
    if room.text in thing.text:
        return [Subject(thing.meaning)]
    return [Subject(f"{thing.meaning} in {room.meaning}"), Subject(thing.meaning)]


def _asked_for(words: list[str], is_thing: Callable[[Span], bool], room: Span | None) -> Span | None:
    """In the language that makes most of the words. Of "the key of the door" that is the key, wherever it stands."""
    found = {code: list(filter(is_thing, language.spans(words))) for code, language in thing_languages().items()}
    code = max(found, key=lambda code: sum(len(span.text) for span in found[code]))
    things = [span for span in found[code] if not room or span.text != room.text] or found[code]
    if not things:
        return None
    return things[-1] if code in UNSPACED else [span for span in things if span.start == things[0].start][-1]
