"""The flags that rest on statistics: a person unlike the reference, and a bone unlike its person."""

from collections.abc import Iterator

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.scoring import Scored, by_reference
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.mismatch import Mismatch, find_mismatches
from fieldsex.commingling.mni import list_fragments, list_measured_fragments
from fieldsex.methods.normal_model.log_odds import is_atypical, split_log_odds
from fieldsex.methods.readings import MEASUREMENT_KEYS, Readings
from fieldsex.records.burial import Condition, Fragment
from fieldsex.results import Flag

OTHER: dict[Condition, Condition] = {"calcined": "unburnt", "unburnt": "calcined"}
_STANDS_OUT = 3.5  # SDs from what the rest of the skeleton predicts


def mismatch_flags(batch: Batch, condition: Condition) -> Iterator[tuple[Mismatch, Flag]]:
    """These always use the shipped references, for which their threshold was set."""
    readings = batch.readings[condition]
    checked = np.array([group.pooled for group in batch.groups])
    shipped = [reference for reference in load_references() if reference.condition == condition]
    for mismatch in find_mismatches(readings.where(checked[readings.person]), shipped):
        pieces = [batch.screened.pieces[number] for number in mismatch.fragments]
        suspect = pieces[0].fragments[0].name
        partner = f"the {pieces[1].fragments[0].name}" if len(pieces) == 2 else "the rest"
        message = f"The {suspect} does not match {partner}. {mismatch.why} "
        if mismatch.rival is not None:
            message += f"The {batch.screened.pieces[mismatch.rival].fragments[0].name} is nearly as suspect. "
        yield mismatch, Flag(mismatch.kind, message + mismatch.strength, list_fragments(pieces))


def atypical_flags(batch: Batch, condition: Condition, scored: Scored) -> Iterator[tuple[int, Flag]]:
    """At most one for each group, naming the value that fits worst where one stands out."""
    readings, odd = batch.readings[condition], is_atypical(scored.misfit, scored.count)
    flagged = set()
    for at, reference, rows in by_reference(batch, condition, readings.where(odd.sum(axis=1)[readings.person] > 0)):
        rows = rows.where(odd[rows.person, at])
        surprise = split_log_odds(reference, rows)[1]
        for row in np.argsort(-np.abs(surprise)).tolist():
            if (group := int(rows.person[row])) not in flagged:
                flagged.add(group)
                yield group, _atypical(batch, rows, row, surprise[row])


def _atypical(batch: Batch, rows: Readings, row: int, surprise: float) -> Flag:
    worst, key = batch.screened.pieces[rows.fragment[row]].fragments[0], MEASUREMENT_KEYS[rows.key[row]]
    message = "These measurements are unlike those of the reference people, so trust the probability less."
    if abs(surprise) > _STANDS_OUT:
        what = f"{worst.side} {MEASUREMENT_TYPES[key].title}".strip()
        message += f" Check the {what} ({rows.value[row]:g}): it is {'large' if surprise > 0 else 'small'}"
        message += " for the rest." if np.count_nonzero(rows.person == rows.person[row]) > 1 else " for an adult."
    return Flag("atypical", message, _first(worst, list_measured_fragments(batch.groups[rows.person[row]].pieces)), key)


def misread_flag(batch: Batch, group: int, condition: Condition) -> Flag:
    message = (
        f"This site's bones are recorded as {condition}, but their sizes fit {OTHER[condition]} bone far better. "
        "If the condition is wrong, so is the estimate."
    )
    return Flag("atypical", message, list_measured_fragments(batch.groups[group].pieces), "condition")


def _first(first: Fragment, fragments: tuple[Fragment, ...]) -> tuple[Fragment, ...]:
    return first, *(fragment for fragment in fragments if fragment is not first)
