"""Names of things and rooms in other languages. The tables are read when a label first needs them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.labels import TABLES, is_structure, normalize
from roomgraph.vocabulary.spans import Span, find_spans, owner_of_door, words_of

HEAD_FIRST = ("fr", "es", "it", "pt", "pl", "ru")
"""In these, what a thing is comes first: "porte du four". In the others it comes last: "Ofentür"."""
COMPOUNDING, UNSPACED = ("de", "nl"), ("zh", "ja", "ko")
SHORTEST_STEM, SHORTEST_IN_COMPOUND, LONGEST_NAME = 4, 3, 24
SHORT_ENDS_OF_COMPOUNDS = ("tur", "uhr", "bed", "rek")
"""Other names of three letters end too many words: "Tor" ends "refrigerator"."""

_ENDINGS = {
    "en": "s",
    "de": "en|er|e|n|s",
    "fr": "s|x",
    "es": "es|s",
    "it": "he|hi|a|e|i|o",
    "nl": "tjes|tje|jes|je|en|s",
    "pt": "oes|ao|es|s",
    "pl": "ie|a|e|i|o|y",
    "ru": "[аеиоуыьюя]{1,2}",
}
_FOLDED = str.maketrans(
    {"ł": "l", "œ": "oe", "ー": None} | {chr(kana): chr(kana + 0x60) for kana in range(0x3041, 0x3097)}
)
_UMLAUTS_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def folded_words(text: str) -> list[str]:
    """Hiragana and katakana spell the same words, and a long vowel's mark is often left out."""
    return [word.translate(_FOLDED) for word in words_of(text)]


class Language:
    """One language's names, each with its plain English meaning."""

    def __init__(self, code: str, names: Iterable[tuple[str, str]]) -> None:
        self.code = code
        self._ending = re.compile(f"({_ENDINGS.get(code, '')})$")
        self._names: dict[str, str] = {}
        self._stems: dict[str, str] = {}
        for name, meaning in names:
            for spelling in {name, name.casefold().translate(_UMLAUTS_SPELLED_OUT)}:
                words = normalize(spelling).translate(_FOLDED).split()
                self._names.setdefault("".join(words), meaning)
                self._stems.setdefault("".join(map(self._stem, words)), meaning)

    def whole(self, words: Sequence[str]) -> str | None:
        """The meaning, if the words are just one name."""
        return self._names.get("".join(words))

    def spans(self, words: Sequence[str]) -> list[Span]:
        """The names among the words: as they are, inflected, or inside compounds."""
        if self.code in UNSPACED:
            text = "".join(words)
            return list(self._inside(text, 0, shortest=1))[::-1] if _UNSPACED_SCRIPT.search(text) else []
        spans = find_spans(words, self._names.get)
        for span in find_spans([self._stem(word) for word in words], self._meaning_of_stem):
            covered = [other for other in spans if other.start < span.end and span.start < other.end]
            if all(span.end - span.start > other.end - other.start for other in covered):
                text = "".join(words[span.start : span.end])
                spans = [other for other in spans if other not in covered] + [span._replace(text=text)]
        if self.code in COMPOUNDING:
            inside = {row for span in spans for row in range(span.start, span.end)}
            spans += [part for row, word in enumerate(words) if row not in inside for part in self._compound(word, row)]
        return sorted(spans, key=lambda span: span.start)

    def head(self, words: Sequence[str]) -> Span | None:
        """The name among the words that says what the thing is."""
        spans = self.spans(words)
        things = [span for span in spans if not is_structure(span.meaning)] or spans
        if not things:
            return None
        is_first = self.code in HEAD_FIRST or not _LINKS.isdisjoint(words)
        head = things[0] if is_first else things[-1]
        return owner_of_door(head, things) or head

    def coverage(self, words: Sequence[str]) -> int:
        """How many of the words' letters are in names."""
        return sum(len(span.text) for span in self.spans(words))

    def _stem(self, word: str) -> str:
        stem = self._ending.sub("", word, count=1)
        if self.code == "de":  # a plural may add an umlaut: Stuehle
            stem = re.sub("(?<=[aou])e", "", stem)
        return stem if len(stem) >= SHORTEST_IN_COMPOUND else word

    def _meaning_of_stem(self, stem: str) -> str | None:
        is_long = len(stem) >= SHORTEST_STEM or (len(stem) >= SHORTEST_IN_COMPOUND and self.code in ("fr", "ru"))
        return self._stems.get(stem) if is_long else None

    def _compound(self, word: str, row: int) -> list[Span]:
        """A compound is what its last part says. Without that, its other parts say nothing."""
        for form in dict.fromkeys([word, self._stem(word)]):
            parts = list(self._inside(form, row, SHORTEST_IN_COMPOUND))
            last = parts[0].text if parts and form.endswith(parts[0].text) else ""
            is_telling = len(last) > SHORTEST_IN_COMPOUND or last in SHORT_ENDS_OF_COMPOUNDS
            if is_telling and len(form) - len(last) >= 2:
                return parts[::-1]
        return []

    def _inside(self, text: str, row: int, shortest: int) -> Iterator[Span]:
        """The longest names in a text without spaces, from its end backwards."""
        end = len(text)
        while end >= shortest:
            starts = range(max(end - LONGEST_NAME, 0), end - shortest + 1)
            name = next((text[start:end] for start in starts if text[start:end] in self._names), None)
            if name:
                yield Span(row, row + 1, self._names[name], name)
            end -= len(name) if name else 1


_LINKS = frozenset(["mit", "met", "fur", "fuer", "voor", "und", "aus", "van", "am", "im"])


def _languages(table: str) -> dict[str, Language]:
    (_, *codes), *rows = read_table(TABLES / table)
    return {
        code: Language(code, ((name, row[0]) for row in rows for name in items(row[column])))
        for column, code in enumerate(codes, 1)
    }


@cache
def thing_languages() -> Mapping[str, Language]:
    return _languages("languages.txt")


@cache
def room_languages() -> Mapping[str, Language]:
    """With English first."""
    return _languages("room_names.txt")
