from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FLAT, STORED

import roomgraph
from roomgraph import Editor, RoomgraphError, load
from roomgraph.export import EXPORTERS, export


def corrected(path, room="room_1", name="den"):
    editor = Editor(load(path))
    editor.set_room_type(room, name)
    return editor


def test_a_fresh_graph_or_an_export_does_not_replace_corrections(flat, flat_file):
    corrected(flat_file).save(flat_file)
    for write in (flat.save, lambda path: export(flat, "csv", path), lambda path: export(load(path), "text", path)):
        with pytest.raises(RoomgraphError, match=r"holds corrections.*`force=True`"):
            write(flat_file)
    assert load(flat_file).corrected
    flat.save(flat_file, force=True)
    assert load(flat_file) == flat


@pytest.mark.parametrize(
    "correct",
    [
        lambda editor: editor.set_room_type("room_1", "study"),
        lambda editor: editor.set_affordance("room_1/1", "for naps"),
        lambda editor: editor.move_to_region([4], "room_1/2"),
    ],
)
def test_two_editors_do_not_erase_each_others_work(flat_file, correct):
    corrected(flat_file).save(flat_file)
    first, second = Editor(load(flat_file)), corrected(flat_file, "room_2", "gallery")
    correct(first)
    first.save(flat_file)
    with pytest.raises(RoomgraphError, match="holds corrections"):
        second.save(flat_file)
    assert load(flat_file) == first.graph


def test_of_editors_who_save_at_once_exactly_one_wins(flat_file):
    editors = [corrected(flat_file, name=f"den {n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        saves = [pool.submit(editor.save, flat_file) for editor in editors]
    (winner,) = [editor for editor, save in zip(editors, saves, strict=True) if not save.exception()]
    assert load(flat_file) == winner.graph
    assert list(flat_file.parent.iterdir()) == [flat_file]


def test_what_was_loaded_may_be_changed_undone_and_saved_again(flat, flat_file):
    editor = corrected(flat_file)
    editor.save(flat_file)
    editor.set_room_type("room_1", "study")
    editor.graph.save(flat_file)
    roomgraph.SceneGraph.from_dict(load(flat_file).to_dict() | {"id": "home"}).save(flat_file)
    while editor.undo():
        editor.graph.save(flat_file)
    assert load(flat_file) == flat


def test_corrections_of_version_1_or_of_many_graphs_are_guarded_too(flat, tmp_path):
    old = (STORED / "graph-v1.json").read_bytes()
    for content in (old, flat.to_json() * 2 + old):
        (tmp_path / "a.json").write_bytes(content)
        with pytest.raises(RoomgraphError, match="holds corrections"):
            flat.save(tmp_path / "a.json")
    (tmp_path / "a.json").write_bytes(old)
    load(tmp_path / "a.json").save(tmp_path / "a.json")


@pytest.mark.parametrize("to", EXPORTERS)
def test_an_export_replaces_its_own_kind_or_an_empty_file_and_nothing_else(flat, tmp_path, to):
    (path := tmp_path / "out").touch()
    for _ in range(2):
        export(flat, to, path)
    others = [roomgraph.export.dumps(flat, other) for other in EXPORTERS if EXPORTERS[other].kind != EXPORTERS[to].kind]
    for content in (*others, flat.to_json(), FLAT.read_bytes(), b"id,label,x,y,z\n1,bed,0,0,0\n"):
        path.write_bytes(content)
        with pytest.raises(RoomgraphError, match="it exists, and is not"):
            export(flat, to, path)
        assert path.read_bytes() == content


def test_json_is_not_written_under_the_binary_forms_name(flat, tmp_path):
    with pytest.raises(RoomgraphError, match="binary"):
        export(flat, "spark-dsg", tmp_path / "a.sparkdsg")
