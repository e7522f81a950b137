import io
import json

import numpy as np
import pytest
from support import HOSTILE, bathroom, flat_objects, house_objects, run, thing, two_rooms, wall

expect = pytest.importorskip("playwright.sync_api").expect
imread = pytest.importorskip("matplotlib.image").imread

import roomgraph
from roomgraph.readers.options import read_options
from roomgraph.readers.source import Source
from roomgraph.research.benchmark.samples import WRITERS
from roomgraph.view.points import read_points

expect.set_options(timeout=20_000)


def pixels(page):
    return imread(io.BytesIO(page.locator("canvas").screenshot()))[..., :3]


def share_of(page, color):
    page.wait_for_timeout(300)
    return (np.abs(pixels(page) - color).max(-1) < 0.03).mean()


def pick(page, words, **click):
    page.get_by_label("Filter").fill(words)
    page.locator("#list .title").first.click(**click)


def press(page, name, then):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("status")).to_contain_text(then)


def field(page, kind):
    return page.locator(f'form[data-kind="{kind}"] :is(input, select)')


def type_in(page, kind, text, then):
    field(page, kind).fill(text)
    field(page, kind).press("Enter")
    expect(page.get_by_role("status")).to_contain_text(then)


def point_at(page, label):
    box = page.locator("#labels span", has_text=label).first.bounding_box()
    page.mouse.move(*(spot := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    return spot


CHOSEN, FOUND = (0.14, 0.35, 0.77), (0.88, 0.07, 0.29)


def test_reading_the_flat(tab, serve, flat_file):
    page = tab(serve(flat_file).url)
    assert set(page.locator("#labels .room").all_inner_texts()) == {room.type for room in roomgraph.load(flat_file)}
    expect(page.get_by_label("Legend")).to_contain_text("sink area")
    expect(page.locator("#labels .object")).to_have_count(0)
    plain = pixels(page)
    assert (np.ptp(plain, axis=-1) > 0.15).mean() > 0.1
    page.get_by_label("Tree").check()
    expect(page.locator("#labels .building")).to_have_text("flat")
    page.get_by_label("Tree").uncheck()

    pick(page, "books")
    expect(page.locator("#details")).to_contain_text("in the bookshelf")
    expect(page.locator("#labels .chosen")).to_have_text("books")
    pick(page, "sofa")
    spot = point_at(page, "armchair")  # it is near now
    expect(page.get_by_role("tooltip")).to_have_text("armchair · sitting area · living room")
    page.mouse.click(*spot)
    expect(page.locator("#details h2")).to_contain_text("armchair")

    page.get_by_label("Find").fill("shampoo")
    expect(page.locator("#results .row").first).to_contain_text("bathroom [room_5]")
    assert share_of(page, FOUND) < 0.001
    page.get_by_role("button", name="Route").first.click()
    expect(page.get_by_role("status")).to_contain_text("hallway → bathroom")
    assert share_of(page, FOUND) > 0.003


def test_a_house_of_several_floors_with_points(tab, serve, tmp_path):
    scene = roomgraph.Scene.from_dict({"objects": house_objects(2, "house")})
    graph = roomgraph.build(scene)
    graph.save(tmp_path / "house.json")
    cloud = read_points(Source(WRITERS["ply"](scene, tmp_path), read_options()), graph)
    page = tab(serve(tmp_path / "house.json", cloud).url)
    shown = page.locator("#floors [aria-pressed=true]")
    other = next(room for room in graph if f"Floor {room.floor}" != shown.inner_text() and graph.objects_in(room))
    with_points = pixels(page)
    page.get_by_label("Points").uncheck()
    page.wait_for_timeout(300)
    assert (pixels(page) != with_points).any(-1).mean() > 0.02

    pick(page, f"{other.type} {other.id}")
    expect(shown).to_have_text(f"Floor {other.floor}")
    page.get_by_text("Least confident").click()
    page.locator("#doubt-list .title").first.click()
    doubt = roomgraph.Editor(graph).least_confident()[0]
    expect(page.locator("#details h2")).to_contain_text(f"[{doubt.id}]")
    expect(shown).to_have_text(f"Floor {(doubt if doubt in graph.rooms else graph.parent(doubt)).floor}")
    page.get_by_label("Find").fill("bed")
    expect(page.locator("#results .row").first).to_contain_text(f"floor {graph.room(graph.find('bed')[0].room).floor}")


def test_an_empty_room_lights_up_in_the_middle(tab, serve, tmp_path):
    objects = [o for o in two_rooms(wall("between", (3, 0), (3, 3)))["objects"] if o["id"] not in (8, 9)]
    roomgraph.build({"objects": objects}).save(tmp_path / "a.json")
    page = tab(serve(tmp_path / "a.json").url)
    assert share_of(page, CHOSEN) < 0.001
    pick(page, "room_2")
    expect(page.locator("#details")).to_contain_text("It is empty")
    assert share_of(page, CHOSEN) > 0.01
    name, canvas = page.locator("#labels .chosen").bounding_box(), page.locator("canvas").bounding_box()
    assert name["x"] + name["width"] / 2 == pytest.approx(canvas["x"] + canvas["width"] / 2, abs=20)


def test_every_correction(tab, serve, flat_file):
    page = tab(serve(flat_file).url)
    press(page, "Undo", "there is nothing to undo")
    pick(page, "bedroom room_4")
    type_in(page, "type", "guest room", "You made room_4 a guest room")
    press(page, "Apply", "Nothing was done: it is already a guest room")
    field(page, "merge").select_option("room room_2")
    press(page, "Merge", "You merged room_2 into room_4")
    press(page, "Undo", "Undone: merged room_2 into room_4")
    press(page, "Redo", "Done again")
    pick(page, "toilet 41")
    type_in(page, "relabel", "bidet", "relabelled")
    pick(page, "shower 40", modifiers=["Shift"])
    press(page, "Split off as a room", "You split 2 objects off room_5")
    pick(page, "sink 43")
    press(page, "Remove", "You removed the sink [43]")
    pick(page, "kitchen room_3")
    field(page, "name").fill("Ana's")
    press(page, "Save", "Saved to")
    expect(page.locator("#unsaved")).to_be_hidden()
    saved = roomgraph.load(flat_file)
    assert [(room.id, room.name) for room in saved if room.name or room.corrected] == [
        ("room_3", "Ana's"),
        ("room_4", None),
    ]
    assert {o.label for o in saved.objects_in(saved.room("room_6"))} == {"bidet", "shower"}
    assert (len(saved.rooms), [o.id for o in saved.skipped]) == (5, [43])


def test_an_action_takes_what_the_panel_shows(tab, serve, flat, flat_file):
    viewer = serve(flat_file)
    page, region = tab(viewer.url), flat.object(41).region
    pick(page, "sink 43")
    field(page, "move").select_option(f"region {region}")
    press(page, "Move", "You moved the sink")
    press(page, "Move", "Nothing was done")
    pick(page, region)
    expect(page.locator("#picked")).to_contain_text("sink")
    press(page, "Undo", "Undone")
    expect(page.locator("#picked")).to_have_text("Picked: toilet, toilet paper")
    pick(page, "toilet 41", modifiers=["Shift"])
    expect(page.locator("#details h2")).to_contain_text("toilet paper")
    field(page, "move").select_option("room room_2")
    press(page, "Move", "You moved the toilet paper")
    assert [o.label for o in viewer.workspace.editor.graph.objects if o.corrected] == ["toilet paper"]


def test_each_tab_has_its_own_selection(tab, serve, flat_file):
    viewer = serve(flat_file)
    first, second = tab(viewer.url), tab(viewer.url)
    pick(first, "kitchen room_3")
    pick(second, "bedroom room_4")
    field(second, "name").fill("half typ")
    type_in(first, "type", "galley", "You made room_3 a galley")
    second.get_by_label("Filter").fill("")
    expect(second.locator("#list")).to_contain_text("galley")
    expect(second.locator("#details h2")).to_contain_text("room_4")
    expect(field(second, "name")).to_have_value("half typ")


def test_the_page_follows_a_live_file_and_keeps_unsaved_work(tab, serve, tmp_path):
    mapper, path = roomgraph.Mapper(), tmp_path / "live.json"

    def see(objects):
        for _ in range(3):
            mapper.observe(objects)
        mapper.graph().save(path)

    see([o for o in flat_objects() if o["id"] >= 40])
    page = tab(serve(path).url)
    pick(page, "bathroom")
    type_in(page, "name", "Ours", "You named")
    see(flat_objects())
    page.get_by_role("button", name="Whole floor").click()
    page.get_by_label("Filter").fill("")
    expect(page.locator("#list")).to_contain_text("kitchen")
    expect(page.locator("#list")).to_contain_text("Ours")


def test_the_html_file_works_offline_and_shows_labels_as_text(tab, tmp_path):
    objects = [*bathroom(), thing(6, HOSTILE, [1.8, 2, 0.5], [0.9, 0.9, 1])]
    (tmp_path / "scene.json").write_text(json.dumps({"id": HOSTILE + "{{}}", "objects": objects}))
    for _ in range(2):  # the second time over its own file
        run("view", tmp_path / "scene.json", "--html", tmp_path / "scene.html")
    assert b"http" not in (tmp_path / "scene.html").read_bytes().replace(b"http-equiv", b"")
    page = tab((tmp_path / "scene.html").as_uri())
    expect(page.get_by_role("button", name="Save")).to_be_hidden()
    pick(page, "script")
    expect(page.locator("#details h2")).to_have_text(f"{HOSTILE} [6]")
    point_at(page, page.locator("#labels .chosen").inner_text())
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE)
    assert page.evaluate("window.ran") is None


def test_a_scans_points_are_in_the_graphs_frame(tmp_path):
    folder = WRITERS["scannet"](roomgraph.Scene.from_dict({"objects": bathroom()}), tmp_path)
    cloud = read_points(Source(folder, read_options()), roomgraph.build(roomgraph.read(folder)))
    assert cloud.xyz[:, 0].max() == pytest.approx(2.1, abs=1e-3)
