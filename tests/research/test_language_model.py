import json

from support import bathroom, run, saying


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
    from roomgraph.query.chat import Endpoint
    from roomgraph.research.evaluation.language_model import searchers

    endpoint.reply = saying("Try the shower [40].")
    assert [search(flat, "shampoo")[0].id for search in searchers(Endpoint(endpoint.url, "tiny")).values()] == [40, 40]
    assert ["bathing area" in body["messages"][1]["content"] for _, body in endpoint.requests] == [True, False]
