"""Make the open set's word vectors: python scripts/make_word_vectors.py FOLDER

Each word goes through all-MiniLM-L6-v2 once. The words are the encoder's own, and those of the project's tables and
written rooms. Those that label most objects there come first, as the likeliest corrections of a misspelling.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from roomgraph.core.classes import areas
from roomgraph.models.card import WORDS
from roomgraph.research.generator.inventories import inventories
from roomgraph.research.training.paper.text_encoder import TextEncoder
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import all_things
from roomgraph.vocabulary.word_vectors import WORD_WIDTH

encoder = TextEncoder("sentence-transformers/all-MiniLM-L6-v2")
vocabulary = encoder.tokenizer.get_vocab()
english = [word for word in sorted(vocabulary, key=vocabulary.get) if re.fullmatch("[a-z]+", word)]
labels = [item.label for room in inventories() for group in room.groups for item in group.items]
uses = Counter(word for label in labels for word in normalize(label).split())
named = [word for name in all_things() for word in name.split()]
household = list(dict.fromkeys([word for word, count in uses.most_common() if count >= 3] + named))
phrases = [task for area in areas().values() for task in area.tasks]
phrases += [affordance for thing in all_things().values() for affordance in thing.affordances]
words = list(dict.fromkeys(household + " ".join(map(normalize, phrases)).split() + english + list(uses)))

vectors = encoder(words)
# Keep the directions that tell household words apart, and partly even out their scales.
sample = np.concatenate([np.repeat(vectors[: len(household)], 10, axis=0), vectors])
_, scales, directions = np.linalg.svd(sample - sample.mean(0), full_matrices=False)
reduced = (vectors - sample.mean(0)) @ directions[:WORD_WIDTH].T / scales[:WORD_WIDTH] ** 0.3
tensors = {
    "words": np.frombuffer("\n".join(words).encode(), np.uint8),
    "vectors": np.round(127 * reduced / np.abs(reduced).max(1, keepdims=True)).astype(np.int8),
    "household": np.array([len(household)]),
}
save_file(tensors, Path(sys.argv[1], WORDS))
print(f"{len(words):,} words, {len(household):,} of them household words")
