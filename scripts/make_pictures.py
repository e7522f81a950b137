"""Make the docs' pictures from the example flat. It needs the test extra and Chromium."""

import shutil
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

import roomgraph
from roomgraph.view.plan import figure
from roomgraph.view.viewer import Viewer
from roomgraph.view.workspace import Workspace

ROOT = Path(__file__).parents[1]

graph = roomgraph.build(roomgraph.read(ROOT / "examples" / "flat.json"))
figure(graph, find="shampoo").savefig(ROOT / "docs" / "plan.png", dpi=100)
figure(graph, route=graph.route((2, 6, 0), 41)).savefig(ROOT / "docs" / "route.png", dpi=100)

viewer = Viewer(Workspace(graph, Path("flat.graph.json")), port=0)
threading.Thread(target=viewer.server.serve_forever, daemon=True).start()
with sync_playwright() as driver:
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--use-angle=swiftshader"])
    page = browser.new_page(viewport={"width": 1400, "height": 860})
    page.goto(viewer.url)
    page.get_by_label("Find").fill("the bathroom sink")
    page.get_by_label("Routes start in").select_option("room_1")
    page.get_by_role("button", name="Route").first.click()
    page.get_by_text("living room →").wait_for()
    page.get_by_role("button", name="Whole floor").click()
    page.wait_for_timeout(1000)
    page.screenshot(path=ROOT / "docs" / "viewer.png")
