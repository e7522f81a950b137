import numpy as np
import pytest
from support import thing, turned

from roomgraph import build

STUDY = [
    thing("desk", "desk", [0, 0, 0.375], [1.6, 0.8, 0.75]),
    thing("drawer", "drawer", [0.5, 0, 0.62], [0.4, 0.6, 0.15]),
    thing("pen", "pen", [0.5, 0, 0.76], [0.14, 0.01, 0.01]),
    thing("stapler", "stapler", [0.5, 0.1, 0.59], [0.15, 0.04, 0.06]),
    thing("monitor", "monitor", [-0.6, 0.2, 0.95], [0.5, 0.15, 0.4]),
    thing("chair", "office chair", [-0.2, -0.3, 0.35], [0.5, 0.5, 0.7]),
    thing("book", "book", [-0.2, 0.6, 0.77], [0.2, 0.15, 0.03]),
    thing("mug", "mug", [1, 0, 0.8], [0.1, 0.1, 0.1]),
    thing("clock", "clock", [0, 0.3, 1.8], [0.3, 0.05, 0.3]),
]
HOLDERS = {"pen": "desk", "stapler": "drawer", "monitor": "desk"}


def holders(objects):
    graph = build({"objects": objects, "up_known": True}, single_room=True)
    return {o.id: graph.holder(o).id for o in graph.objects if graph.holder(o) and "drawer" not in o.id}


@pytest.mark.parametrize("angle", [0, 1.1])
def test_things_are_on_or_in_their_holders_and_not_under_beside_or_above(angle):
    assert holders(turned(STUDY, angle)) == HOLDERS


def test_a_large_room_gives_the_same_holders():
    shifts = [(1.93 * x - 4, 2.37 * y - 5, 0) for x in range(5) for y in range(5)]
    hall = [o | {"id": f"{o['id']}{n}", "center": np.add(o["center"], s)} for n, s in enumerate(shifts) for o in STUDY]
    assert holders(hall) == {f"{held}{n}": f"{holder}{n}" for n in range(25) for held, holder in HOLDERS.items()}


@pytest.mark.parametrize("others", [0, 100])
def test_the_smallest_box_around_a_thing_holds_it_in_a_room_of_any_size(others):
    objects = [
        thing("book", "book", [0, 7.3, 1]),
        thing("box", "box", [0, 7.3, 1], [0.5, 0.5, 0.3]),
        thing("wardrobe", "wardrobe", [0, 7.3, 1], [0.6, 0.6, 2]),
        *(thing(n, "chair", [2 + n % 10, n // 10, 0.45], [0.5, 0.5, 0.9]) for n in range(others)),
    ]
    assert build({"objects": objects}, single_room=True).object("book").holder == "box"


def test_hundreds_of_books_do_not_hide_their_shelf():
    books = [thing(n, "book", [0.1 + n % 40 / 50, 0.5, 0.2 + n // 40 / 5], [0.02, 0.15, 0.18]) for n in range(320)]
    graph = build({"objects": [*books, thing(999, "bookshelf", [0.5, 0.5, 1], [1, 0.3, 2])]}, single_room=True)
    assert {graph.object(n).holder for n in range(320)} == {999}


def test_with_centres_alone_by_usual_sizes():
    found = holders([o | {"size": None} for o in STUDY if o["id"] != "drawer"])
    assert (found["pen"], found["monitor"], "chair" in found, "clock" in found) == ("desk", "desk", False, False)


def test_a_towel_hangs_on_its_rail_and_a_fork_is_in_its_drawer():
    objects = [
        thing("rail", "towel rack", [0, 0, 1.2], [0.6, 0.08, 0.05]),
        thing("towel", "towel", [0, 0.03, 0.92], [0.4, 0.05, 0.6]),
        thing("cabinet", "cabinet", [2, 0, 0.33], [0.5, 0.5, 0.66]),
        thing("top", "drawer", [2, 0, 0.75], [0.45, 0.45, 0.15]),
        thing("fork", "fork", [2, 0, 0.7], [0.2, 0.03, 0.02]),
    ]
    assert {id: holder for id, holder in holders(objects).items() if id != "top"} == {"towel": "rail", "fork": "top"}


def test_nothing_holds_itself_by_way_of_others():
    graph = build(
        {"objects": [thing(n, "box", [0, 0, 1 + n / 100], [0.4 + n / 100, 0.4, 0.05]) for n in range(6)] + STUDY},
        single_room=True,
    )
    for o in graph.objects:
        chain = [o]
        while chain[-1].holder is not None and len(chain) < 99:
            chain.append(graph.holder(chain[-1]))
        assert len(chain) < 99
