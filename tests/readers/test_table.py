import re

import numpy as np
import pytest
from support import SCENE, run

from roomgraph import RoomgraphError, build, read, read_all
from roomgraph.research.benchmark.samples import WRITERS


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("\n", "\n,,[m],[m],[m],m,m,m\n", 1) + "Total,,4.6,3.4,4.4,,,\n",
        lambda text: "Flat 3, scanned today\n,,,\n" + text.replace("\n", "\n,,,,,,,\n\n"),
        lambda text: text.replace("label,x,y,z", "Class, X (m), Y (m), Z (m)").replace("size_", "Size "),
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines()),
        lambda text: re.sub(r"(\d)\.(\d+)", r'"\1,\2"', text),
        lambda text: text.replace("size_x,size_y,size_z", "width,depth,height"),
    ],
)
def test_tables_as_people_save_them(tmp_path, resave):
    path = WRITERS["table"](SCENE, tmp_path)
    clean = read(path)
    path.write_bytes(resave(path.read_text()).encode())
    assert read(path) == clean


def test_units_in_a_header_and_measures_that_leave_no_doubt(tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,x (mm),y (mm),z (mm),w (cm),d (cm),h (cm),angle,conf\nbed,1000,0,300,200,160,60,90,40\n"
    )
    scene = read(tmp_path / "a.csv")
    assert (scene.objects[0].center, scene.objects[0].size) == ((1, 0, 0.3), (2, 1.6, 0.6))
    assert (scene.objects[0].yaw, scene.objects[0].score, scene.transform[0][0]) == pytest.approx(
        (np.pi / 2, 0.4, 0.001)
    )
    assert read(tmp_path / "a.csv", units="mm") == scene


def table(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    return tmp_path / "list.csv"


@pytest.mark.parametrize("column", ["scene", "Scan ID", "scene_name", "Building"])
def test_a_column_of_scenes_gives_a_scene_each(tmp_path, column):
    path = table(tmp_path, f"{column},id,label,x,y,z\na,1,bed,1,1,0.3\nb,1,toilet,1,1,0.4\nA,2,lamp,2,1,0.7\n")
    assert [(scene.id, len(scene.objects)) for scene in read_all(path)] == [("a", 2), ("b", 1)]
    with pytest.raises(RoomgraphError, match="2 scenes"):
        read(path)
    run("build", path, "-o", f"{tmp_path / 'out'}/")
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["a.graph.json", "b.graph.json"]
    assert len(run("build", "-", "-o", "-", input=path.read_text()).stdout.splitlines()) == 2


def test_a_row_of_no_scene_among_several_is_refused(tmp_path):
    with pytest.raises(RoomgraphError, match="line 3 names no scene"):
        list(read_all(table(tmp_path, "scene,label,x,y,z\na,bed,1,1,0\n,lamp,1,1,0\nb,bed,1,1,0\n")))


@pytest.mark.parametrize("column", ["floor", "Storey", "level"])
def test_a_column_of_floors_parts_rooms_of_one_name(tmp_path, column):
    rows = "1,Bath,toilet,1,1,0.3\n1,Bath,sink,2,1,0.8\n2,Bath,toilet,1,1,3.3\n2,Bath,sink,2,1,3.8\n"
    graph = build(read(table(tmp_path, f"{column},room,label,x,y,z\n{rows}")))
    assert [(room.type, room.floor) for room in graph] == [("bathroom", 1), ("bathroom", 2)]


@pytest.mark.parametrize("nothing", ["-1", "-1.0", "none", "NULL", ""])
def test_ways_to_say_no_room(tmp_path, nothing):
    scene = read(table(tmp_path, f"label,x,y,z,room_id\nbed,1,1,0,0\nlamp,2,1,0,{nothing}\n"))
    assert [o.room for o in scene.objects] == [0, None]


@pytest.mark.parametrize("units", [",,cm,cm,cm", "-,-,[cm],[cm],[cm]", "no.,text,(cm),(cm),(cm)"])
def test_a_row_of_units_under_a_header_with_ids(tmp_path, units):
    (bed,) = read(table(tmp_path, f"id,label,x,y,z\n{units}\n7,bed,100,200,30\n")).objects
    assert (bed.id, bed.center) == (7, (1, 2, 0.3))


def test_the_users_unit_overrules_the_headers(tmp_path):
    assert read(table(tmp_path, "label,x (cm),y (cm),z (cm)\nbed,1000,0,0\n"), units="mm").objects[0].center == (
        1,
        0,
        0,
    )
