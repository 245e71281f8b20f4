"""A stack of tree models for the unburnt patella, after Bidmos et al., doi:10.1007/s00414-022-02899-7."""

from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.methods.method import Method
from fieldsex.methods.onnx_runtime import Graph, check_runtime, load_shipped_graph
from fieldsex.methods.readings import Readings
from fieldsex.results import MethodResult, choose_sex_word

NAME, FILE = "patella_stack", "patella_stack.onnx"
KEYS = ("patella_height", "patella_width", "patella_thickness")


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Score the people who have all three measurements, each taken as the mean of the sides."""
    values = readings.table(KEYS)
    people = np.flatnonzero(~np.isnan(values).any(axis=1))
    if len(people) and check_runtime():
        p_male = _load_stack()(values[people].astype(np.float32))[:, 1].round(6)
        for person, p in zip(people.tolist(), p_male.tolist(), strict=True):
            yield person, MethodResult(choose_sex_word(p, thresholds[person]), p)


def _load_stack() -> Graph:
    return load_shipped_graph(NAME, FILE)


METHOD = Method(
    NAME, "Patella stack", "sex", ("unburnt",), score, libraries=("onnxruntime",), warm_up=_load_stack, position=50
)
