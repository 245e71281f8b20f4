"""Cut-off points for calcined bone, derived from the moments of Cavazzuti et al., doi:10.1371/journal.pone.0209423."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.method import Method
from fieldsex.methods.published.cremation_traits import CAVAZZUTI, TraitDetails, tabulate_traits
from fieldsex.methods.readings import Floats, Readings
from fieldsex.methods.sex_results import SexResults
from fieldsex.results import AMBIGUOUS


def find_crossing(male_mean: Floats, male_sd: Floats, female_mean: Floats, female_sd: Floats) -> Floats:
    """Find where two normal densities are equal. Of the two such points, this is the one that is not in a tail."""
    gap = male_mean - female_mean
    a = 1 / female_sd**2 - 1 / male_sd**2  # twice the log-odds are a x² + 2 b x + c, with x from the female mean
    b = gap / male_sd**2
    c = 2 * np.log(female_sd / male_sd) - gap * b
    return female_mean - c / (b + np.copysign(np.sqrt(b**2 - a * c), b))


CUTOFFS = find_crossing(*CAVAZZUTI.numbers("male_mean", "male_sd", "female_mean", "female_sd"))
_SEXES = np.array(["F", "M", AMBIGUOUS], dtype=object)


def _call_each_trait(values: Floats) -> NDArray[np.str_]:
    return np.where(values > CUTOFFS, "M", "F")


def score(readings: Readings, _: Sequence[float]) -> SexResults:
    """Give a sex with no probability. Traits that disagree give ambiguous."""
    people, values = tabulate_traits(readings)
    some_male, some_female = (values > CUTOFFS).any(axis=1), (values <= CUTOFFS).any(axis=1)
    sexes = _SEXES[np.where(some_male & some_female, 2, some_male)].tolist()
    return SexResults(people, sexes, np.full(len(people), np.nan), TraitDetails(readings, _call_each_trait))


METHOD = Method("cutoff", "Cut-off points", "sex", ("calcined",), score, in_brief_lists=False, position=20)
