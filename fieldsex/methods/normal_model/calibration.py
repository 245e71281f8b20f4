"""A site's size offset and sex ratio, inferred from its own people and from the other sites of its batch.

A person's likelihood splits exactly into a sex score and a part that is the same for both sexes. The second part
is Gaussian in the offset, and is solved in closed form. What it leaves open is nearly one direction, the one that
looks like sex. That direction and the sex ratio are integrated on a grid, so nothing depends on order or on a
random start, and a person's own term, known sex included, divides out exactly.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.normal_model.site_grid import (
    OFFSET_GRID,
    PEOPLE_AT_ONCE,
    PEOPLE_PER_CHUNK,
    SEX_PROPORTIONS,
    Anchors,
    ScoresGivenOffset,
    SexScores,
    compute_log_proportion_prior,
    is_one_sex,
    log_sum_exp,
    mix_sexes,
    project_onto_sex_axis,
    slice_by_site,
)
from fieldsex.methods.normal_model.site_priors import infer_site_priors
from fieldsex.methods.readings import KEY_NUMBER, POWERS, Floats, Ints, Readings
from fieldsex.progress import checkpoint

# The correlations of calcined bone are assumed. The spread between sites is the margin for that, and calibration would
# remove it, so this share of it stays in each estimate. With less, simulated cremations get over-sure probabilities.
CALCINED_MARGIN = 0.75
_NEGLIGIBLE = 50  # in log probability below the peak: far more than one person can make up
_NEUTRAL_TERMS = (0.0, 0.0, 1.0, 0.0, 0.0)  # of a person who did not contribute: the same likelihood everywhere


@dataclass(frozen=True, eq=False)
class OffsetBasis:
    """What the offsets of sites that were fitted together have in common.

    They are fitted over only the k measurements that a batch has, of the reference's K, which is far quicker.

    The offset of all K is `extend @ fitted`, plus normal noise with the covariance `unexplained`.
    """

    reference: Reference
    extend: Floats  # (K, k)
    unexplained: Floats  # (K, K)
    terms: Floats  # (5, people + 1): each contributor's `ScoresGivenOffset`, and last those of anyone else


def _build_basis(reference: Reference, columns: Ints, people: int) -> OffsetBasis:
    between = reference.between
    extend = between[:, columns] @ np.linalg.pinv(between[np.ix_(columns, columns)], 1e-8, hermitian=True)
    extend[columns] = np.eye(len(columns))
    unexplained = between - extend @ between[columns]
    unexplained[columns], unexplained[:, columns] = 0, 0
    return OffsetBasis(reference, extend, unexplained, np.array(_NEUTRAL_TERMS)[:, None].repeat(people + 1, axis=1))


def _list_columns(reference: Reference, readings: Readings) -> Ints:
    """Return the reference's columns that these readings use."""
    return np.sort(reference.columns[np.flatnonzero(np.bincount(readings.key))])


@dataclass(frozen=True)
class SiteOffset:
    """How much larger or smaller a site's log measurements are than the reference's.

    The offset is `centre + direction * step`, where `step` runs over OFFSET_GRID, plus normal noise with the covariance
    `residual_covariance`.
    """

    basis: OffsetBasis
    centre: Floats
    direction: Floats
    residual_covariance: Floats
    grid: Floats  # (steps, proportions): the posterior, with each row scaled so that its greatest value is 1
    log_scale: Floats  # (steps,): what each row was divided by
    one_sex: bool  # the people's spread or known sexes point to one sex, against the expected mixture
    exceptions: frozenset[Hashable]  # people for whom that is reversed once their own known sex is set aside
    contributors: Mapping[Hashable, int]  # each one's place in the terms of the basis
    terms: ScoresGivenOffset
    scores: Floats  # each person on the reference's own axis, the women's mean at -1/2 and the men's at 1/2
    weights: Floats  # (k,), how an offset moves the average score
    linear_weights: Floats  # (k,), how it moves the log of linear size, over the measurements that the people have
    other_sites: int  # how many informed its prior

    @property
    def reference(self) -> Reference:
        return self.basis.reference

    @property
    def posterior(self) -> Floats:
        """The probability of each step and proportion of men, as (steps, proportions)."""
        weight = self.grid * np.exp(self.log_scale - self.log_scale.max())[:, None]
        return weight / weight.sum()

    def applies(self, name: Hashable) -> bool:
        """Return whether this person is calibrated. Their own known sex never decides that."""
        return (name in self.exceptions) == self.one_sex

    def moments(self) -> tuple[Floats, Floats]:
        """Return the mean (k,) and the covariance (k, k) of the offset, over the measurements that were fitted."""
        weight = self.posterior.sum(axis=1)
        step = weight @ OFFSET_GRID
        variance = weight @ (OFFSET_GRID - step) ** 2
        return self.centre + step * self.direction, self.residual_covariance + variance * np.outer(
            self.direction, self.direction
        )

    def fitted(self) -> Reference:
        """Return the reference moved to this site, for drawing and explaining."""
        mean, covariance = self.moments()
        extend, unexplained = self.basis.extend, self.basis.unexplained
        between = extend @ covariance @ extend.T + unexplained
        return replace(self.reference, mean=self.reference.mean + extend @ mean, between=between)


