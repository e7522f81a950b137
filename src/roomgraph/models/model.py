"""A model: everything that was learned, as one object."""

import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from roomgraph.core.errors import RoomgraphError, blaming, unknown_choice
from roomgraph.core.files import StrPath
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import ModelRecord
from roomgraph.models.card import CARD, NETWORK, WORDS, read_card
from roomgraph.models.room_finder import ROOM_FINDER, RoomFinder
from roomgraph.models.room_network import RoomNetwork
from roomgraph.models.search import PLACES, THINGS, SearchModel
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.vocabulary import Vocabulary
from roomgraph.vocabulary.word_vectors import WordVectors

SetName = Literal["open", "research"]
DEFAULT_SET: SetName = "research"
SETS = Path(__file__).with_name("sets")
PART_FILES = {"word vectors": [WORDS], "room finder": [ROOM_FINDER], "search": [THINGS, PLACES]}


class Model:
    """The word vectors, the room network, the room finder and the search. `load_model` opens one.

    A part that its folder lacks is borrowed from a bundled set. Parts are opened when they are first needed, and any
    thread may use them.

    Attributes:
        name: a bundled set's name, or the folder's.
        folder: where its files are.
        borrowed: the parts that the folder lacks.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.name = self.folder.name
        self.card = read_card(folder)
        has = {part: any((folder / name).exists() for name in names) for part, names in PART_FILES.items()}
        has["scene check"] = self.card.checks_scenes
        has["room types"], has["regions"] = bool(self.card.room_types), bool(self.card.affordances)
        self.borrowed = tuple(part for part in has if not has[part])
        self.common_rooms = lru_cache(maxsize=16_384)(self._common_rooms)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}>"

    @lazy
    def vocabulary(self) -> Vocabulary:
        if "word vectors" in self.borrowed:
            return self._lender.vocabulary
        return Vocabulary(WordVectors(self.folder / WORDS))

    @lazy
    def room_network(self) -> RoomNetwork:
        return RoomNetwork.open(self.folder, self.card, self.vocabulary)

    @lazy
    def room_finder(self) -> RoomFinder:
        if "room finder" in self.borrowed:
            return self._lender.room_finder
        return RoomFinder(self.folder, self.vocabulary.words)

    @lazy
    def search(self) -> SearchModel:
        if "search" in self.borrowed:
            return self._lender.search
        return SearchModel(self.folder, self.vocabulary, self.card.search_version)

    def network_for(self, part: Literal["scene check", "room types", "regions"]) -> RoomNetwork:
        """Its own room network if that was trained for the part, and otherwise the lender's."""
        return self._lender.room_network if part in self.borrowed else self.room_network

    @lazy
    def record(self) -> ModelRecord:
        """What a graph says of the model that made it."""
        checksum = f"{zlib.crc32((self.folder / NETWORK).read_bytes()):08x}"
        lender = self.card.borrows_from if self.borrowed else None
        find_needs_it = not self.is_bundled and not {"search", "word vectors"} <= set(self.borrowed)
        return ModelRecord(self.name, checksum, self.borrowed, lender, str(self.folder) if find_needs_it else None)

    @property
    def is_bundled(self) -> bool:
        return self.folder.parent == SETS.resolve()

    @property
    def _lender(self) -> "Model":
        return bundled_set(self.card.borrows_from)

    def _common_rooms(self, name: str) -> tuple[str, ...]:
        """The types of room in which training saw the name most, or else those that the table of things lists."""
        reading = self.vocabulary.read(name)
        thing = reading.thing or reading.guess
        for spelling in (normalize(name), *(thing.names if thing else ())):
            if spelling in self.card.common_rooms:
                return self.card.common_rooms[spelling]
        return tuple(room for room in thing.rooms if room in self.card.room_types) if thing else ()


@cache
def bundled_set(name: str) -> Model:
    if name not in get_args(SetName):
        raise unknown_choice("bundled set", name, get_args(SetName))
    return Model(SETS / name)


def load_model(folder: Model | SetName | StrPath | None = None) -> Model:
    """Open a model, to give to many calls of `build`.

    Args:
        folder: a folder that `roomgraph train` wrote, or the name of a bundled set. The default is "research", which
            is for non-commercial use. Anyone may ship "open".

    Raises:
        RoomgraphError: if it is not a model folder, has a newer format version, or any of its parts is damaged.
    """
    if isinstance(folder, Model):
        return folder
    if not folder:
        return bundled_set(DEFAULT_SET)
    if str(folder) in get_args(SetName) and not Path(folder, CARD).is_file():
        return bundled_set(str(folder))
    with blaming(folder):
        model = Model(Path(folder))
        _ = model.record, model.room_network  # damage shows now, and not in the middle of a job
        if "room finder" not in model.borrowed:
            _ = model.room_finder
        if "search" not in model.borrowed:
            _ = model.search
    return model


def recorded_model(record: ModelRecord | None) -> Model:
    """A model with the search of the one that made a saved graph."""
    if record is None:
        return load_model()
    if record.folder is None:
        return bundled_set(record.borrowed_from or record.name)
    if not Path(record.folder, CARD).is_file():
        raise RoomgraphError(f"the graph's model is no longer in {record.folder}; name its folder with `model=`")
    return load_model(record.folder)
