"""Running an ONNX network."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.forking import no_fork

Network = Callable[..., list[np.ndarray]]


def open_network(path: Path, outputs: int) -> Network:
    """The network as a function from its inputs, in order, to so many outputs. Any thread may call it."""
    content = path.read_bytes()  # from bytes, a network can't pull in other files
    session = _session(path, content)
    by_process = {os.getpid(): session}  # a session has a lock, which a forked child could inherit held
    input_names = [port.name for port in session.get_inputs()]
    output_names = [port.name for port in session.get_outputs()]
    if len(output_names) != outputs:
        raise _damaged(path, "it is another network")

    def run(*arrays: np.ndarray) -> list[np.ndarray]:
        process = os.getpid()
        if process not in by_process:
            by_process[process] = _session(path, content)
        try:
            return by_process[process].run(output_names, dict(zip(input_names, arrays, strict=True)))
        except Exception as error:
            raise _damaged(path, error) from None

    return run


def _session(path: Path, content: bytes) -> Any:
    with no_fork:
        import onnxruntime  # a tenth of a second, which commands that run no network are spared

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a room is too small to share out; batches use processes
        options.enable_mem_pattern = False  # each room has another shape
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise _damaged(path, error) from None


def _damaged(path: Path, cause: object) -> RoomgraphError:
    return RoomgraphError(f"{path.name} is damaged: {' '.join(str(cause).split())[:200]}")
