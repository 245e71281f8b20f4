"""The flags that rest on statistics: a person unlike the reference, and a bone unlike its person."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.scoring import ModelScores, split_by_reference
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.mismatch import Mismatch, find_mismatches
from fieldsex.commingling.mni import keep_measured
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import ATYPICAL
from fieldsex.methods.normal_model.log_odds import is_atypical, split_log_odds
from fieldsex.methods.readings import MEASUREMENT_KEYS, Readings
from fieldsex.records.burial import Condition
from fieldsex.results import Flag

OTHER_CONDITION: dict[Condition, Condition] = {"calcined": "unburnt", "unburnt": "calcined"}
_STANDS_OUT = 3.5  # SDs from what the rest of the skeleton predicts


def flag_mismatches(batch: Batch, condition: Condition) -> Iterator[tuple[Mismatch, Flag]]:
    """Yield each bone that fits a second person. Only the shipped references are used: the threshold is theirs."""
    readings = batch.readings[condition]
    shipped = [reference for reference in load_references() if reference.condition == condition]
    for mismatch in find_mismatches(readings.where(batch.is_pooled[readings.person]), shipped):
        pieces = [batch.pieces.list_fragments(number) for number in mismatch.fragments]
        names = [fragments[0].name for fragments in pieces]
        message = flag_sentences.mismatched_bone(
            bone=names[0],
            other_bone=names[1] if len(names) == 2 else "",
            reason=mismatch.reason,
            either_may_be=mismatch.either_may_be,
            rival="" if mismatch.rival is None else batch.pieces.list_fragments(mismatch.rival)[0].name,
            strength=mismatch.strength,
        )
        yield mismatch, Flag(mismatch.kind, message, tuple(chain(*pieces)))


def flag_atypical_groups(batch: Batch, condition: Condition, scores: ModelScores) -> Iterator[tuple[int, Flag]]:
    """Yield a flag for each group that is unlike the reference, which names the worst value if one stands out."""
    odd = {name: is_atypical(one.misfit, one.counts) for name, one in scores.by_model.items() if one.misfit is not None}
    if not (is_odd := np.any(list(odd.values()), axis=0)).any():
        return
    readings, flagged = batch.readings[condition], set()
    for reference, rows in split_by_reference(batch, condition, readings.where(is_odd[readings.person])):
        rows = rows.where(odd[reference.name][rows.person])
        surprise = split_log_odds(reference, rows)[1]
        for row in np.argsort(-np.abs(surprise)).tolist():
            if (group := int(rows.person[row])) not in flagged:
                flagged.add(group)
                yield group, _flag_atypical_value(batch, rows, row, surprise[row])


def _flag_atypical_value(batch: Batch, rows: Readings, row: int, surprise: float) -> Flag:
    worst, key = batch.pieces.list_fragments(rows.fragment[row])[0], MEASUREMENT_KEYS[rows.key[row]]
    message, group = flag_sentences.atypical_person(), rows.person[row]
    if abs(surprise) > _STANDS_OUT:
        name = f"{worst.side} {MEASUREMENT_TYPES[key].title}".strip()
        is_only_value = np.count_nonzero(rows.person == group) == 1
        advice = flag_sentences.outstanding_value(name, float(rows.value[row]), bool(surprise > 0), bool(is_only_value))
        message = message.followed_by(advice)
    others = (fragment for fragment in keep_measured(batch.groups[group].fragments) if fragment is not worst)
    return Flag(ATYPICAL, message, (worst, *others), key)


def flag_misread_condition(batch: Batch, group: int, condition: Condition) -> Flag:
    message = flag_sentences.misread_condition(condition, OTHER_CONDITION[condition])
    return Flag(ATYPICAL, message, keep_measured(batch.groups[group].fragments), "condition")
