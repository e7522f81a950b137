"""The viewer's page as one file of HTML, which needs nothing else."""

import base64
import hashlib
from importlib import resources

import msgspec
import numpy as np

from roomgraph.api.graph import SceneGraph
from roomgraph.core.outputs import Kind
from roomgraph.view.picture import picture_of
from roomgraph.view.points import Cloud

PAGE = Kind("a page", rb'(?i)\s*<!doctype html>.*?(viser|name="generator" content="roomgraph")')
"""Release 0.1.0 made its pages with viser."""
SCRIPTS = ("house", "camera", "painter", "shapes", "stage", "lists", "details", "app")


def page(graph: SceneGraph | None, cloud: Cloud | None) -> bytes:
    """With a graph in it, it opens offline, to look at. With none, it asks its server."""
    folder = resources.files("roomgraph.view") / "page"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = msgspec.json.encode({"picture": graph and picture_of(graph), "cloud": cloud and _packed(cloud)})
    head, middle, tail = (folder / "index.html").read_text("utf-8").split("{{}}")
    head = head.replace("{{digest}}", digest).replace("{{style}}", (folder / "style.css").read_text("utf-8"))
    return head.encode() + data.replace(b"<", rb"\u003c") + (middle + script + tail).encode()


def _packed(cloud: Cloud) -> dict[str, object]:
    """From its own middle, since browsers draw in float32."""
    middle = np.median(cloud.xyz, axis=0) if len(cloud.xyz) else np.zeros(3)
    return {"origin": middle.tolist(), "xyz": (cloud.xyz - middle).astype("<f4").tobytes(), "rgb": cloud.rgb.tobytes()}
