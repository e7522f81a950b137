import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import roomgraph

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
FLAT = ROOT / "examples" / "flat.json"


@pytest.fixture(scope="session")
def flat():
    return roomgraph.build(roomgraph.read(FLAT))


@pytest.fixture
def flat_file(flat, tmp_path):
    flat.save(tmp_path / "flat.graph.json")
    return tmp_path / "flat.graph.json"


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research data sets in ../shared/data")
    return folder


def run(*arguments, ok=True, **options):
    """The command line, in a process of its own."""
    command = [sys.executable, "-m", "roomgraph", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def thing(id, label, center, size=None, **more):
    return {"id": id, "label": label, "center": center, "size": size, **more}


def bathroom(**more):
    return [
        thing(1, "toilet", [0.4, 0.4, 0.4], [0.4, 0.7, 0.8], **more),
        thing(2, "toilet paper", [0.1, 0.5, 0.7], [0.1, 0.1, 0.1], **more),
        thing(3, "sink", [1.8, 0.25, 0.8], [0.6, 0.45, 0.2], **more),
        thing(4, "mirror", [1.8, 0.05, 1.5], [0.6, 0.05, 0.7], **more),
        thing(5, "shower", [0.5, 2.2, 1.0], [0.9, 0.9, 2.0], **more),
    ]


def partition(graph):
    """What a graph says, apart from where things are."""
    return {
        (
            graph.parent(region).type,
            frozenset(o.id for o in graph.objects_in(graph.parent(region))),
            region.affordance,
            frozenset(o.id for o in graph.children(region)),
        )
        for region in graph.regions
    }
