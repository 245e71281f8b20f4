"""The joint model's accuracy, always on people that it was not fitted to."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.calibration import estimate, fit_offsets
from fieldsex.methods.normal_model.log_odds import score_people
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, sigmoid
from fieldsex.training.folds import out_of_fold
from fieldsex.training.moments import Moments, moments_of
from fieldsex.training.outliers import without_extremes
from fieldsex.training.people import People
from fieldsex.training.scoring import scores
from fieldsex.training.shipped import unburnt_reference
from fieldsex.training.sources import reference_people

Figures = dict[str, float | None]
Choice = Callable[[People, np.random.Generator], People]  # which people and measurements of a site to score
Method = Callable[[Reference, People, np.random.Generator], Floats]  # P(male) for each


def p_male(reference: Reference, people: People, _: object = None) -> Floats:
    found = score_people(reference, people.readings())
    return np.where(found.count > 0, sigmoid(found.log_odds), np.nan)


def p_calibrated(reference: Reference, people: People, chance: np.random.Generator, anchors: int = 0) -> Floats:
    """As one file, with the sex of `anchors` people known. Uncalibrated where calibration declines."""
    measured = reference.covered(people.readings()).counts() > 0
    if not measured.all():
        p = np.full(len(people), np.nan)
        p[measured] = p_calibrated(reference, people[measured], chance, anchors) if measured.any() else []
        return p
    _, site, counts = np.unique(people.site, return_inverse=True, return_counts=True)
    order, names = np.argsort(site, kind="stable"), range(len(people))
    readings = reference.covered(people[order].readings())
    sex = np.where(chance.permutation(len(people)) < anchors, 2.0 * people.male - 1, 0)
    offsets = fit_offsets(reference, readings, counts.tolist(), sex[order], names)
    evidence, prior, _ = estimate(offsets, site[order], readings, names)
    applies = [offsets[number].applies(name) for name, number in enumerate(site[order])]
    return np.where(applies, sigmoid(evidence + prior), p_male(reference, people[order]))[np.argsort(order)]


def p_naive(_: Reference, people: People, __: object = None) -> Floats:
    """The product of single-trait likelihoods, as CRISP takes it, from the moments of the other Goldman sites."""
    goldman = reference_people("goldman")
    moments = _other_moments(str(people.site[0]))
    logs = np.log(people.readings().table(goldman.keys))[:, None]
    women, men = np.nansum(-((logs - moments.mean) ** 2) / moments.variance - np.log(moments.variance), axis=2).T / 2
    return sigmoid(men - women)


@cache
def _other_moments(site: str) -> Moments:
    goldman = reference_people("goldman")
    return moments_of(without_extremes(goldman[goldman.site != site]))


def everything(people: People, _: object = None) -> People:
    return people.with_values()


def femoral_head(people: People, _: object = None) -> People:
    return everything(people.with_keys(["femur_head_diameter"]))


def three_at_random(people: People, chance: np.random.Generator) -> People:
    """Three of each person's measurements, on whichever sides they were taken."""
    order = chance.random((len(people), len(people.keys))) + ~people.measured()
    kept = order <= np.sort(order, axis=1)[:, 2:3]
    return everything(replace(people, values=np.where(kept[:, None], people.values, np.nan)))


@cache
def without_each_site() -> Mapping[str, Reference]:
    """For each Goldman site of 15 people or more, dissecting rooms aside: `unburnt`, fitted without it."""
    goldman, modern = reference_people("goldman"), reference_people("modern")
    sites, sizes = np.unique(goldman.site, return_counts=True)
    chosen = [str(site) for site in sites[sizes >= 15] if "Hamann-Todd" not in site and site != "Unknown"]
    return {site: unburnt_reference(goldman[goldman.site != site], modern) for site in chosen}


