"""The fieldsex model's accuracy, always on people whom it was not fitted to."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from fieldsex.methods.normal_model.calibration import fit_offsets, score_at_sites
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.normal_model.site_grid import Anchors
from fieldsex.methods.readings import Floats, sigmoid
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import Predictor, predict_uncalibrated
from fieldsex.training.moments import Moments, compute_moments
from fieldsex.training.outliers import blank_extreme_values
from fieldsex.training.people import People
from scripts.models.shipped_fits import fit_core_reference
from scripts.models.sources import load_reference_people
from scripts.validation.simulated_cremations import simulate_files, simulate_populations

Figures = dict[str, float | None]
Selector = Callable[[People, np.random.Generator], People]  # which people and measurements of a site to score


def predict_calibrated(
    reference: Reference, people: People, rng: np.random.Generator, anchors: int = 0, pelvis: Floats | None = None
) -> Floats:
    """Predict the people from size, as one file, with the sex of `anchors` of them known.

    `pelvis` holds their log-odds from pelvic scores, which only anchor the site.
    Where calibration declines, the uncalibrated answer counts.
    """
    pelvis = np.zeros(len(people)) if pelvis is None else pelvis
    measured = reference.covered(people.readings()).counts() > 0
    if not measured.all():
        p = np.full(len(people), np.nan)
        p[measured] = (
            predict_calibrated(reference, people[measured], rng, anchors, pelvis[measured]) if measured.any() else []
        )
        return p
    _, site, counts = np.unique(people.site, return_inverse=True, return_counts=True)
    order, names = np.argsort(site, kind="stable"), range(len(people))
    readings = reference.covered(people[order].readings())
    sex = np.where(rng.permutation(len(people)) < anchors, 2.0 * people.male - 1, 0)
    offsets = fit_offsets(reference, readings, counts.tolist(), Anchors(sex[order], pelvis[order]), names)
    evidence, prior, _ = score_at_sites(offsets, site[order], readings, names)
    applies = [offsets[number].applies(name) for name, number in enumerate(site[order])]
    return np.where(applies, sigmoid(evidence + prior), predict_uncalibrated(reference, people[order]))[
        np.argsort(order)
    ]


def predict_naive_product(_: Reference, people: People, __: object = None) -> Floats:
    """Multiply single-trait likelihoods, as CRISP does, using the moments of the other Goldman sites."""
    goldman = load_reference_people("goldman")
    moments = _compute_other_sites_moments(str(people.site[0]))
    logs = np.log(people.readings().table(goldman.keys))[:, None]
    women, men = np.nansum(-((logs - moments.mean) ** 2) / moments.variance - np.log(moments.variance), axis=2).T / 2
    return sigmoid(men - women)


@cache
def _compute_other_sites_moments(site: str) -> Moments:
    goldman = load_reference_people("goldman")
    return compute_moments(blank_extreme_values(goldman[goldman.site != site]))


def keep_everything(people: People, _: object = None) -> People:
    return people.with_values()


def keep_femoral_head(people: People, _: object = None) -> People:
    return keep_everything(people.with_keys(["femur_head_diameter"]))


def keep_three_at_random(people: People, rng: np.random.Generator) -> People:
    return keep_some_at_random(3, people, rng)


def keep_some_at_random(count: int, people: People, rng: np.random.Generator) -> People:
    """Keep so many of each person's measurements or scores, on whichever sides they were taken."""
    order = rng.random((len(people), len(people.keys))) + ~people.measured()
    kept = order <= np.sort(order, axis=1)[:, count - 1 : count]
    return keep_everything(replace(people, values=np.where(kept[:, None], people.values, np.nan)))


