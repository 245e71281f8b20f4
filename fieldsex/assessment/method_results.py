"""Run the registered methods on a batch, giving each the values that it may read."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.published_results import PublishedColumns, PublishedResults
from fieldsex.methods.method import Method, Target
from fieldsex.methods.readings import KEY_NUMBER, Readings
from fieldsex.methods.registry import list_methods
from fieldsex.methods.sex_results import SexResults
from fieldsex.progress import checkpoint
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Condition
from fieldsex.records.observations import find_scale
from fieldsex.results import RangeEstimate

_AT_ONCE = 5000  # groups, which bounds the memory


def run_sex_methods(batch: Batch, condition: Condition) -> Iterator[PublishedResults | None]:
    """Yield for each group what the published methods say of it in this condition, or None if they say nothing."""
    nothing = Readings.empty(len(batch.groups))
    numbers = list(range(min(len(batch.groups), _AT_ONCE)))  # the results of all the runs share these objects
    runs = (rows.get(condition, nothing).split(_AT_ONCE) for rows in (batch.readings, batch.screened.scores))
    for (first, sizes), (_, scores) in zip(*runs, strict=True):
        with_scores = _join_readings(sizes, scores) if len(scores.key) else sizes
        thresholds, results = batch.thresholds[first : first + _AT_ONCE], {}
        for method in list_methods("sex"):
            readings = with_scores if method.reads_scores else sizes
            if len(readings.key) and condition in method.conditions:
                checkpoint()
                results[method.name] = SexResults.collect(method.score(readings, thresholds))
        columns = PublishedColumns(sizes.people, results)
        for group, has_any in zip(numbers, columns.has_any.tolist(), strict=False):
            yield PublishedResults(columns, group) if has_any else None


def _join_readings(*parts: Readings) -> Readings:
    rows = Readings.concatenate(parts)
    return Readings.from_rows(rows.people, rows.person, rows.fragment, rows.key, rows.side, rows.value)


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
    group, piece, key, side, value = map(np.array, zip(*rows, strict=True))
    return Readings.from_rows(len(batch.groups), group, piece, key, side, value)


def _list_observations(
    batch: Batch, condition: Condition, adult_scores_only: bool
) -> Iterator[tuple[int, int, int, int, float]]:
    """Yield (group, piece, key, side, value). Repeats are combined by their scale, and dropped if they contradict."""
    columns = (column.tolist() for column in (batch.pieces.group, batch.pieces.side, batch.pieces.is_adult))
    for piece, (number, side, is_adult) in enumerate(zip(*columns, strict=True)):
        if adult_scores_only and (not is_adult or number in batch.possible_children):
            continue
        burial, repeats = batch.burials[batch.groups[number].burial], defaultdict(list)
        for fragment in batch.pieces.list_fragments(piece):
            for measurement in fragment.measurements if burial.condition_of(fragment) == condition else ():
                is_wanted = MEASUREMENT_TYPES[measurement.key].is_score or not adult_scores_only
                if is_wanted and measurement.value is not None and measurement.status in SCORED_STATUSES:
                    repeats[measurement.key].append(measurement.value)
        for key, values in repeats.items():
            if (value := find_scale(key).combine(values)) is not None:
                yield number, piece, KEY_NUMBER[key], side, value
