"""References from means and SDs alone: calcined bone, and the patella's facets."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Floats
from fieldsex.training.allometry import LENGTH_SD
from fieldsex.training.people import People

# Correlations within one sex. Unburnt bone has about 0.55 between bones and 0.65 within one; burning adds noise.
BETWEEN_BONES, WITHIN_BONE, LEFT_RIGHT = 0.5, 0.6, 0.87
MIN_EFFECT_SD = 0.2  # true standardised sex differences vary among traits at least this much


@dataclass(frozen=True)
class Moments:
    """Of log measurements; each array is (2, keys), women then men."""

    keys: tuple[str, ...]
    mean: Floats
    variance: Floats
    n: Floats

    def resampled(self, populations: int, chance: Generator) -> tuple[Floats, Floats]:
        """True means and variances (populations, 2, keys) that differ from these as samples of their size may."""
        shape = (populations, *self.mean.shape)
        variance = self.variance * chance.chisquare(self.n - 1, shape) / (self.n - 1)
        return chance.normal(self.mean, np.sqrt(self.variance / self.n), shape), variance


def moments_of(people: People) -> Moments:
    seen = ~np.isnan(people.values)
    logs = np.nansum(np.log(people.values), axis=1) / np.where(seen.any(axis=1), seen.sum(axis=1), np.nan)
    sexes = logs[~people.male], logs[people.male]
    mean, variance = [np.nanmean(sex, axis=0) for sex in sexes], [np.nanvar(sex, axis=0, ddof=1) for sex in sexes]
    return Moments(people.keys, np.array(mean), np.array(variance), np.array([np.isfinite(s).sum(0) for s in sexes]))


def cremation_moments() -> Moments:
    """CRISP's 19 traits, with patella height and width as Cavazzuti, who measured the bones, labels them."""
    crisp = {key: dict(row) for key, row in load_published_table("crisp").rows.items()}
    cavazzuti = load_published_table("cavazzuti").rows
    crisp["patella_height"], crisp["patella_width"] = crisp["patella_width"], crisp["patella_height"]
    for key, row in crisp.items():
        row.update({n: row[n] or cavazzuti[key][n] for n in ("female_n", "male_n")})
    return _log_moments(crisp)


def calcined_reference(moments: Moments) -> Reference:
    """Sex acts through size, and every trait loads on each shared factor in proportion to its sex difference.

    That keeps the weight of every measurement positive in every subset. Samples are small, so the standardised sex
    differences are first shrunk toward their mean.
    """
    sd = np.sqrt(((moments.n - 1) * moments.variance).sum(axis=0) / (moments.n.sum(axis=0) - 2))
    raw = (moments.mean[1] - moments.mean[0]) / sd
    error = (1 / moments.n).sum(axis=0) + raw.mean() ** 2 / (2 * moments.n.sum(axis=0))
    typical = max(np.average(raw, weights=1 / error), 0.1)
    spread = max(raw.var() - error.mean(), MIN_EFFECT_SD**2)
    effect = np.clip(typical + spread / (spread + error) * (raw - typical), 0.05, 1.15 * typical)

    loading = sd * effect / typical
    common = np.outer(loading, loading)
    element = np.array([MEASUREMENT_TYPES[key].element for key in moments.keys])
    shared = common * np.where(element[:, None] == element, WITHIN_BONE, BETWEEN_BONES)
    np.fill_diagonal(shared, LEFT_RIGHT * sd**2)
    # The sample pools several cemeteries, so its spread is taken to hold half of the between-site variance already.
    site_share = min(LENGTH_SD**2 / np.mean(loading**2), BETWEEN_BONES)
    within, between, side = shared - site_share / 2 * common, site_share * common, np.diag((1 - LEFT_RIGHT) * sd**2)
    mean = moments.mean.mean(axis=0)
    return Reference("calcined", moments.keys, mean, effect * sd, 0 * sd, within, side, between, between)


def with_patella_facets(reference: Reference) -> Reference:
    """Join on the facet measurements, which follow height, width and thickness as they do in the patella paper."""
    paper = load_published_table("patella_moments")
    rows = paper.rows
    moments = _log_moments(rows)
    sd = np.sqrt(moments.variance.mean(axis=0))
    covariance = paper.numbers(*(f"r_{key}" for key in rows)).T * np.outer(sd, sd)
    known = np.array([key in reference.keys for key in rows])
    slope = np.linalg.solve(covariance[np.ix_(known, known)], covariance[np.ix_(known, ~known)]).T
    rest = covariance[np.ix_(~known, ~known)] - slope @ covariance[np.ix_(known, ~known)]
    women, men = moments.mean[:, ~known] - moments.mean[:, known] @ slope.T

    k, unchanged = len(reference.keys), np.eye(len(reference.keys))
    extend = np.vstack(
        [unchanged, slope @ unchanged[[reference.keys.index(key) for key in np.array(list(rows))[known]]]]
    )
    parts = {"within": 0.75, "side": 0.25, "between": 0.15, "between_in_region": 0.15}  # shares of `rest`
    return replace(
        reference,
        keys=reference.keys + tuple(key for key in rows if key not in reference.keys),
        mean=extend @ reference.mean + np.pad((men + women) / 2, (k, 0)),
        difference=extend @ reference.difference + np.pad(men - women, (k, 0)),
        asymmetry=extend @ reference.asymmetry,
        regions={region: extend @ offset for region, offset in reference.regions.items()},
        **{
            part: extend @ getattr(reference, part) @ extend.T + np.pad(share * rest, (k, 0))
            for part, share in parts.items()
        },
    )


def _log_moments(rows: dict[str, dict[str, str]]) -> Moments:
    mean, sd, n = (
        np.array([[float(row.get(f"{sex}_{figure}", "nan")) for row in rows.values()] for sex in ("female", "male")])
        for figure in ("mean", "sd", "n")
    )
    logged = np.array([row.get("scale") == "log" for row in rows.values()])
    variance = np.where(logged, sd**2, np.log1p((sd / mean) ** 2))
    return Moments(tuple(rows), np.where(logged, mean, np.log(mean) - variance / 2), variance, n)
