"""Turn labelled 3D objects into a scene graph: building → room → functional region → object."""

from roomgraph import export, view
from roomgraph.api.editor import Editor
from roomgraph.api.graph import SceneGraph, build, load
from roomgraph.api.mapper import Mapper, diff
from roomgraph.api.scene import Scene, read, read_all
from roomgraph.core.edits import Edit, EditKind
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.nodes import (
    Alternative,
    ModelRecord,
    Node,
    Object,
    Passage,
    PassageKind,
    Region,
    Room,
    Structure,
)
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.outputs import WouldOverwrite
from roomgraph.core.scene import Box, Id, Point, SceneObject, SceneRoom, Skipped, Transform, Vec3
from roomgraph.core.version import __version__
from roomgraph.export import ExportFormat
from roomgraph.live.changes import Changes, Move, Whereabouts
from roomgraph.models.model import Model, SetName, load_model
from roomgraph.navigation.answers import Approach, Route
from roomgraph.query.places import Place
from roomgraph.readers.options import Axis, InputFormat, Unit
from roomgraph.readers.ros import from_ros

__all__ = [
    "Alternative",
    "Approach",
    "Axis",
    "Box",
    "Changes",
    "Edit",
    "EditKind",
    "Editor",
    "ExportFormat",
    "Id",
    "InputFormat",
    "Mapper",
    "Model",
    "ModelRecord",
    "Move",
    "Node",
    "Object",
    "Occupancy",
    "Passage",
    "PassageKind",
    "Place",
    "Point",
    "Region",
    "Room",
    "RoomgraphError",
    "Route",
    "Scene",
    "SceneGraph",
    "SceneObject",
    "SceneRoom",
    "SetName",
    "Skipped",
    "Structure",
    "Transform",
    "Unit",
    "Vec3",
    "Whereabouts",
    "WouldOverwrite",
    "__version__",
    "build",
    "diff",
    "export",
    "from_ros",
    "load",
    "load_model",
    "read",
    "read_all",
    "view",
]