@cache
def fit_without_each_site() -> Mapping[str, Reference]:
    """Fit the core of `unburnt` without each Goldman site of 15 people or more, dissecting rooms aside."""
    goldman, modern = load_reference_people("goldman"), load_reference_people("modern_full")
    sites, sizes = np.unique(goldman.site, return_counts=True)
    chosen = [str(site) for site in sites[sizes >= 15] if "Hamann-Todd" not in site and site != "Unknown"]
    return {site: fit_core_reference(goldman[goldman.site != site], modern) for site in chosen}


def rate_on_sites_left_out(choose: Selector, method: Predictor, draws: int = 1) -> Figures:
    """Rate a method on each site left out in turn. The same people and measurements are drawn whatever the method."""
    goldman, choosing, anchoring = load_reference_people("goldman"), np.random.default_rng(0), np.random.default_rng(1)
    predictions, male = [], []
    for _ in range(draws):
        for site, reference in fit_without_each_site().items():
            if len(people := choose(goldman[goldman.site == site], choosing)):
                predictions.append(method(reference, people, anchoring))
                male.append(people.male)
    figures = summarise_accuracy(np.concatenate(predictions), np.concatenate(male))
    return figures | {"n": sum(map(len, male)) // draws}


@cache
def fit_without_each_third() -> list[tuple[Reference, People]]:
    """Fit the core of `unburnt` without every third Goldman site, and return each with the people left out."""
    goldman, modern = load_reference_people("goldman"), load_reference_people("modern_full")
    sites = [site for site in np.unique(goldman.site) if "Hamann-Todd" not in site and site != "Unknown"]
    thirds = [np.isin(goldman.site, sites[first::3]) for first in range(3)]
    return [(fit_core_reference(goldman[~third], modern), goldman[third]) for third in thirds]


def predict_each_site_alone(reference: Reference, people: People, rng: np.random.Generator) -> Floats:
    """Predict with calibration, as if each site were in a file of its own."""
    p = np.zeros(len(people))
    for site in np.unique(people.site):
        p[people.site == site] = predict_calibrated(reference, people[people.site == site], rng)
    return p


def split_sites(size: int, people: People, rng: np.random.Generator) -> People:
    """Cut each site at random into sites of this size."""
    people = people[np.lexsort((rng.random(len(people)), people.site))]
    part = (np.arange(len(people)) - np.searchsorted(people.site, people.site)) // size
    return replace(people, site=np.char.add(people.site, np.char.mod("/%d", part)))


def rate_on_worldwide_files(choose: Selector, method: Predictor) -> Figures:
    """Rate a method on three files of unrelated sites, with no region."""
    rng = np.random.default_rng(0)
    files = [(reference, choose(people, rng)) for reference, people in fit_without_each_third()]
    p = np.concatenate([method(reference, people, rng) for reference, people in files])
    return summarise_accuracy(p, np.concatenate([people.male for _, people in files]))


def rate_on_simulated_cremations(
    reference: Reference, moments: Moments, correlation: float, traits: int, calibrate: bool = True
) -> Figures:
    """Rate the reference on simulated populations. `claimed` is the mean probability that it gives its own calls."""
    rng, predict = np.random.default_rng(0), predict_calibrated if calibrate else predict_uncalibrated
    populations = simulate_populations(moments, correlation, traits, rng)
    p = np.concatenate([predict(reference, people, rng) for people in populations])
    figures = summarise_accuracy(p, np.concatenate([people.male for people in populations]))
    return figures | {"claimed": round(float(np.maximum(p, 1 - p).mean()), 4)}


def rate_on_simulated_cremation_sites(
    reference: Reference,
    moments: Moments,
    method: Predictor,
    size: float,
    people: int,
    sites: int = 1,
    men: float = 0.5,
) -> Figures:
    """Rate the reference on simulated files of cremations. `simulate_files` explains the arguments."""
    rng = np.random.default_rng(0)
    files = simulate_files(moments, size, people, sites, men, rng)
    p, male = zip(*((method(reference, file, rng), file.male) for file in files), strict=True)
    return summarise_accuracy(np.concatenate(p), np.concatenate(male))
