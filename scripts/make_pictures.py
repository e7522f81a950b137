"""Make the docs' pictures from the example flat. It needs the test extra and Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import roomgraph
from roomgraph.view.plan import figure
from roomgraph.view.viewer import Viewer

ROOT = Path(__file__).parents[1]

graph = roomgraph.build(roomgraph.read(ROOT / "examples" / "flat.json"))
figure(graph, find="shampoo").savefig(ROOT / "docs" / "plan.png", dpi=100)
figure(graph, route=graph.route((2, 6, 0), 41)).savefig(ROOT / "docs" / "route.png", dpi=100)

viewer = Viewer(graph, Path("flat.graph.json"), port=0)
with sync_playwright() as driver:
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--use-angle=swiftshader"])
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    page.goto(viewer.url)
    page.get_by_text("Find", exact=True).locator("xpath=following::input[1]").fill("shampoo")
    viewer.select(graph.regions[0])
    page.wait_for_timeout(9000)
    for notice in page.locator(".mantine-Notification-closeButton").all()[::-1]:
        notice.click()
    page.wait_for_timeout(2000)
    page.screenshot(path=ROOT / "docs" / "viewer.png")
viewer.server.stop()