def fit_offsets(
    reference: Reference,
    readings: Readings,
    counts: Sequence[int],
    anchors: Anchors,
    names: Sequence[Hashable],
    prior_male: float = 0.5,
) -> list[SiteOffset]:
    """Fit each site's offset. Everyone must have rows in the reference, and be in the order of their sites.

    `counts` says how many each site has, which may be none.
    """
    columns = _list_columns(reference, readings)
    basis, reference = _build_basis(reference, columns, readings.people), reference.restricted(columns)
    site = np.repeat(np.arange(len(counts)), counts)
    people, precisions, weighted_residuals = project_onto_sex_axis(reference, readings, site, len(counts))
    log_proportion_prior, sites = compute_log_proportion_prior(prior_male), slice_by_site(site, len(counts))
    priors = infer_site_priors(reference.between, people, anchors, sites, log_proportion_prior)
    shared, identity = np.outer(priors.direction, priors.direction), np.eye(len(reference.keys))
    log_prior, sites_with_people = log_proportion_prior - OFFSET_GRID[:, None] ** 2 / 2, int(np.count_nonzero(counts))
    k = len(columns)
    rows = np.zeros((len(counts), k))  # how many values each site has of each measurement
    for first, some in readings.split(PEOPLE_AT_ONCE):
        np.add.at(rows.reshape(-1), site[first + some.person] * k + reference.columns[some.key], 1.0)
    linear_weights = rows / POWERS[[KEY_NUMBER[key] for key in reference.keys]] / rows.sum(axis=1).clip(1)[:, None]
    offsets = []
    for members, count, precision, weighted_residual, linear, mean, variance in zip(
        sites, counts, precisions, weighted_residuals, linear_weights, priors.mean, priors.variance, strict=True
    ):
        expected, between = mean * priors.direction, reference.between + (variance - 1) * shared
        uncertainty = np.linalg.solve(identity + between @ precision, between)
        centre = expected + uncertainty @ (weighted_residual - precision @ expected)
        weights = people.weights[members if count else slice(None)].mean(axis=0)
        direction = uncertainty @ weights / np.sqrt(weights @ uncertainty @ weights)
        residual_covariance = uncertainty - direction[:, None] * direction
        terms = people.condition_on_offset(members, centre, direction, residual_covariance, anchors)
        grid = terms.compute_total_log_likelihood()
        one_sex, exceptions = _check_one_sex(grid, log_proportion_prior, terms, names[members])
        grid += log_prior
        log_scale = grid.max(axis=1)
        basis.terms[:, members] = terms
        contributors = dict(zip(names[members], range(members.start, members.stop), strict=True))
        offsets.append(
            SiteOffset(
                basis,
                centre,
                direction,
                residual_covariance,
                np.exp(grid - log_scale[:, None]),
                log_scale,
                one_sex,
                exceptions,
                contributors,
                terms,
                people.score[members],
                weights,
                linear,
                sites_with_people - (count > 0),
            )
        )
    return offsets


