"""What a sentence asks for: a thing that it describes, an errand, or a home for something."""

from collections.abc import Callable

from msgspec import structs

from roomgraph.core.scene import Vec3
from roomgraph.query.chores import Chores
from roomgraph.query.descriptions import Descriptions, can_be_carried
from roomgraph.query.errands import Errand, errands_in, is_putting_away
from roomgraph.query.names import NameFinder
from roomgraph.query.places import Place
from roomgraph.query.sentences.reader import Names, Reader
from roomgraph.query.sentences.readings import ANYTHING, Noun
from roomgraph.query.sentences.resolving import is_a_place
from roomgraph.query.wording import is_task
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import is_small

SPEAKER = frozenset(["i", "me", "my", "we", "our", "let", "please"])


class Requests:
    def __init__(self, names: NameFinder) -> None:
        known = Names(names.objects_by_name, names.name_of_label, names.rooms_by_type, names.fit)
        self.names, self.reader = names, Reader(names.graph, known, names.model.vocabulary)
        self.descriptions, self.chores = Descriptions(names, self.reader), Chores(names, self.reader)

    def find(self, request: str, top: int, distance: Callable[[Vec3], float] | None = None) -> list[Place] | None:
        """None if it is no such sentence, or not English. `distance` is from the speaker."""
        if not self.reader.cut.is_english(request):
            return None
        pieces = self.reader.cut(request)
        reading = self.reader.read(pieces)
        if not reading:
            return self.chores.errand(errands_in(request), pieces, top) or None
        target, commands = reading.target, {piece.meaning for piece in pieces if piece.part == "command"}
        is_carried = not target.is_room and target.name != ANYTHING and can_be_carried(target.name)
        if is_putting_away(request) and (is_carried or target.name == ANYTHING):
            errands = [errand for errand in errands_in(request) if " " in errand.phrase]
            if places := self.chores.errand(errands, pieces, top) or self.chores.home_of(target, top):
                return places
        has_a_holder = any(own.meaning in ("on", "in") and not is_a_place(own) for own in target.conditions)
        if "put" in commands and is_carried and has_a_holder:
            return self.descriptions.guessed(reading, top, f"to put there: {target.name}")
        errands = self._errands_beside(target, request, commands - {"put"})
        if places := self.chores.errand(errands, pieces, top):
            return [structs.replace(place, seen=errands[0].served_by == (target.name,)) for place in places]
        if target.conditions or reading.facing or reading.unread or target.is_room or target.name == ANYTHING:
            return self.descriptions.described(reading, top, distance)
        words = " ".join(piece.meaning for piece in pieces if piece.part == "word")
        if words and not commands and is_carried and not self.reader.kinds(target.name) and is_task(request, words):
            return None
        return self.names.named(target.name, top)

    def elsewhere(self, request: str, top: int) -> list[Place]:
        """Where a sentence's small thing would be, once the places that the sentence names have been checked."""
        reading = self.reader.read(self.reader.cut(request))
        is_described = reading and reading.target.conditions and is_small(reading.target.name)
        places = self.names.named(reading.target.name, top) if reading and is_described else []
        return [place for place in places if not place.seen]

    def _errands_beside(self, target: Noun, request: str, commands: set[str]) -> list[Errand]:
        """Those that count although the sentence names a thing or a room: "heat up my soup", but not "the cold tap"."""
        errands, words = errands_in(request), normalize(request).split()
        is_described = any(not is_a_place(own) for own in target.conditions)
        is_spoken = not SPEAKER.isdisjoint(words) or not (is_described or words[0] in ("the", "a", "an"))
        is_there = target.name != "room" and (target.is_room or self.reader.kinds(target.name))
        is_picked_out = is_described and (commands or not is_spoken)
        if "fetch" in commands or ("go" in commands and is_there) or is_picked_out:
            return []
        errands = [errand for errand in errands if errand.served_by[-1] != "entering" or target.name.endswith("door")]
        if target.is_room:
            return errands
        named = self.reader.kinds(target.name)
        is_the_place = named and not can_be_carried(target.name)
        if (
            errands
            and named
            and (serving := self.chores.serving(errands[0]))
            and not named.isdisjoint(serving.rows.tolist())
        ):
            is_in_the_phrase = target.name in errands[0].phrase.split()  # "put the baby to bed" means the cot
            return errands if is_in_the_phrase else [errands[0]._replace(served_by=(target.name,))]
        is_a_state = not is_described and not {"is", "are", "needs", "need"}.isdisjoint(words)
        return [errand for errand in errands if " " in errand.phrase or is_a_state or (is_spoken and not is_the_place)]
