"""Running an ONNX network."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomgraph.core.errors import RoomgraphError

Network = Callable[..., list[np.ndarray]]


def open_network(path: Path, outputs: int) -> Network:
    """The network as a function from its inputs, in order, to so many outputs. Any thread may call it."""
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
    input_names = [port.name for port in session.get_inputs()]
    output_names = [port.name for port in session.get_outputs()]
    if len(output_names) != outputs:
        raise _damaged(path, "it is another network")

    def run(*arrays: np.ndarray) -> list[np.ndarray]:
        try:
            return session.run(output_names, dict(zip(input_names, arrays, strict=True)))
        except Exception as error:
            raise _damaged(path, error) from None

    return run


def _damaged(path: Path, cause: object) -> RoomgraphError:
    return RoomgraphError(f"{path.name} is damaged: {' '.join(str(cause).split())[:200]}")
