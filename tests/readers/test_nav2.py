import json

import numpy as np
import pytest
from support import mapped_walls, run, two_rooms, write_map

from roomgraph import RoomgraphError, SceneGraph, build, load
from roomgraph.readers.nav2 import read_map

Image = pytest.importorskip("PIL.Image")


@pytest.fixture
def path(tmp_path):
    return write_map(tmp_path, mapped_walls, unknown=lambda x, y: (x < -0.2) | ((x > 6) & (y > 2)))


def test_the_first_row_is_the_top_and_the_unknown_margin_goes(path):
    found = read_map(path)
    assert (found.origin, found.columns, found.rows) == ((-0.2, -0.5, 0), 154, 80)
    assert [found.cells()[row, column] for row, column in [(0, 0), (20, 130), (60, 130)]] == [1, 0, 2]


@pytest.mark.parametrize(
    ("picture", "change", "more"),
    [
        ("m.png", lambda p: p.convert("RGB"), ""),
        ("m.png", lambda p: Image.fromarray(np.asarray(p).astype(np.uint16) * 257), ""),
        ("m.png", lambda p: Image.merge("LA", [p, p.point(lambda v: 255 * (v != 205))]), "mode: scale"),
        ("m.pgm", lambda p: p.point(lambda v: 255 - v), "negate: 1"),
        ("m.pgm", lambda p: p.point(lambda v: {0: 100, 254: 0}.get(v, 255)), "Mode: Raw"),
        ("m.pgm", lambda p: p, "free_thresh: 0.25\nmode: trinary\nnegate: false"),  # nav2's own defaults
    ],
)
def test_every_way_of_saving_gives_the_same_map(path, picture, change, more):
    change(Image.open(path.with_suffix(".pgm"))).save(path.with_name(picture))
    other = path.with_name("other.yaml")
    other.write_text(f"image: {picture}\nresolution: 5e-2\norigin: [-0.5, -0.5, 0]\n{more}")
    assert read_map(other) == read_map(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("map.pgm", "gone.pgm", "gone.pgm: No such file"),
        ("map.pgm", "map.yaml", "not a whole PGM"),
        ("0.05", "0", "resolution"),
        ("0.05", "0,05", "resolution"),
        ("origin", "start", "origin"),
        ("-0.5,", ".nan,", "origin"),
        ("image", "free_thresh: 0\nimage", "no free cell"),
        ("image", "free_thresh: 0.9\nimage", "over its `occupied_thresh`"),
    ],
)
def test_bad_maps(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(RoomgraphError, match=message):
        read_map(path)


def test_a_cut_or_huge_picture_is_refused(path):
    for content, message in ((b"P5 100 100 255 abc", "map.pgm"), (b"P5 11000 11000 255 abc", "limit")):
        path.with_suffix(".pgm").write_bytes(content)
        with pytest.raises(RoomgraphError, match=message):
            read_map(path)


def test_a_graph_keeps_its_map_and_notices_damage(path):
    graph = build(two_rooms(), occupancy=path)
    data = graph.to_dict()
    assert SceneGraph.from_dict(data).occupancy == read_map(path)
    assert build(two_rooms(), occupancy=graph.occupancy) == graph
    data["occupancy"]["rows"] += 1
    with pytest.raises(RoomgraphError, match="damaged"):
        SceneGraph.from_dict(data)


def test_the_command_takes_a_map_and_never_overwrites_it(path, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(two_rooms()))
    run("build", tmp_path / "scene.json", "--map", path, "-o", tmp_path / "graph.json")
    assert load(tmp_path / "graph.json").occupancy == read_map(path)
    run("build", tmp_path / "scene.json", "--map", path, "-o", path.with_suffix(".pgm"), "--force", ok=False)
