"""Between-site spread for a sample that cannot show it, borrowed from the calliper reference."""

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.readings import Floats

# Goldman's sites, as fitted in the `unburnt` reference: SDs of the log, and the correlation of the two.
LENGTH_SD, GIRTH_SD, CORRELATION = 0.04, 0.04, 0.7


def borrow_site_covariance(keys: tuple[str, ...], difference: Floats, total: Floats) -> Floats:
    """Return a between-site covariance for these measurements.

    Lengths scale together and so do girths; an area goes with the square, a second moment with the fourth power.

    Only what that does to the sex score is kept, as a shift along the sex difference. It tempers the probabilities,
    and leaves the measurements' weights as the sample itself gives them.
    """
    measures = [MEASUREMENT_TYPES[key] for key in keys]
    is_length = np.array([measure.key.endswith(("_length", "_distance")) for measure in measures])
    sd = np.where(is_length, LENGTH_SD, GIRTH_SD) * [measure.power for measure in measures]
    between = np.outer(sd, sd) * np.where(is_length[:, None] == is_length, 1, CORRELATION)
    weights = np.linalg.solve(total, difference)
    return weights @ between @ weights / (weights @ difference) ** 2 * np.outer(difference, difference)
