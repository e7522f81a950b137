import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLAT, bathroom, thing

from roomgraph import RoomgraphError, build, load_model, read
from roomgraph.core.classes import room_types
from roomgraph.core.tables import items, read_table
from roomgraph.vocabulary.labels import TABLES, is_structure, normalize
from roomgraph.vocabulary.languages import folded_words, thing_languages
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.things import all_things, thing_named

VOCABULARY = load_model().vocabulary


def things(*labels):
    readings = VOCABULARY.read_all(labels) if len(labels) > 1 else [VOCABULARY.read(*labels)]
    return [r.thing.names[0] if r.thing else None if r.kind == "object" else r.kind for r in readings]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("M_Bed-Standard:1525 x 2007mm - Queen:168449", "bed"),
        ("M_Table-Coffee:0610 x 0610mm", "coffee table"),
        ("M_Base Cabinet-Double Door & 2 Drawer:1000mm", "kitchen cabinet"),
        ("M_Fixed:750mm x 2200mm", "window"),
        ("Furniture_Table_Dining_w-Chairs", "dining table"),
        ("Basic Wall:Interior - Toilet Partition", "wall"),
        ("IfcWallStandardCase", "wall"),
        ("IfcSlab", "floor"),
        ("WALL_FACE", "wall"),
        ("Wall_Glass", "wall"),
        ("wall lamp", "wall lamp"),
        ("wall hook", "hook"),
        ("Wall-Mounted TV", "tv"),
        ("SM_Lamp_Desk_02_LOD0", "desk lamp"),
        ("/World/Table/Chair_3/Mesh", "chair"),
        ("acme_residential_ChairD_01", "chair"),
        ("Table_Glass", "table"),
        ("2 door cabinet", "cabinet"),
        ("woodenchair", "wooden chair"),
        ("oven door", "oven"),
        ("Cube.001", None),
        ("Cube_Orange", None),
        ("navMesh", None),
        ("coffee station", None),
        ("pool stick", None),
        ("SM_Table_Marble", "table"),
        ("SM_Lamp_Table", "table lamp"),
        ("Light Probe Group", None),
        ("baseball cap", None),
        ("Desk_Clutter", None),
        ("shelf with clutter", "shelf"),
        ("Eichenholzschrank", "cabinet"),
        ("Buerostuehle", "office chair"),
        ("Tuer-016", "door"),
        ("Ofentür", "oven"),
        ("table basse en chêne", "coffee table"),
        ("porte du four", "oven"),
        ("lámpara de pared", "wall lamp"),
        ("sedie rosse", "chair"),
        ("houten stoelen", "chair"),
        ("ŁÓŻKO", "bed"),
        ("Деревянные столы", "table"),
        ("白色床头柜", "nightstand"),
        ("木製のベッド", "bed"),
        ("ﾍﾞｯﾄﾞ", "bed"),
        ("ヘッド", None),
        ("원목침대", "bed"),
    ],
)
def test_a_label_alone(label, expected):
    assert things(label) == [expected]


@pytest.mark.parametrize(
    ("label", "is_passage"),
    [
        ("bathroom door", True),
        ("IfcDoor", True),
        ("Schiebetür", True),
        ("oven door", False),
        ("Fridge_Door_L", False),
        ("closet door", False),
        ("door handle", False),
        ("冰箱门", False),
    ],
)
def test_which_doors_lead_into_another_room(label, is_passage):
    assert VOCABULARY.read(label).is_passage == is_passage


@given(
    st.sampled_from(["sofa", "dining table", "refrigerator", "office chair", "toilet", "wall", "floor lamp"]),
    st.sampled_from(["", "SM_", "zyx_robotics_", "M_"]),
    st.sampled_from([str.upper, str.title, lambda name: name.title().replace(" ", "")]),
    st.sampled_from(["", "_01", ".003", "_B_LOD0", ":600 x 900mm:1234", " (Clone)"]),
)
def test_prefixes_case_and_serials_change_nothing(name, prefix, spell, suffix):
    assert things(prefix + spell(name) + suffix) == [name]


def test_a_scenes_other_labels_tell_its_language():
    assert things("床", "ベッド", "本棚")[0] == "floor"
    assert things("床", "沙发", "书架")[0] == "bed"
    assert things("bureau", "chaise", "lit", "étagère") == ["desk", "chair", "bed", "shelf"]
    assert things("bureau", "bed", "nightstand", "regal", "four") == ["dresser", "bed", "nightstand", None, None]


