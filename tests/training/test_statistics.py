"""The figures of `evaluate`, against scipy, scikit-learn and the slow, plain way."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from fieldsex.evaluation_results import SampleMoments
from fieldsex.methods.published.tables import load_published_table
from fieldsex.training import dimorphism
from fieldsex.training.rating import estimate_proportion, rate_predictions


def sample(men, women, gap, seed=0):
    male = np.arange(men + women) < men
    return np.random.default_rng(seed).normal(40 + gap * male, 2 + male).round(1), male


def test_d_values_from_the_moments_agree_with_cavazzuti():
    columns = [f"{sex}_{figure}" for sex in ("male", "female") for figure in ("n", "mean", "sd")]
    rows = load_published_table("cavazzuti").numbers(*columns, "d_value").T
    assert len(rows) == 21
    assert [dimorphism.compute_d_value(SampleMoments(*r[:3]), SampleMoments(*r[3:6])) for r in rows] == pytest.approx(
        rows[:, 6], abs=0.02
    )


def test_a_trait_has_students_t_and_the_auc():
    values, male = sample(15, 25, 2)
    trait = dimorphism.evaluate_trait("talus_length", "unburnt", np.append(values, np.nan), np.append(male, True))
    assert (trait.t, trait.p) == pytest.approx(tuple(stats.ttest_ind(values[male], values[~male])))
    assert (trait.male.n, trait.auc) == (15, pytest.approx(metrics.roc_auc_score(male, values)))


def test_a_trait_with_too_few_values_or_no_spread_is_not_rated():
    assert dimorphism.evaluate_trait("talus_length", "unburnt", *sample(2, 20, 4)) is None
    assert dimorphism.evaluate_trait("talus_length", "unburnt", np.full(8, 50.0), np.arange(8) < 4) is None


@pytest.mark.parametrize(("men", "women", "gap"), [(4, 5, 3), (40, 30, 4), (35, 35, 0.2), (30, 30, -4), (8, 60, 6)])
def test_leaving_one_out_equals_fitting_again_for_each(men, women, gap):
    values, male = sample(men, women, gap)
    z = ((values - values.mean()) / values.std())[:, None]
    by_cutoff, by_logistic = [], []
    for person, value in enumerate(values):
        others = np.arange(len(male)) != person
        m, f = ((own.mean(), own.std(ddof=1)) for own in (values[others & male], values[others & ~male]))

        def odds(x, m=m, f=f):
            return stats.norm.logpdf(x, *m) - stats.norm.logpdf(x, *f)

        cutoff = optimize.brentq(odds, m[0], f[0]) if odds(m[0]) > 0 > odds(f[0]) else (m[0] + f[0]) / 2
        by_cutoff.append((value > cutoff) == (m[0] > f[0]))
        by_logistic.append(LogisticRegression(C=1e3, tol=1e-8).fit(z[others], male[others]).predict(z[[person]])[0])
    assert dimorphism.predict_by_cutoff(values, male).tolist() == by_cutoff
    assert dimorphism.predict_by_logistic(values, male).tolist() == by_logistic


def test_sexes_that_do_not_overlap_are_all_right():
    trait = dimorphism.evaluate_trait("talus_length", "unburnt", *sample(30, 30, 40))
    assert (trait.cutoff_accuracy.share, trait.logistic_accuracy.share, trait.auc) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("count", [0, 7, 20])
def test_the_interval_is_wilsons(count):
    found = estimate_proportion(np.arange(20) < count)
    expected = stats.binomtest(count, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_rating_equals_scikit_learns():
    values, male = sample(200, 100, 4)
    p_male = stats.norm.cdf(values, 41.95, 2)
    rating = rate_predictions(p_male, male)
    expected = metrics.precision_recall_fscore_support(male, p_male > 0.5, average="binary")[:3]
    assert (rating.precision, rating.male.share, rating.f1) == pytest.approx(expected)
    assert rating.auc == pytest.approx(metrics.roc_auc_score(male, p_male))
    assert (rating.roc[0], rating.roc[-1]) == ((0, 0), (1, 1))


def test_thresholds_set_people_aside_and_no_call_is_not_right():
    rating = rate_predictions(np.array([0.95, 0.8, 0.7, 0.5, 0.05, np.nan]), np.array([1, 0, 1, 0, 0, 1], dtype=bool))
    assert (rating.accuracy.count, rating.accuracy.n) == (3, 5)
    steps = [(step.threshold, step.accuracy.share, step.ambiguous.count) for step in rating.thresholds]
    assert steps == [(0.5, 0.75, 1), (0.65, 0.75, 1), (0.75, 2 / 3, 2), (0.85, 1, 3), (0.9, 1, 3)]
    assert [band.men.count for band in rating.reliability] == [0, 0, 1, 0, 1]
