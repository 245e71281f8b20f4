"""Run the registered methods on a batch, giving each the values that it may read."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.published_results import PublishedColumns
from fieldsex.assessment.screening import build_readings
from fieldsex.methods.method import Method, Target
from fieldsex.methods.readings import KEY_NUMBER, SIDE_NUMBER, Readings
from fieldsex.methods.registry import list_methods
from fieldsex.methods.sex_results import SexResults
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Condition
from fieldsex.records.observations import find_scale
from fieldsex.results import RangeEstimate


def run_sex_methods(batch: Batch, condition: Condition, adult_scores: Readings | None) -> PublishedColumns:
    """Return what each published method says of the groups that it can score in this condition."""
    results = {}
    sizes = batch.readings.get(condition)
    with_scores = _join_readings(sizes, adult_scores) if sizes and adult_scores else sizes or adult_scores
    for method in list_methods("sex"):
        readings = with_scores if method.reads_scores else sizes
        if readings and condition in method.conditions:
            results[method.name] = SexResults.collect(method.score(readings, batch.thresholds))
    return PublishedColumns(len(batch.groups), results)


def _join_readings(*parts: Readings) -> Readings:
    rows = [np.column_stack([part.person, part.fragment, part.key, part.side, 0 * part.key]) for part in parts]
    return build_readings(parts[0].people, np.concatenate(rows), np.concatenate([part.value for part in parts]))[0]


def estimate_ranges(batch: Batch, target: Target) -> dict[int, RangeEstimate]:
    """Return each group's age or stature, from the first method in the registry's order that gives one."""
    estimates: dict[int, RangeEstimate] = {}
    for method in list_methods(target):
        for condition in method.conditions:
            for group, result in _run_method(batch, method, condition):
                if isinstance(result, RangeEstimate):
                    estimates.setdefault(group, result)
    return estimates


def _run_method(batch: Batch, method: Method, condition: Condition) -> Iterator[tuple[int, object]]:
    if condition in method.conditions and (readings := _select_readings(batch, method, condition)):
        yield from method.score(readings, batch.thresholds)


def _select_readings(batch: Batch, method: Method, condition: Condition) -> Readings | None:
    """Return what a method may read, or None if there is nothing.

    An age method reads everyone's sizes and scores, since what is implausible for an adult may be right for a child.
    The others read the screened sizes of adults, and adults' scores if they ask for them.
    """
    sizes = batch.readings.get(condition) if condition in SCORED_CONDITIONS else None
    if method.target != "age" and not method.reads_scores:
        return sizes
    rows = list(_list_observations(batch, condition, adult_scores_only=method.target != "age"))
    if sizes and method.target != "age":
        columns = sizes.person, sizes.fragment, sizes.key, sizes.side, sizes.value
        rows += zip(*(column.tolist() for column in columns), strict=True)
    if not rows:
        return None
    table = np.array([(*row[:4], 0) for row in rows], dtype=np.intp)
    return build_readings(len(batch.groups), table, np.array([row[4] for row in rows]))[0]


def _list_observations(
    batch: Batch, condition: Condition, adult_scores_only: bool
) -> Iterator[tuple[int, int, int, int, float]]:
    """Yield (group, piece, key, side, value). Repeats are combined by their scale, and dropped if they contradict."""
    pieces = ((number, piece) for number, group in enumerate(batch.groups) for piece in group.pieces)
    for piece_number, (number, piece) in enumerate(pieces):
        is_adult = piece.age in (ADULT, ANY_AGE) and number not in batch.screened.possible_children
        if adult_scores_only and not is_adult:
            continue
        burial, repeats = batch.burials[batch.groups[number].burial], defaultdict(list)
        for fragment in piece.fragments:
            for measurement in fragment.measurements if burial.condition_of(fragment) == condition else ():
                is_wanted = MEASUREMENT_TYPES[measurement.key].is_score or not adult_scores_only
                if is_wanted and measurement.value is not None and measurement.status in SCORED_STATUSES:
                    repeats[measurement.key].append(measurement.value)
        for key, values in repeats.items():
            if (value := find_scale(key).combine(values)) is not None:
                yield number, piece_number, KEY_NUMBER[key], SIDE_NUMBER[piece.side], value
