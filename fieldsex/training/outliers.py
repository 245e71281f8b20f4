"""Blank the typing errors and the children in a reference sample before it is fitted."""

from dataclasses import replace

import numpy as np

from fieldsex.methods.normal_model.log_odds import split_log_odds
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats
from fieldsex.training.people import People

MAX_SDS_FROM_MEDIAN = 4.5  # robust SDs from the median of one's sex
MAX_SDS_FROM_PREDICTION = 5.5  # SDs from what the rest of the skeleton predicts


def blank_extreme_values(people: People) -> People:
    """Blank the values far from their sex's median, and every value of a person who has three such."""
    logs = np.log(people.values)
    for column in range(len(people.keys)):
        for sex in (people.male, ~people.male):
            logs[sex, :, column] -= _median(logs[sex, :, column])
        logs[..., column] /= max(1.4826 * _median(np.abs(logs[..., column])), 0.02)
    far = np.abs(logs) > MAX_SDS_FROM_MEDIAN
    return replace(people, values=np.where(far | (far.sum(axis=(1, 2), keepdims=True) >= 3), np.nan, people.values))


def blank_inconsistent_values(people: People, reference: Reference) -> People:
    """Blank, worst first, the values that contradict the rest of their skeleton."""
    values, suspects = people.values.copy(), np.arange(len(people))
    while len(suspects):
        checked = replace(people, values=values)[suspects]
        surprise = np.zeros_like(checked.values)
        surprise[~np.isnan(checked.values)] = np.abs(split_log_odds(reference, checked.readings())[1])
        surprise = surprise.reshape(len(suspects), -1)
        inconsistent = surprise.max(axis=1) > MAX_SDS_FROM_PREDICTION
        suspects = suspects[inconsistent]
        values.reshape(len(values), -1)[suspects, surprise.argmax(axis=1)[inconsistent]] = np.nan
    return replace(people, values=values)


def _median(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else 0.0
