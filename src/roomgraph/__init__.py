"""Turn labelled 3D objects into a scene graph: building → room → functional region → object."""

from roomgraph.corrections import Editor
from roomgraph.errors import RoomgraphError
from roomgraph.graph import Object, Region, Room, SceneGraph, load
from roomgraph.model.rooms import load_model
from roomgraph.readers import read
from roomgraph.readers.many import read_all
from roomgraph.scene import Scene, SceneObject
from roomgraph.understand.build import build

__all__ = [
    "Editor",
    "Object",
    "Region",
    "Room",
    "RoomgraphError",
    "Scene",
    "SceneGraph",
    "SceneObject",
    "build",
    "load",
    "load_model",
    "read",
    "read_all",
]
