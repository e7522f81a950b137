"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Graph = Annotated[Path, Argument(help="A graph that `build` wrote, or a scan to build one from.", metavar="GRAPH")]
Rooms = Annotated[list[Path], Argument(help="Rooms JSONL.", metavar="ROOMS...")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Model = Annotated[
    str | None, Option(help="A folder that `train` wrote, or a bundled set: open or research.", metavar="NAME|DIR")
]
Force = Annotated[bool, Option("--force", help="Overwrite a file of another kind, or a graph that holds corrections.")]
Map = Annotated[
    Path | None, Option("--map", help="A nav2 occupancy map, for rooms and free space.", metavar="MAP.yaml")
]
Radius = Annotated[float, Option(help="The robot's radius, in metres.", metavar="R")]
SingleRoom = Annotated[bool, Option("--single-room", help="Take all the objects as one room's.")]
MinScore = Annotated[float, Option(help="Skip detections with a lower score.")]
Format = Annotated[
    str | None, Option("--format", help="The input's format; recognised from its content by default.", metavar="NAME")
]
Labels = Annotated[
    Path | None, Option(help="What class numbers or other labels stand for: CSV, JSON or Hydra's YAML.", metavar="FILE")
]
Up = Annotated[
    str | None, Option(help="The input's up axis: x, y, z, -x, -y or -z; or a direction X,Y,Z.", metavar="AXIS")
]
Units = Annotated[
    str | None, Option(help="The input's unit: m, cm, mm, in, ft, or its length in metres.", metavar="UNIT")
]
InstanceField = Annotated[
    str | None, Option(help="The field of a point cloud that tells objects apart.", metavar="NAME")
]
ClassField = Annotated[str | None, Option(help="The field of a point cloud that says what they are.", metavar="NAME")]
Fields = Annotated[
    str | None,
    Option("--fields", help="Which of a list's fields is which: label=kind,center=where.", metavar="FIELD=NAME,..."),
]
ModelPath = Annotated[
    list[Path] | None,
    Option(help="A folder from which a file may bring in others, such as Gazebo's models.", metavar="DIR"),
]
Frame = Annotated[
    str | None, Option("--frame", help="A bag's fixed frame; by default map, world or odom.", metavar="NAME")
]
Topic = Annotated[str | None, Option(help="A bag's topic of detections; by default all.", metavar="NAME")]
Regions = Annotated[
    Path | None, Option(help="JSONL of room types and regions, joined to the rooms by id.", metavar="FILE")
]
LabelField = Annotated[str, Option(help="The field of each object that holds its label.", metavar="NAME")]
SplitField = Annotated[str, Option(help="The field of each room that holds its split.", metavar="NAME")]
Timeout = Annotated[float, Option(help="Seconds to wait for the language model, in all.", min=0.001)]
MaxTokens = Annotated[int | None, Option(help="The longest reply to ask the language model for.", min=1)]
