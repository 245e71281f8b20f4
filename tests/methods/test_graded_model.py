"""The model for graded traits, its fit, and the three models of sex that rest on it."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from fieldsex.methods.correlated_scores import CORRELATIONS
from fieldsex.methods.trait_sex import TRAIT_MODEL_NAMES, load_trait_model
from fieldsex.training.graded_fit import HiddenDesign, Objective, TraitDesign
from fieldsex.training.people import People
from fieldsex.training.trait_fit import fit_trait_model
from scripts.models.build_traits import compute_claimed_accuracy
from scripts.models.trait_designs import DESIGNS

each_sex_model = pytest.mark.parametrize("model", list(map(load_trait_model, TRAIT_MODEL_NAMES)), ids=TRAIT_MODEL_NAMES)


def random_scores(model):
    return np.random.default_rng(0).integers(-1, model.graded.traits[0].level_count, (500, 2, len(model.keys)))


@each_sex_model
def test_a_more_male_score_never_lowers_the_odds_of_male(model):
    scores = random_scores(model)
    before = model.log_odds(scores)
    for column, trait in enumerate(model.graded.traits):
        raised = scores.copy()
        levels = raised[:, 0, column]
        levels[(levels >= 0) & (levels < trait.level_count - 1)] += 1
        change = model.log_odds(raised) - before
        assert change.min() > -1e-9 and change.max() > 0.05


@each_sex_model
def test_scoring_the_other_side_the_same_changes_nothing(model):
    one_side = random_scores(model)[:, :1]
    assert model.log_odds(np.repeat(one_side, 2, axis=1)) == pytest.approx(model.log_odds(one_side))


@each_sex_model
def test_separation_grows_with_each_trait_and_matches_the_claimed_accuracy(model):
    growing = model.separation(np.tri(len(model.keys) + 1, len(model.keys), -1))
    assert growing[0] == 0 and (np.diff(growing) > 0).all()
    assert norm.cdf(growing[-1] / 2) == pytest.approx(compute_claimed_accuracy(model), abs=0.02)


@pytest.mark.parametrize(("name", "most"), [("pelvis_scores", 0.9), ("skull_scores", 0.85)])
def test_scores_with_circular_labels_claim_no_more_than_their_limits(name, most):
    assert compute_claimed_accuracy(load_trait_model(name)) <= most


def test_the_correlations_between_models_are_possible():
    assert np.linalg.eigvalsh(CORRELATIONS[:, 1:, 1:]).min() > 0.05  # calcined bone, the first, meets no unburnt bone


def test_the_gradient_of_the_fit_is_right():
    random = np.random.default_rng(0)
    traits = [TraitDesign("a", "one", 2), TraitDesign("b", "one", 4), TraitDesign("c", "two", 3)]
    hidden = HiddenDesign((0, 0.4, 1), (-1, 0, 1), 0.6, (-4, 4), 31)
    objective = Objective(random.integers(-1, [2, 4, 3], (40, 2, 3)), random.random(40), traits, hidden)
    point = random.normal(objective.start, 0.2)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda x: objective(x)[0], 1e-6), abs=1e-3)


def test_the_fit_recovers_the_model_that_made_the_scores():
    true, male, blank = load_trait_model("bruzek_traits"), np.arange(2000) % 2, np.full(2000, "")
    scores = true.graded.simulate(male, np.random.default_rng(0))
    people = People(true.keys, scores * 1.0, male == 1, blank, blank, blank, blank)
    fitted = fit_trait_model(true.name, people, DESIGNS[true.name], observer_sd=0)
    assert np.corrcoef(fitted.log_odds(scores), true.log_odds(scores))[0, 1] > 0.99
    assert fitted.separation(np.ones(11)) == pytest.approx(true.separation(np.ones(11)), rel=0.08)
