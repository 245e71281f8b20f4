"""How well probabilities match known sexes, in the form that cards keep."""

import numpy as np

from fieldsex.methods.readings import Bools, Floats


def summarise_accuracy(p_male: Floats, male: Bools) -> dict[str, float | None]:
    """Return the accuracy overall, by sex, and among calls at 95% or more. People with NaN were not estimated."""
    p_male, male = p_male[~np.isnan(p_male)], male[~np.isnan(p_male)]
    right = is_right(p_male, male)
    sure = np.maximum(p_male, 1 - p_male) >= 0.95
    return {
        "n": len(right),
        "accuracy": _share(right),
        "male": _share(right[male]),
        "female": _share(right[~male]),
        "sure": _share(sure),
        "wrong_when_sure": _share(~right[sure]),
    }


def is_right(p_male: Floats, male: Bools) -> Bools:
    """Return whether each call is right. Even odds call neither sex, and so count as wrong."""
    return np.where(male, p_male > 0.5, p_male < 0.5)


def _share(hits: Bools) -> float | None:
    return round(float(hits.mean()), 4) if len(hits) else None
