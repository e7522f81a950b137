from itertools import combinations

import pytest
from support import HOSTILE, bathroom, run, thing

pytest.importorskip("matplotlib")

from matplotlib.backends.backend_agg import FigureCanvasAgg

import roomgraph
from roomgraph.drawing.plan import as_picture
from roomgraph.research.benchmark.samples import building
from roomgraph.view.plan import figure


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_plot(flat_file, tmp_path, suffix, start):
    run("plot", flat_file, "-o", tmp_path / f"plan.{suffix}", "--find", "shampoo")
    assert (tmp_path / f"plan.{suffix}").read_bytes().startswith(start)


def test_a_panel_a_storey_and_labels_that_do_not_collide(flat):
    for graph in (flat, roomgraph.build(building(900, rooms_given=True))):
        drawing = figure(graph, "towel")
        renderer = FigureCanvasAgg(drawing).get_renderer()
        assert len(drawing.axes) == len(graph.floors)
        for axes in drawing.axes:
            boxes = [text.get_window_extent(renderer) for text in axes.texts]
            assert len(boxes) > 5
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_plan_draws_labels_as_text():
    editor = roomgraph.Editor(roomgraph.build({"id": HOSTILE, "objects": [thing(1, r"$\x$<script>", [0, 0, 0])]}))
    editor.set_affordance("room_1/1", r"$\x$")
    assert b"<script>" not in as_picture(figure(editor.graph, find=r"$\x$"), "svg")


def test_a_notebook_shows_the_plan_even_of_an_empty_graph(flat):
    assert flat._repr_png_().startswith(b"\x89PNG")
    assert flat.replace(rooms=(), passages=(), regions=(), objects=())._repr_png_().startswith(b"\x89PNG")


def test_the_plan_shows_every_wall_the_passages_and_a_route(flat, flat_file, tmp_path):
    route = flat.route((2, 6, 0), 41)
    (axes,) = figure(flat, route=route).axes
    drawn = {artist.get_gid(): artist for artist in axes.get_children()}
    assert len(drawn["door"].get_xdata()) == len(flat.passages)
    assert len(drawn["route"].get_segments()) == len(route.waypoints) - 1

    far_wall = thing(2, "wall", [10, 0, 1], [20, 0.1, 2])
    assert figure(roomgraph.build({"objects": [*bathroom(room="a"), far_wall | {"id": 9}]})).axes[0].get_xlim()[1] > 20

    run("plot", flat_file, "-o", tmp_path / "plan.svg", "--route", "toilet", "--from", "2,6,0")
    assert 'id="route"' in (tmp_path / "plan.svg").read_text()
    assert "--from" in run("plot", flat_file, "-o", tmp_path / "plan.svg", "--route", "toilet", ok=False).stderr
