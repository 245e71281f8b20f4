"""Run ONNX graphs. Only this module imports onnxruntime: when a graph is first needed, and with telemetry off."""

import os
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.cards import read_model_file
from fieldsex.methods.readings import Floats

Graph = Callable[[NDArray[np.floating]], Floats]
_ROWS = 128  # at a time, which bounds the memory


def load_graph(content: bytes) -> Graph:
    """Load a graph whose input is `values` (rows, measurements) and whose output is `probabilities` (rows, any)."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])

    def run(values: NDArray[np.floating]) -> Floats:
        if not np.isfinite(values).all():
            raise ValueError("Trees and neighbours would answer a missing value with an ordinary probability.")
        parts = (values[first : first + _ROWS] for first in range(0, len(values), _ROWS))
        return np.concatenate([session.run(["probabilities"], {"values": part})[0] for part in parts], dtype=float)

    return run


@cache
def load_shipped_graph(card: str, file: str) -> Graph:
    """Load one of the graphs in `models_onnx/`, once."""
    return load_graph(read_model_file(card, file))
