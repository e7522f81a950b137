"""Vectors for any label text, from a table of word vectors."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.forking import no_fork
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import singulars, usual_name

WORD_WIDTH = 128
LABEL_WIDTH = 2 * WORD_WIDTH + 1
_AFTER_HEAD = frozenset(["of", "with", "for", "on", "in", "under", "above", "behind"])


class Phrase(NamedTuple):
    words: tuple[str, ...]
    """The label's words, with spelling mended and compounds taken apart."""
    vector: np.ndarray
    """(LABEL_WIDTH,): the whole phrase, its head noun, and the share of words that are known."""
    understood: bool

    @property
    def known_share(self) -> float:
        return float(self.vector[-1])


class WordVectors:
    """Words in order of use: the first `household` of them name things, and only those are offered as corrections."""

    def __init__(self, path: Path, plain: Callable[[str], str] = normalize) -> None:
        self.path, self.plain = path, plain
        try:
            tensors = load_file(path)
            self.words = tensors["words"].tobytes().decode().split("\n")
            self.vectors = tensors["vectors"].reshape(len(self.words), WORD_WIDTH)
            self.household = int(tensors["household"][0])
        except (SafetensorError, LookupError, ValueError):
            raise RoomgraphError(f"{path.name} is damaged") from None
        self.rows = dict(zip(self.words, range(len(self.words)), strict=True))
        self.read = lru_cache(maxsize=16_384)(self._read)

    def has(self, word: str) -> bool:
        return any(form in self.rows for form in (word, *singulars(word)))

    def is_household(self, word: str) -> bool:
        return any(self.rows.get(form, self.household) < self.household for form in (word, *singulars(word)))

    def encode(self, labels: Iterable[str]) -> np.ndarray:
        """(labels, LABEL_WIDTH)."""
        return np.array([self.read(label).vector for label in labels], np.float32).reshape(-1, LABEL_WIDTH)

    def meanings(self, labels: Iterable[str]) -> np.ndarray:
        """(labels, WORD_WIDTH) unit vectors, whose dot product is how alike two labels are."""
        return self.encode(labels)[:, :WORD_WIDTH]

    def _read(self, label: str) -> Phrase:
        # Capitals are a last resort for finding the words, so that "ArmChair" and "ARMCHAIR" read alike.
        for spelling in (label.casefold(), label):
            words = tuple(part for word in usual_name(spelling, self.plain).split() for part in self._mend(word)) or (
                "",
            )
            if all(word in self.rows for word in words):
                break
        known = np.array([word in self.rows for word in words])
        vectors = np.array([self._vector(word) for word in words])
        # The head noun is the last word ("table lamp"), unless a phrase follows it ("box of tissues").
        end = next((i for i, word in enumerate(words) if i and word in _AFTER_HEAD), len(words))
        head = max(range(end), key=lambda i: (known[i], i))
        weights = np.where(known, 1.0, 0.4) * [0.2 if word in _AFTER_HEAD else 1 for word in words]
        weights[head] *= 1.3
        phrase = weights @ vectors
        vector = np.concatenate([phrase / np.linalg.norm(phrase), vectors[head], [known.mean()]], dtype=np.float32)
        return Phrase(words, vector, any(word in self.rows and len(word) > 1 for word in words))

    def _vector(self, word: str) -> np.ndarray:
        if word in self.rows:
            vector = self.vectors[self.rows[word]].astype(np.float32)
        else:  # Arbitrary but always the same, so a model can still learn a user's own words.
            seed = zlib.crc32(word.encode())
            with no_fork:  # NumPy imports its random module on first use
                vector = np.random.RandomState(seed).standard_normal(WORD_WIDTH).astype(np.float32)
        return vector / np.linalg.norm(vector)

    def _mend(self, word: str) -> tuple[str, ...]:
        if word in self.rows or not 3 < len(word) < 30:
            return (word,)
        for singular in singulars(word):
            if singular in self.rows:
                return (singular,)
        if compound := self._split(word, self.household):
            return compound
        commonest = min(self.rows.get(edit, self.household) for edit in _edits(word))
        if commonest < self.household:
            return (self.words[commonest],)
        return self._split(word, len(self.rows), shortest=4) or (word,)

    def _split(self, word: str, among: int, shortest: int = 2) -> tuple[str, ...]:
        """The fewest known words that spell it: "walllamp" is "wall lamp"."""
        best: dict[int, tuple[str, ...]] = {0: ()}
        for end in range(shortest, len(word) + 1):
            ways = [
                (*parts, word[start:end])
                for start, parts in best.items()
                if (end - start >= max(shortest, 3) or word[start:end] == "tv")
                and self.rows.get(word[start:end], among) < among
            ]
            if ways:
                best[end] = min(ways, key=lambda parts: (len(parts), sum(self.rows[part] for part in parts)))
        return best.get(len(word), ())


def _edits(word: str) -> Iterator[str]:
    """Every spelling that is one slip of the hand away."""
    for i in range(len(word) + 1):
        start, rest = word[:i], word[i:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]
