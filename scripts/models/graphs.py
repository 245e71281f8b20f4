"""Turn fitted models into ONNX graphs, and check that each gives the probabilities of its scikit-learn source.

The ensemble's graph is written out by hand in float64. Converters double a two-class discriminant's log-odds, break
neighbours' ties in another way, and would ship the training rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from sklearn.base import BaseEstimator

from fieldsex.methods import onnx_runtime as runtime
from fieldsex.methods.readings import Bools, Floats
from scripts.models.voters import NEAREST_BONES, NEAREST_CLUSTERS, Ensemble

TOLERANCE = 1e-5
_OPSETS, _IR_VERSION = {"": 18, "ai.onnx.ml": 3}, 8


def serialise_verified(model: ModelProto, source: Callable[[Any], Floats], values: NDArray[np.floating]) -> bytes:
    """Return the graph's bytes, or raise if it disagrees with `source`.

    It is tried on the values, and on the same rounded to 0.1, where ties are likeliest.
    """
    content, tried = model.SerializeToString(), np.vstack([values, values.round(1)])
    gap = np.abs(runtime.load_graph(content)(tried) - source(tried)).max()
    if not gap <= TOLERANCE:
        raise ValueError(f"The graph {model.graph.name} is up to {gap:.2g} from its source in probability.")
    return content


def build_classifier_graph(name: str, classifier: BaseEstimator, width: int) -> ModelProto:
    """Convert a model made of trees, which takes float32 and needs no scaler."""
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import FloatTensorType

    inputs = [("values", FloatTensorType([None, width]))]
    return convert_sklearn(classifier, name, inputs, target_opset=_OPSETS, options={id(classifier): {"zipmap": False}})


def build_ensemble_graph(name: str, ensemble: Ensemble, mean: Floats, sd: Floats) -> ModelProto:
    """Build the graph from (bones, 31) measurements to (bones, 65) probabilities."""
    graph, voters = _GraphBuilder(), ensemble.voters
    z = graph.op("Div", graph.op("Sub", "values", mean), sd)
    slopes, intercepts = np.array([(lda.coef_[0, 0], lda.intercept_[0]) for lda in voters.discriminants]).T
    votes = graph.op(
        "Concat",
        graph.op("Sigmoid", graph.op("Add", graph.op("Mul", z, slopes), intercepts)),
        _add_neighbour_votes(graph, z, voters.z, voters.male),
        graph.layer(z, voters.joint_discriminant.coef_.T, voters.joint_discriminant.intercept_),
        _add_cluster_vote(graph, z, voters.centres, voters.members),
        axis=1,
    )
    signal = votes
    for weights, biases in zip(ensemble.network.coefs_, ensemble.network.intercepts_, strict=True):
        signal = graph.layer(signal, weights, biases)
    graph.nodes.append(helper.make_node("Concat", [votes, signal], ["probabilities"], axis=1))
    ends = [
        [helper.make_tensor_value_info(end, TensorProto.DOUBLE, [None, width])]
        for end, width in (("values", len(mean)), ("probabilities", 2 * len(mean) + 3))
    ]
    whole = helper.make_graph(graph.nodes, name, ends[0], ends[1], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", _OPSETS[""])], ir_version=_IR_VERSION)


class _GraphBuilder:
    """Collects the nodes and constants of a graph."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: ArrayLike, spare: int = 0, **attributes: Any) -> str:
        """Add a node and name its last output. An input that is not a name becomes a constant."""
        outputs = [f"{kind}_{len(self.nodes)}_{n}" for n in range(spare + 1)]
        self.nodes.append(helper.make_node(kind, [self._named(one) for one in inputs], outputs, **attributes))
        return outputs[-1]

    def layer(self, values: str, weights: Floats, biases: Floats) -> str:
        return self.op("Sigmoid", self.op("Add", self.op("MatMul", values, weights), biases))

    def _named(self, value: ArrayLike) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _add_neighbour_votes(graph: _GraphBuilder, z: str, bones: Floats, male: Bools) -> str:
    """Neighbours on one measurement are a run of the sorted bones, so the vote is a step function of the value."""
    order, k = bones.T.argsort(axis=1), NEAREST_BONES
    values, men = np.take_along_axis(bones.T, order, axis=1), male[order].astype(float)
    places, rises = (values[:, :-k] + values[:, k:]) / 2, men[:, k:] - men[:, :-k]
    steps = np.argsort(rises == 0, axis=1, kind="stable")[:, : np.count_nonzero(rises, axis=1).max()]
    places, rises = (np.take_along_axis(table, steps, axis=1) for table in (np.where(rises, places, np.inf), rises))
    columns = graph.op("Unsqueeze", graph.op("Transpose", z), [2])  # (31, bones, 1)
    passed = graph.op("Cast", graph.op("Greater", columns, places[:, None]), to=TensorProto.DOUBLE)
    risen = graph.op("Transpose", graph.op("Squeeze", graph.op("MatMul", passed, rises[..., None]), [2]))
    return graph.op("Div", graph.op("Add", risen, men[:, :k].sum(axis=1)), float(k))


def _add_cluster_vote(graph: _GraphBuilder, z: str, centres: Floats, members: Floats) -> str:
    nearness = graph.op("Sub", graph.op("MatMul", z, centres.T), (centres**2).sum(axis=1) / 2)
    nearest = graph.op("TopK", nearness, [NEAREST_CLUSTERS], spare=1)
    men, bones = (graph.op("ReduceSum", graph.op("Gather", counts, nearest), [1]) for counts in members.T)
    return graph.op("Div", men, bones)