def _check_one_sex(
    grid: Floats, log_proportion_prior: Floats, terms: ScoresGivenOffset, names: Sequence[Hashable]
) -> tuple[bool, frozenset[Hashable]]:
    """Return whether a site looks like one sex.

    Also returns the people for whom that answer changes when their own known sex is hidden.
    """
    if len(names) < 2:  # one person is no sign of what a group holds
        return False, frozenset()
    one_sex, anchors = bool(is_one_sex(grid, log_proportion_prior)), np.flatnonzero(terms.sex)
    exceptions = []
    for first in range(0, len(anchors), PEOPLE_PER_CHUNK):
        checkpoint()
        known = terms.select(chunk := anchors[first : first + PEOPLE_PER_CHUNK])
        with_sex_hidden = (
            grid
            - known.compute_person_log_likelihoods()
            + known._replace(sex=0 * known.sex).compute_person_log_likelihoods()
        )
        exceptions += [names[place] for place in chunk[is_one_sex(with_sex_hidden, log_proportion_prior) != one_sex]]
    return one_sex, frozenset(exceptions)


def score_at_sites(
    offsets: Sequence[SiteOffset], site: Ints, readings: Readings, names: Sequence[Hashable]
) -> tuple[Floats, Floats, Floats]:
    """Return each person's log likelihood ratio, prior log-odds and separation of the sexes, at their site.

    The offsets have one basis, in whose reference everyone has rows. `site` is each person's offset, in rising order.
    """
    basis = offsets[0].basis
    columns = _list_columns(basis.reference, readings)
    reference = basis.reference.restricted(columns)
    score, weights, precision = project_onto_sex_axis(reference, readings, site, 0)[0]
    noise = basis.unexplained[np.ix_(columns, columns)]
    if reference.name == "calcined":
        noise = noise + CALCINED_MARGIN * reference.between
    variance = 1 / precision + ((weights @ noise) * weights).sum(axis=1)
    people, unknown = (
        SexScores(score, weights @ basis.extend[columns], 1 / variance),
        Anchors(*np.zeros((2, len(site)))),
    )
    by_site = [
        people.condition_on_offset(members, offset.centre, offset.direction, offset.residual_covariance, unknown)
        for offset, members in zip(offsets, slice_by_site(site, len(offsets)), strict=True)
    ]
    terms = ScoresGivenOffset(*map(np.concatenate, zip(*by_site, strict=True)))
    places = [offsets[number].contributors.get(name, -1) for number, name in zip(site.tolist(), names, strict=True)]
    contributed = ScoresGivenOffset(*basis.terms[:, places])
    likely = _find_likely_steps(offsets)
    steps = OFFSET_GRID[likely]
    evidence, prior, uncertainty = np.zeros((3, readings.people))
    chunk_size = PEOPLE_PER_CHUNK * len(OFFSET_GRID) // len(steps)
    for first in range(0, readings.people, chunk_size):
        checkpoint()
        chunk = slice(first, first + chunk_size)
        log_either, p_male = contributed.select(chunk).compute_likelihoods(steps)
        own_sites, own = offsets[site[chunk][0] : site[chunk][-1] + 1], site[chunk] - site[first]
        # The posterior from everyone else, summed over the proportion of men, for a man and for a woman.
        others = np.array([offset.grid[likely] for offset in own_sites])[own]
        others /= mix_sexes(p_male)
        scale = np.array([offset.log_scale[likely] for offset in own_sites])[own] - log_either
        men, women = np.log(SEX_PROPORTIONS @ others.reshape(-1, others.shape[2]).T).reshape(2, *scale.shape) + scale
        all_men, all_women = log_sum_exp(men), log_sum_exp(women)
        prior[chunk], everyone = all_men - all_women, np.logaddexp(all_men, all_women)[:, None]
        weight = np.exp(men - everyone) + np.exp(women - everyone)
        uncertainty[chunk] = weight @ steps**2 - (weight @ steps) ** 2
        residual = terms.score[chunk, None] - terms.slope[chunk, None] * steps
        men, women = (
            logs - (residual - half) ** 2 / (2 * terms.variance[chunk, None])
            for logs, half in ((men, 0.5), (women, -0.5))
        )
        evidence[chunk] = log_sum_exp(men) - log_sum_exp(women) - prior[chunk]
    return evidence, prior, (terms.variance + terms.slope**2 * uncertainty) ** -0.5


def _find_likely_steps(offsets: Sequence[SiteOffset]) -> slice:
    """Return the part of the grid that is not negligible for any of these sites. For a large site it is small."""
    log_scale = np.array([offset.log_scale for offset in offsets])
    likely = np.flatnonzero((log_scale > log_scale.max(axis=1, keepdims=True) - _NEGLIGIBLE).any(axis=0))
    return slice(likely[0], likely[-1] + 1)
