import numpy as np
import onnx
import pytest
from scipy.special import expit

from fieldsex.methods import onnx_runtime as runtime
from fieldsex.methods.cards import read_card, read_model_file
from fieldsex.methods.sex import patella_dfa, patella_stack
from scripts.models import build_stack as stack
from tests.methods.test_cremation import answers

# Tables 3 and 4 of the paper, by its own abbreviations.
PAPER = {
    "height": lambda maxh, **_: 0.336 * maxh - 13.320,
    "width": lambda maxb, **_: 0.307 * maxb - 12.675,
    "thickness": lambda maxt, **_: 0.593 * maxt - 11.420,
    "medial_facet": lambda mafb, **_: 0.471 * mafb - 8.749,
    "facet_height": lambda haf, **_: 0.368 * haf - 10.602,
    "lateral_facet": lambda lafb, **_: 0.377 * lafb - 9.374,
    "stepwise": lambda maxh, maxb, maxt, haf, **_: 0.163 * maxh + 0.09 * maxb + 0.144 * maxt + 0.099 * haf - 15.860,
    "D1": lambda maxh, maxb, **_: 0.213 * maxh + 0.146 * maxb - 14.476,
    "D2": lambda maxh, maxb, maxt, **_: 0.188 * maxh + 0.110 * maxb + 0.149 * maxt - 14.849,
    "D3": lambda maxh, maxb, maxt, haf, mafb, lafb: (
        -0.021 * lafb + 0.087 * maxb + 0.158 * maxh + 0.136 * maxt + 0.097 * haf + 0.066 * mafb - 15.969
    ),
    "D4": lambda maxh, maxt, **_: 0.248 * maxh + 0.233 * maxt - 14.322,
    "D5": lambda maxh, lafb, **_: 0.294 * maxh + 0.076 * lafb - 13.568,
}
PATELLA = {"maxh": 41.2, "maxb": 43.0, "maxt": 19.4, "haf": 30.1, "mafb": 18.8, "lafb": 25.3}
KEY = dict(zip(PATELLA, patella_dfa.KEYS, strict=True))


def test_the_functions_give_the_papers_scores():
    (scores,) = patella_dfa.compute_function_scores(np.array([list(PATELLA.values())]))
    expected = {name: function(**PATELLA) for name, function in PAPER.items()}
    assert dict(zip(patella_dfa.FUNCTIONS, scores, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("taken", "function"),
    [
        ("maxh maxb maxt haf mafb lafb", "stepwise"),
        ("maxh maxb maxt", "D1"),
        ("maxh maxt lafb", "D4"),
        ("maxh lafb", "D5"),
        ("maxb maxt haf", "width"),
        ("lafb", "lateral_facet"),
    ],
)
def test_the_most_accurate_function_that_fits_is_used(taken, function):
    answer = answers("unburnt", **{KEY[name]: PATELLA[name] for name in taken.split()})["patella_dfa"]
    assert answer.details == {"function": function, "score": pytest.approx(PAPER[function](**PATELLA))}


def test_the_log_odds_are_the_score_times_the_distance_between_the_sexes():
    distance = PAPER["height"](42.07) - PAPER["height"](37.25)
    found = answers("unburnt", patella_height=43)["patella_dfa"]
    assert found.p_male == pytest.approx(expit(PAPER["height"](43) * distance))


def test_the_stack_needs_all_three_measurements():
    large, small = (dict(zip(patella_stack.KEYS, own, strict=True)) for own in ((46, 47, 22), (37, 37, 17.5)))
    assert [answers("unburnt", **own)["patella_stack"].sex[0] for own in (large, small)] == ["M", "F"]
    assert "patella_stack" not in answers("unburnt", patella_height=46, patella_width=47)


def test_trees_are_never_asked_about_a_missing_value():
    with pytest.raises(ValueError, match="missing"):
        runtime.load_shipped_graph(patella_stack.NAME, patella_stack.FILE)(
            np.array([[40, np.nan, 20]], dtype=np.float32)
        )


def test_the_stack_equals_its_source_and_no_leaf_is_one_person():
    rng, male = np.random.default_rng(0), np.arange(90) % 3 > 0
    values = rng.normal([39, 39, 18.5] + np.outer(male, [5, 6, 2.3]), [3, 3, 1.6]).round(1)
    fitted = stack.fit_stack(values, male)
    others = rng.normal([41, 42, 19.5], 4, (500, 3)).round(1).astype(np.float32)
    assert runtime.load_graph(stack.export(fitted, values))(others) == pytest.approx(
        fitted.predict_proba(others), abs=1e-5
    )
    assert min(tree.tree_.n_node_samples.min() for forest in fitted.estimators_ for tree in forest) >= 3


def test_the_shipped_stack_is_trees_and_no_table():
    graph = onnx.load_from_string(read_model_file(patella_stack.NAME, patella_stack.FILE)).graph
    assert sum(node.op_type.startswith("TreeEnsemble") for node in graph.node) == 3
    assert all(np.prod(constant.dims) < 3 for constant in graph.initializer)
    assert read_card(patella_stack.NAME).accuracy["Ten folds, tuned within each"]["accuracy"] > 0.796
