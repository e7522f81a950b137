"""What turns a room's objects into probabilities: label vectors, features and the ONNX networks."""

from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled")
