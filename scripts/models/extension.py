"""Join measurements that only one sample has on to a reference that was fitted across many sites.

The added measurements follow those that both have, as they do in that sample. The reference's own measurements keep
their parameters exactly, so no answer that rests on them alone changes.
"""

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats

# Different measurements of nearly the same thing, which no sample has together. Unlinked, they would count twice.
LOOK_ALIKES = {
    "humerus_midshaft_ap": "humerus_midshaft_max",
    "humerus_midshaft_ml": "humerus_midshaft_min",
    "os_coxae_acetabulum_height": "os_coxae_acetabulum_max",
    "os_coxae_iliac_blade_length": "os_coxae_iliac_breadth",
    "tibia_length": "tibia_condylomalleolar_length",
    "tibia_midshaft_ap": "tibia_midshaft_max",
    "tibia_midshaft_ml": "tibia_midshaft_min",
    "tibia_plateau_breadth": "tibia_proximal_breadth",
}
LOOK_ALIKE_CORRELATION = 0.7  # assumed, of what the shared measurements leave unexplained in each
SITE_SHARE = 0.25  # assumed: that unexplained part varies between sites by this share of its variance within one
# Outside the hip, only this share is kept of the sex difference that the other measurements do not explain. Over some
# 80 measurements, the rest is largely chance and observers' habits, and makes sure calls wrong too often.
OWN_DIFFERENCE_KEPT = 0.6
# Other observers' error in the added measurements. Without it, their bones get too many commingling flags.
OBSERVER_HABIT = 0.1  # on all bones of a site, as a share of the variance within one
OBSERVER_SLIP = 0.5  # on each bone, as a share of the variance between sides
LEAST_DIFFERENCE = 0.001  # in log size: men's lead in a measurement that is not known to be larger in women


def extend_reference(core: Reference, sample: Reference) -> Reference:
    """Return `core` with the measurements of `sample` that it lacks."""
    added = [key for key in sample.keys if key not in core.keys]
    shared = [key for key in sample.keys if key in core.keys]
    new, in_core, in_sample = _places(sample, added), _places(core, shared), _places(sample, shared)
    alike_here, alike_new = _places(core, list(LOOK_ALIKES)), [added.index(key) for key in LOOK_ALIKES.values()]

    def regress(covariance: Floats) -> tuple[np.ndarray, Floats]:
        """The added measurements' slopes on the shared, and the covariance that those leave."""
        slopes = np.linalg.solve(covariance[np.ix_(in_sample, in_sample)], covariance[np.ix_(in_sample, new)]).T
        return slopes, covariance[np.ix_(new, new)] - slopes @ covariance[np.ix_(in_sample, new)]

    def join(own: Floats, slopes: Floats, rest: Floats) -> Floats:
        own_rest = own - own[:, in_core] @ np.linalg.solve(own[np.ix_(in_core, in_core)], own[in_core])
        link = LOOK_ALIKE_CORRELATION * _loadings(rest, alike_new) @ _loadings(own_rest, alike_here).T
        cross = slopes @ own[in_core] + link
        return np.block([[own, cross.T], [cross, slopes @ own[np.ix_(in_core, in_core)] @ slopes.T + rest]])

    slope, unexplained = regress(sample.within)

    def carry(own: Floats, sampled: Floats) -> Floats:
        return np.r_[own, sampled[new] + slope @ (own[in_core] - sampled[in_sample])]

    keys, within = (*core.keys, *added), join(core.within, slope, unexplained)
    side, difference = join(core.side, *regress(sample.side)), carry(core.difference, sample.difference)
    shrunk = [keys.index(key) for key in added if MEASUREMENT_TYPES[key].element != "os_coxae"]
    trusted = [keys.index(key) for key in sample.keys if keys.index(key) not in shrunk]
    total = within + side
    explained = total[np.ix_(shrunk, trusted)] @ np.linalg.solve(total[np.ix_(trusted, trusted)], difference[trusted])
    difference[shrunk] = explained + OWN_DIFFERENCE_KEPT * (difference[shrunk] - explained)
    is_added = np.arange(len(keys)) >= len(core.keys)
    habit, error = (
        OBSERVER_HABIT * np.diag(is_added * within.diagonal()),
        OBSERVER_SLIP * np.diag(is_added * side.diagonal()),
    )
    return Reference(
        core.name,
        keys,
        carry(core.mean, sample.mean),
        enforce_known_directions(keys, difference),
        np.r_[core.asymmetry, sample.asymmetry[new]],
        within,
        side + error,
        join(core.between, slope, SITE_SHARE * unexplained) + habit,
        join(core.between_in_region, slope, SITE_SHARE * unexplained) + habit,
        {region: np.r_[offset, slope @ offset[in_core]] for region, offset in core.regions.items()},
    )


def enforce_known_directions(keys: tuple[str, ...], difference: Floats) -> Floats:
    """Let a larger value, alone, point to female only where anatomy says so."""
    free = [MEASUREMENT_TYPES[key].larger_in_women for key in keys]
    return np.where(free, difference, np.maximum(difference, LEAST_DIFFERENCE))


def _places(reference: Reference, keys: list[str]) -> list[int]:
    return [reference.keys.index(key) for key in keys]


def _loadings(covariance: Floats, chosen: list[int]) -> Floats:
    """Every variable's covariance with the chosen ones, once those are made uncorrelated with the least change."""
    sd = np.sqrt(covariance.diagonal()[chosen])
    values, vectors = np.linalg.eigh(covariance[np.ix_(chosen, chosen)] / np.outer(sd, sd))
    return covariance[:, chosen] / sd @ (vectors / np.sqrt(values)) @ vectors.T
