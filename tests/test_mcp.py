import asyncio
import sys

import pytest
from support import thing

import roomgraph


def test_mcp_with_the_real_client(flat_file):
    mcp = pytest.importorskip("mcp")

    async def session():
        server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "roomgraph", "mcp", str(flat_file)])
        async with mcp.Client(mcp.stdio_client(server)) as client:
            tools = (await client.list_tools()).tools
            names = ["overview", "look_inside", "find", "near", "room_at", "approach", "route"]
            assert [tool.name for tool in tools] == names
            assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
            assert "bathroom [room_5]" in (await client.call_tool("overview", {})).content[0].text
            assert "washing hands" in (await client.call_tool("look_inside", {"id": "room_5"})).content[0].text
            found = (await client.call_tool("find", {"query": "shampoo"})).structured_content["result"]
            assert found[0]["room_type"] == "bathroom"
            near = (await client.call_tool("near", {"id": "41", "radius": 0.8})).structured_content["result"]
            assert [o["label"] for o in near] == ["toilet paper"]
            assert "[room_5]" in (await client.call_tool("room_at", {"position": [8, 1.3, 0]})).content[0].text
            spot = (await client.call_tool("approach", {"id": "41"})).structured_content
            way = (await client.call_tool("route", {"start": [5, 2, 0], "id": "41"})).structured_content
            assert (way["rooms"][-1], way["waypoints"][-1], way["checked"]) == ("room_5", spot["position"], True)
            assert (await client.call_tool("route", {"start": [5, 2, 0], "id": "41", "radius": 0.6})).is_error
            missing = await client.call_tool("look_inside", {"id": "attic"})
            assert missing.is_error
            assert "'attic'" in missing.content[0].text

            flat_file.write_text("{half writ")
            assert "bathroom [room_5]" in (await client.call_tool("overview", {})).content[0].text
            roomgraph.build({"objects": [thing(2**60 + 1, "bed", [0, 0, 0], room=2**60)]}).save(flat_file, force=True)
            (found,) = (await client.call_tool("find", {"query": "bed"})).structured_content["result"]
            assert (found["object"], found["room"]) == (str(2**60 + 1), str(2**60))
            (near,) = (await client.call_tool("near", {"id": found["region"]})).structured_content["result"]
            assert near["id"] == found["object"]

    asyncio.run(session())
