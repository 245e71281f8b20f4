"""`train` and `evaluate` on a simulated table of scores."""

import numpy as np
import pytest

from fieldsex.methods.trait_sex import load_trait_model


@pytest.fixture
def table(tmp_path):
    """An observer who scores every skull one grade more female than the shipped model's does."""
    model, male = load_trait_model("skull_scores"), np.arange(120) % 2
    scores = np.maximum(model.graded.simulate(male, np.random.default_rng(0))[:, 0], 1)
    lines = [f"{n},unburnt,adult,{'FM'[male[n]]},{','.join(map(str, row))}" for n, row in enumerate(scores)]
    (path := tmp_path / "skulls.csv").write_text(
        "\n".join([f"burial,condition,age,sex,{','.join(model.keys)}", *lines])
    )
    return path


def test_a_trained_model_of_scores_replaces_the_shipped_one(run, table, tmp_path):
    assert "60 men and 60 women" in run("train", table, "-o", tmp_path / "own").out
    own, shipped = (run("sex", table, "--json", *more).json for more in (["--reference", tmp_path / "own"], []))
    men_right = [np.mean([person["p_male"] > 0.5 for person in people[1::2]]) for people in (own, shipped)]
    assert men_right[0] > men_right[1] + 0.1
    assert own[0]["evidence"] == [{"name": "skull", "p_male": pytest.approx(own[0]["p_male"])}]


def test_scores_are_evaluated_as_measurements_are(run, table):
    result = run("evaluate", table, "--json").json
    assert [method["method"] for method in result["methods"]] == ["fieldsex", "refitted", "walker"]
    assert {trait["key"] for trait in result["traits"]} == set(load_trait_model("skull_scores").keys)
    assert "Mandible mental eminence" in run("evaluate", table).out


def test_exchanged_sexes_are_refused(run, table, tmp_path):
    table.write_text(table.read_text().replace(",M,", ",X,").replace(",F,", ",M,").replace(",X,", ",F,"))
    assert "are M and F exchanged?" in run("train", table, "-o", tmp_path / "own").err
