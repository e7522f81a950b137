import pytest
from support import run, saying

from roomgraph import RoomgraphError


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
