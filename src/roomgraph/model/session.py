"""Running an ONNX network."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomgraph.errors import RoomgraphError

Network = Callable[..., list[np.ndarray]]


def open_network(path: Path) -> Network:
    """The network as a function from its inputs, in order, to its outputs. Any thread may call it."""
    import onnxruntime  # a tenth of a second, which commands that run no network are spared

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a room is too small to share out; batches use processes
    options.enable_mem_pattern = False  # each room has another shape
    options.log_severity_level = 4
    content = path.read_bytes()  # from bytes, a network can't pull in other files
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class
        raise _damaged(path, error) from None
    inputs = [port.name for port in session.get_inputs()]
    outputs = [port.name for port in session.get_outputs()]

    def run(*arrays: np.ndarray) -> list[np.ndarray]:
        try:
            return session.run(outputs, dict(zip(inputs, arrays, strict=True)))
        except Exception as error:
            raise _damaged(path, error) from None

    return run


def _damaged(path: Path, error: Exception) -> RoomgraphError:
    return RoomgraphError(f"{path.name} is damaged: {' '.join(str(error).split())[:200]}")