def test_words_that_most_labels_share_name_nothing():
    labels = [f"Guitar_{name}_01" for name in ("Chair", "Sofa", "Lamp", "Zork", "Glass")]
    assert things(*labels) == ["chair", "sofa", "lamp", None, "glass"]
    assert things(*(f"Chair_{name}" for name in ("Oak", "Viper", "Zork", "Red", "Nice"))) == ["chair"] * 5


def test_a_doubtful_repair_is_reported_and_a_sure_one_is_not():
    graph = build({"objects": [*bathroom(), thing(8, "Sofq", [1, 1, 1]), thing(9, "toothbrsh", [1, 1, 1])]})
    assert (graph.object(8).thing, graph.object(9).thing, graph.unknown_labels) == (None, "toothbrush", ("Sofq",))
    assert '"Sofq" may be sofa' in str(graph)


def test_a_room_of_mostly_unknown_labels_is_in_doubt_and_says_what_to_do():
    graph = build({"objects": bathroom() + [thing(10 + n, f"Cube.00{n}", [1, n / 4, 1]) for n in range(6)]})
    assert graph.rooms[0].confidence < 0.6
    assert "most labels in room_1 are not understood" in str(graph)
    assert "`labels=`" in str(graph)


def test_an_english_scene_reads_no_other_language():
    code = "import roomgraph, sys; roomgraph.build(roomgraph.read(sys.argv[1])).find('shampoo')"
    code += "; sys.exit(roomgraph.vocabulary.languages.thing_languages.cache_info().currsize)"
    subprocess.run([sys.executable, "-c", code, FLAT], check=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Master Bath 2", "bathroom"),
        ("Kueche EG", "kitchen"),
        ("Chambre 1", "bedroom"),
        ("room_3", None),
        ("A102", None),
    ],
)
def test_names_of_rooms(name, expected):
    assert room_type_named(name) == expected


@given(st.text(max_size=40))
def test_any_text_can_be_read(text):
    reading = VOCABULARY.read(text)
    assert not (reading.thing and (reading.guess or reading.kind != "object"))


def test_the_tables_name_real_things_and_each_name_means_its_own_row():
    for name, others in read_table(TABLES / "synonyms.txt"):
        assert name in all_things() or is_structure(name)
        assert all(normalize(other) == other.removeprefix("=") for other in items(others))
    (_, *codes), *rows = read_table(TABLES / "languages.txt")
    assert all(len(row) == 12 and (thing_named(row[0]) or is_structure(row[0])) for row in rows)
    for column, code in enumerate(codes, 1):
        names = [(name, row[0]) for row in rows for name in items(row[column])]
        taken = [name for name, meaning in names if thing_languages()[code].whole(folded_words(name)) != meaning]
        assert len(taken) < 0.03 * len(names), taken  # an earlier row may have the same word
    assert {row[0] for row in read_table(TABLES / "room_names.txt")[1:]} == set(room_types()) - {"other"}


def test_a_german_ceiling_on_a_bed_is_a_blanket():
    labels = {"Bett": 0.3, "Schrank": 1, "Decke": 0.62, "Decke 2": 2.5}
    graph = build({"objects": [thing(label, label, [0, 0, z]) for label, z in labels.items()]})
    assert graph.object("Decke").thing == "blanket"
    assert [o.id for o in graph.structure] == ["Decke 2"]


def test_a_table_of_names_matches_any_encoding_and_refuses_two_meanings(tmp_path):
    scene, table = tmp_path / "scene.csv", tmp_path / "names.csv"
    scene.write_text("label,x,y,z\n-,-,-,-\nPAX Größe 2,0,0,1\n", "utf-8")
    table.write_text("label,thing\nPAX\u00a0Gro\u0308ße 2,wardrobe\n", "utf-8")
    assert build(read(scene, labels=table)).objects[0].thing == "wardrobe"
    assert 'no known things: "blorf"' in build(read(scene, labels={"PAX Größe 2": "blorf"})).notes[0]
    table.write_text("label,thing\nMALM,dresser\nMALM,sofa\n")
    with pytest.raises(RoomgraphError, match="'MALM' is listed twice"):
        read(scene, labels=table)


def test_a_name_speaks_for_a_room_that_shows_little():
    room = build({"objects": [thing(1, "chair", [0, 0, 0.4], room="Garage")]}).rooms[0]
    assert room.type == "garage"
    assert 0.5 < room.confidence + sum(other.confidence for other in room.alternatives) < 1
