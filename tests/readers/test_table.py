import re

import numpy as np
import pytest
from support import SCENE

from roomgraph import read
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
