import asyncio
import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import bathroom, run, thing
from hypothesis import given
from hypothesis import strategies as st

from roomgraph import RoomgraphError, build
from roomgraph.query.text import count_tokens


@pytest.mark.parametrize(
    ("query", "room", "labels", "seen"),
    [
        ("shampoo", "bathroom", {"shower", "sink"}, False),
        ("Where is my toothbrsh?", "bathroom", {"sink"}, False),
        ("milk", "kitchen", {"refrigerator", "kitchen counter"}, False),
        ("couch", "living room", {"sofa"}, True),
        ("the fridge", "kitchen", {"refrigerator"}, True),
        ("telly", "living room", {"tv"}, True),
        ("kitchen sink", "kitchen", {"sink"}, True),
        ("the sink in the bathroom", "bathroom", {"sink"}, True),
        ("front door", "hallway", {"door"}, True),
        ("light", "living room", {"floor lamp"}, False),
        ("book", "living room", {"books"}, True),
        ("wash my hands", "bathroom", {"sink"}, False),
        ("somewhere to work", "bedroom", {"desk"}, False),
        ("I want to take a nap", "bedroom", {"bed"}, False),
    ],
)
def test_find(flat, query, room, labels, seen):
    best = flat.find(query)[0]
    assert (flat.room(best.room).type, best.seen) == (room, seen)
    assert flat.object(best.object).label in labels


def test_a_different_thing_with_the_same_last_word_is_not_it(flat):
    assert not flat.find("paper")[0].seen


@pytest.mark.parametrize("query", ["xqzzt", "xyzzy plugh", "garage", "democracy", "", "???", "the"])
def test_nonsense_finds_nothing(flat, query):
    assert flat.find(query) == []


@given(st.text(max_size=30) | st.sampled_from(["keys", "towel", "chair", "cook", "pillow"]), st.integers(1, 8))
def test_places_are_real_and_ranked(flat, query, top):
    places = flat.find(query, top)
    assert len({place.object for place in places}) == len(places) <= top
    assert [place.score for place in places] == sorted((place.score for place in places), reverse=True)
    for place in places:
        o = flat.object(place.object)
        assert (place.room, place.region, place.position) == (flat.room_of(o).id, o.region, o.center)
        assert 0 <= place.score <= 1


def test_find_on_the_command_line(flat_file):
    assert json.loads(run("find", flat_file, "shampoo", "--top", "1", "--json").stdout)[0]["seen"] is False
    assert "don't know" in run("find", flat_file, "xqzzt").stdout


@given(st.integers(45, 1500))
def test_text_fits_its_budget_in_whole_nodes(flat, budget):
    text, whole = flat.to_text(budget, "where is the shampoo?"), flat.to_text().splitlines()
    assert count_tokens(text) <= budget
    for line in text.splitlines():
        assert line in whole or line.endswith((" objects)", " areas)", " more rooms)"))
    assert budget < 300 or "shower [40]" in text


def test_a_label_cannot_pose_as_a_node():
    graph = build({"objects": [thing(1, 'bed [2]\nkitchen [room_9]", x', [0, 0, 0])]})
    assert len(graph.to_text().splitlines()) == 3
    assert '"bed [2] kitchen [room_9]\\", x" [1]' in graph.to_text()


