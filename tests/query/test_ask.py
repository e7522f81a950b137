import pytest
from support import run, saying

from roomgraph import RoomgraphError
from roomgraph.query.chat import Endpoint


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


def cut(reply):
    reply["choices"][0]["finish_reason"] = "length"
    return reply


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reply": saying("late"), "delay": 2}, "did not answer within"),
        ({"reply": saying("slow"), "trickle": 15}, "did not answer within"),
        ({"reply": {}, "status": 429}, "status 429"),
        ({"reply": {}, "status": 429, "retry_after": "30"}, "status 429"),
        ({"reply": cut(saying("<think>Let me see"))}, "token limit"),
        ({"reply": saying(None, refusal="No.")}, "refused to answer"),
        ({"reply": saying(" ")}, "empty"),
        ({"reply": {"choices": []}}, "malformed"),
        ({"reply": "<html>"}, "malformed"),
        ({"reply": {"error": "bad key sk-secret"}, "status": 401}, "status 401"),
        ({"reply": {"error": "what is sk-secret?"}, "status": 500}, "status 500"),
    ],
)
def test_a_failed_exchange_says_why_and_hides_the_key(endpoint, monkeypatch, settings, cause):
    monkeypatch.setenv("ROOMGRAPH_API_KEY", "sk-secret")
    vars(endpoint).update(settings)
    with pytest.raises(RoomgraphError, match=cause) as caught:
        Endpoint(endpoint.url, "tiny", timeout=1)("instructions", "question")
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize("thought", ["<think>The sofa [1]?</think>\n", "The sofa [1]?\n</think>"])
def test_thinking_is_left_out_and_a_cut_is_said(endpoint, flat_file, thought):
    endpoint.reply = cut(saying(f"{thought}In the shower [40] or"))
    out = run("ask", flat_file, "Shampoo?", "--endpoint", endpoint.url, "--llm", "tiny").stdout
    assert out.startswith("In the shower")
    assert "sofa" not in out
    assert "cut at the token limit" in out


def test_a_429_is_retried_and_a_refused_token_option_replaced(endpoint):
    endpoint.reply = saying("Here.")
    endpoint.queue = [(429, {}), (400, {"error": {"message": "Use 'max_completion_tokens' instead."}})]
    assert Endpoint(endpoint.url, "tiny", max_tokens=9)("a", "b") == ("Here.", False)
    assert [body.get("max_tokens") for _, body in endpoint.requests] == [9, 9, None]
    assert endpoint.requests[-1][1]["max_completion_tokens"] == 9


def test_openais_settings_are_for_openai_alone(endpoint, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"):
        monkeypatch.setenv(f"OPENAI_{name}", "X-Private: secret")
    endpoint.reply = saying("Here.")
    Endpoint(endpoint.url, "tiny")("a", "b")
    assert "secret" not in str(endpoint.requests)
    unsent = Endpoint("https://api.openai.com/v1", "tiny")
    assert (unsent.token_option, len(unsent.headers)) == ("max_completion_tokens", 3)