def on_sites_left_out(choose: Choice, method: Method, draws: int = 1) -> Figures:
    """The same people and measurements are drawn whatever the method."""
    goldman, choosing, anchoring = reference_people("goldman"), np.random.default_rng(0), np.random.default_rng(1)
    found, male = [], []
    for _ in range(draws):
        for site, reference in without_each_site().items():
            if len(people := choose(goldman[goldman.site == site], choosing)):
                found.append(method(reference, people, anchoring))
                male.append(people.male)
    figures = scores(np.concatenate(found), np.concatenate(male))
    return figures | {"n": sum(map(len, male)) // draws}


@cache
def without_each_third() -> list[tuple[Reference, People]]:
    """Every third Goldman site, dissecting rooms aside, and `unburnt` fitted without them."""
    goldman, modern = reference_people("goldman"), reference_people("modern")
    sites = [site for site in np.unique(goldman.site) if "Hamann-Todd" not in site and site != "Unknown"]
    thirds = [np.isin(goldman.site, sites[first::3]) for first in range(3)]
    return [(unburnt_reference(goldman[~third], modern), goldman[third]) for third in thirds]


def p_sites_apart(reference: Reference, people: People, chance: np.random.Generator) -> Floats:
    """Calibrated, with each site in a file of its own."""
    p = np.zeros(len(people))
    for site in np.unique(people.site):
        p[people.site == site] = p_calibrated(reference, people[people.site == site], chance)
    return p


def in_sites_of(size: int, people: People, chance: np.random.Generator) -> People:
    """The same people, with each site cut at random into sites of this size."""
    people = people[np.lexsort((chance.random(len(people)), people.site))]
    part = (np.arange(len(people)) - np.searchsorted(people.site, people.site)) // size
    return replace(people, site=np.char.add(people.site, np.char.mod("/%d", part)))


def on_worldwide_files(choose: Choice, method: Method) -> Figures:
    """Three files of unrelated sites, with no region."""
    chance = np.random.default_rng(0)
    files = [(reference, choose(people, chance)) for reference, people in without_each_third()]
    p = np.concatenate([method(reference, people, chance) for reference, people in files])
    return scores(p, np.concatenate([people.male for _, people in files]))


def on_folds(fit: Callable[[People], Reference], people: People, folds: np.ndarray, method: Method = p_male) -> Floats:
    chance = np.random.default_rng(0)
    return out_of_fold(folds, lambda training, test: method(fit(people[training]), people[test], chance))


def on_simulated_cremations(
    reference: Reference, moments: Moments, correlation: float, traits: int, calibrate: bool = True
) -> Figures:
    """200 simulated populations whose true moments differ from the published as samples of their size may.

    Each is a site of 100 people. `claimed` is the mean probability that the model gives to its own calls.
    """
    chance, k, size = np.random.default_rng(0), len(moments.keys), (200, 100)
    mean, variance = moments.resampled(size[0], chance)
    male = np.arange(size[1]) % 2
    noise = np.sqrt(correlation) * chance.normal(size=(*size, 1)) + np.sqrt(1 - correlation) * chance.normal(
        size=(*size, k)
    )
    values = np.exp(mean[:, male] + np.sqrt(variance[:, male]) * noise).reshape(-1, k)
    values[chance.random(values.shape).argsort(axis=1) >= traits] = np.nan
    blank = np.full(size[1], "")
    sites = [People(moments.keys, own, male == 1, blank, blank, blank, blank) for own in values.reshape(*size, 1, k)]
    p = np.concatenate([(p_calibrated if calibrate else p_male)(reference, site, chance) for site in sites])
    return scores(p, np.tile(male, size[0]) == 1) | {"claimed": round(float(np.maximum(p, 1 - p).mean()), 4)}


def on_simulated_cremation_sites(
    reference: Reference, moments: Moments, method: Method, size: float, people: int, sites: int = 1, men: float = 0.5
) -> Figures:
    """About 3,000 simulated people with three traits each, in files of `sites` sites of so many `people`.

    Their bones are `size` times the published ones, by build or by shrinkage, and each site differs by a further 1.5%.
    """
    chance, k, n = np.random.default_rng(0), len(moments.keys), people * sites
    site, blank = np.repeat(np.arange(sites), people), np.full(n, "")
    power = np.array([MEASUREMENT_TYPES[key].power for key in moments.keys])
    found, sexes = [], []
    for mean, variance in zip(*moments.resampled(3000 // n, chance), strict=True):
        male = (chance.random(n) < men).astype(int)
        noise = np.sqrt(0.5) * (chance.normal(size=(n, 1)) + chance.normal(size=(n, k)))
        shift = np.outer(chance.normal(np.log(size), 0.015, sites)[site], power)
        values = np.full((n, 2, k), np.nan)
        kept = chance.random((n, k)).argsort(axis=1) < 3
        values[:, 0] = np.where(kept, np.exp(mean[male] + shift + np.sqrt(variance[male]) * noise), np.nan)
        file = People(moments.keys, values, male == 1, site.astype(str), blank, blank, blank)
        found.append(method(reference, file, chance))
        sexes.append(file.male)
    return scores(np.concatenate(found), np.concatenate(sexes))