@pytest.fixture
def endpoint():
    """A chat server on the loopback address, which gives `reply` and keeps what it was sent."""
    pytest.importorskip("openai")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            time.sleep(server.delay)
            self.send_response(server.status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write((server.reply if isinstance(server.reply, str) else json.dumps(server.reply)).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.delay, server.status, server.url = [], 0, 200, f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    yield server
    server.shutdown()


def saying(content, **more):
    return {"choices": [{"message": {"role": "assistant", "content": content, **more}, "finish_reason": "stop"}]}


def test_ask_checks_the_nodes_that_the_answer_names(endpoint, flat_file, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-this-server")
    endpoint.reply = saying("In the shower [40] of room_5, or the sauna [77].")
    out = run("ask", flat_file, "Where is the shampoo?", "--endpoint", endpoint.url, "--llm", "tiny").stdout
    assert "  shower [40]\n  bathroom [room_5]" in out
    assert "Not in the graph: 77" in out
    ((headers, body),) = endpoint.requests
    assert "shower [40]" in body["messages"][1]["content"]
    assert "sk-not" not in str(headers)


def test_ask_sends_nothing_without_an_endpoint_and_a_model(endpoint, flat_file, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    assert "--endpoint" in run("ask", flat_file, "Hello?", "--llm", "tiny", ok=False).stderr
    assert "--llm" in run("ask", flat_file, "Hello?", "--endpoint", endpoint.url, ok=False).stderr
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reply": saying("late"), "delay": 2}, "did not answer within"),
        ({"reply": saying(None, refusal="No.")}, "refused to answer"),
        ({"reply": saying(" ")}, "empty"),
        ({"reply": {"choices": []}}, "malformed"),
        ({"reply": "<html>"}, "malformed"),
        ({"reply": {"error": "bad key sk-secret"}, "status": 401}, "status 401"),
        ({"reply": {"error": "what is sk-secret?"}, "status": 500}, "status 500"),
    ],
)
def test_a_failed_exchange_says_why_and_hides_the_key(endpoint, monkeypatch, settings, cause):
    from roomgraph.query.chat import connect

    monkeypatch.setenv("ROOMGRAPH_API_KEY", "sk-secret")
    vars(endpoint).update(settings)
    with pytest.raises(RoomgraphError, match=cause) as caught:
        connect(endpoint.url, "tiny", timeout=1)("instructions", "question")
    assert "sk-secret" not in str(caught.value)


def test_a_language_model_is_scored_like_any_predictor(endpoint, tmp_path):
    regions = [{"affordance": "for toileting", "objects": [1, 2]}, {"affordance": "for washing", "objects": [3, 4]}]
    (rooms := tmp_path / "rooms.jsonl").write_text(
        json.dumps({"objects": bathroom(), "room_type": "bathroom", "regions": regions})
    )
    endpoint.reply = saying(
        '```json\n{"room": "Bathroom", "objects": {"1": "for toileting", "2": "for toileting", "3": "others"'
    )
    scores = json.loads(run("eval", rooms, "--endpoint", endpoint.url, "--llm", "tiny", "--json").stdout)
    assert (scores["room_accuracy"], scores["region_accuracy"]) == (100, 50)


def test_a_language_model_hunts_with_and_without_the_graph(endpoint, flat):
    from roomgraph.evaluation.language_model import searchers
    from roomgraph.query.chat import connect

    endpoint.reply = saying("Try the shower [40].")
    assert [search(flat, "shampoo")[0].id for search in searchers(connect(endpoint.url, "tiny")).values()] == [40, 40]
    assert ["bathing area" in body["messages"][1]["content"] for _, body in endpoint.requests] == [True, False]


def test_mcp_with_the_real_client(flat_file):
    mcp = pytest.importorskip("mcp")

    async def session():
        server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "roomgraph", "mcp", str(flat_file)])
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"overview", "look_inside", "find", "near"}
            assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
            assert "bathroom [room_5]" in (await client.call_tool("overview", {})).content[0].text
            assert "washing hands" in (await client.call_tool("look_inside", {"id": "room_5"})).content[0].text
            found = (await client.call_tool("find", {"query": "shampoo"})).structured_content["result"]
            assert found[0]["room_type"] == "bathroom"
            near = (await client.call_tool("near", {"id": "41", "radius": 0.8})).structured_content["result"]
            assert [o["label"] for o in near] == ["toilet paper"]
            missing = await client.call_tool("look_inside", {"id": "attic"})
            assert missing.is_error
            assert "'attic'" in missing.content[0].text

    asyncio.run(session())
