"""Do IFC spaces get the type that their names say, with the names hidden? python scripts/score_ifc.py A.ifc,B.ifc C.ifc

Files that are joined by a comma are one building. A space counts if it has furniture, and a name that says a type.
"""

import sys

from msgspec import structs

import roomgraph
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import role


def is_furniture(o):
    """It stands on the floor, and is no part of the building."""
    usual = usual_sizes().get(o.thing)
    return usual and usual.stands and o.thing not in role("door") | role("stairs") | {"railing", "column"}


for model in ("research", "open"):
    answers = []
    for files in sys.argv[1:]:
        scene = roomgraph.read(files.split(","))
        hidden = tuple(structs.replace(room, id=number, name=None) for number, room in enumerate(scene.rooms))
        graph = roomgraph.build(structs.replace(scene, rooms=hidden), model=model)
        for number, stated in enumerate(scene.rooms):
            said, room = room_type_named(stated.name or ""), graph.room(number)
            if said and any(map(is_furniture, graph.objects_in(room))):
                answers.append(room.type == said)
    print(f"{model}: {sum(answers)} of {len(answers)}")
