"""Run ONNX graphs. Only this module imports onnxruntime: when a graph is first needed, and with telemetry off."""

import os
import warnings
from collections.abc import Callable
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from fieldsex.errors import FieldsexError
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.readings import Floats
from fieldsex.user_warnings import FieldsexWarning

Graph = Callable[[NDArray[np.floating]], Floats]
_ROWS = 128  # at a time, which bounds the memory


@cache
def _import_runtime() -> ModuleType | FieldsexError:
    """Import onnxruntime, or return why that failed. It has no build for some systems, and fails to load on others."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        is_missing = isinstance(error, ModuleNotFoundError) and error.name == "onnxruntime"
        cause = "is not installed" if is_missing else f"cannot be loaded ({str(error).strip().rstrip('.')})"
        problem = f"The patella stack and the long-bone ensemble are unavailable, because onnxruntime {cause}."
        return FieldsexError(problem, "All other estimates are as usual. See “Installing” in the manual.")
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def check_runtime() -> bool:
    """Say whether graphs can be run. If not, issue a Python warning that says why."""
    runtime = _import_runtime()
    if isinstance(runtime, FieldsexError):
        warnings.warn(str(runtime), FieldsexWarning, stacklevel=1)
    return not isinstance(runtime, FieldsexError)


def load_graph(content: bytes) -> Graph:
    """Load a graph whose input is `values` (rows, measurements) and whose output is `probabilities` (rows, any)."""
    onnxruntime = _import_runtime()
    if isinstance(onnxruntime, FieldsexError):
        raise FieldsexError(onnxruntime.problem, onnxruntime.remedy)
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
