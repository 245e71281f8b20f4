"""What each bone and tooth of one person says about age, with the typing slips in children's measurements left out."""

import math
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.commingling.adult_size import CHILD, find_outgrown_values
from fieldsex.commingling.mni import Piece, list_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import IMPLAUSIBLE
from fieldsex.methods.age_model.age_values import (
    AgeValues,
    has_child_values,
    list_adult_score_keys,
    list_fusion_keys,
    list_shaft_keys,
    number_levels,
    read_tooth,
)
from fieldsex.methods.age_model.child_age import OLDEST, YOUNGEST, load_child_age_model
from fieldsex.methods.age_model.shaft_growth import to_log_age
from fieldsex.methods.normal_model.ranges import SHRINKAGE
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Measurement
from fieldsex.records.dentition import Tooth
from fieldsex.records.observations import name_and_locate, rescale_value
from fieldsex.records.owners import list_teeth
from fieldsex.results import Flag

# The youngest, in years, who can have a value taken as an adult's: within the adults' usual range, above their
# midpoint, or the length of a whole limb bone with its ends. These are assumed.
_AGE_OF_USUAL_SIZE, _AGE_OF_LARGE_SIZE, _AGE_OF_WHOLE_LENGTH = 8.0, 11.0, 13.0
_AGE_OF_PERMANENT_TOOTH, _AGE_OF_THIRD_MOLAR = 5.0, 14.0  # the same for an erupted tooth
_AGE_OF_SEX_SCORE = 3.0  # a child's pelvis or skull is sometimes scored, but hardly an infant's
_WHOLE_LENGTHS = {f"{bone}_length" for bone in ("femur", "tibia", "fibula", "humerus", "radius", "ulna")}
_ALIKE = math.log(1.6)  # how far one child's measurements may differ in size, each against its usual value


class AgeClue(NamedTuple):
    """What one piece or one tooth says."""

    values: AgeValues = ()
    rough_values: AgeValues = ()  # of burnt, estimated or diseased shafts: enough for an age class, but not for an age
    least_age: float = 0  # in years, by what was measured or scored as an adult's, or by an erupted tooth


_Slips = dict[tuple[Fragment, Measurement], Flag]


class AgeClues(NamedTuple):
    """One person's clues, in an order that does not depend on the order of entry."""

    clues: tuple[AgeClue, ...] = ()
    sources: tuple[Piece | Tooth, ...] = ()  # one for each clue
    flags: tuple[Flag, ...] = ()  # for the values that are left out


@cache
def _list_age_keys() -> frozenset[str]:
    return list_fusion_keys() | list_shaft_keys() | list_adult_score_keys()


def has_age_evidence(burial: Burial) -> bool:
    """Say whether anything in the burial bears on age. Most burials of a table have nothing, and load no model."""
    return _has_any_key(burial.fragments, _list_age_keys()) or _has_staged_teeth(burial)


def _has_any_key(fragments: Sequence[Fragment], keys: frozenset[str]) -> bool:
    for fragment in fragments:
        for measurement in fragment.measurements:
            if measurement.key in keys:
                return True
    return False


def _has_staged_teeth(burial: Burial) -> bool:
    return bool(burial.teeth and [tooth for tooth in burial.teeth if tooth.formation or tooth.resorption])


def collect_clues(burial: Burial, pieces: Sequence[Piece], label: str = "") -> AgeClues:
    """Read these pieces as one person's, with the teeth of the individual `label`, if there is one."""
    keys = _list_age_keys()
    aged = [piece for piece in pieces if _has_any_key(piece.fragments, keys)]
    slips = _find_slips(aged)
    teeth = _list_own_teeth(burial, label) if _has_staged_teeth(burial) else []
    found: list[tuple[AgeClue, Piece | Tooth]] = [(_read_piece(burial, piece, slips), piece) for piece in aged]
    found += [(AgeClue(read_tooth(tooth)), tooth) for tooth in teeth if tooth.formation or tooth.resorption]
    if any(clue.rough_values or has_child_values(clue.values) for clue, _ in found):
        # Only beside a child's evidence does it matter what else is too old for a child.
        teeth = teeth or _list_own_teeth(burial, label)
        found = [(AgeClue(read_tooth(tooth), (), _find_least_tooth_age(tooth)), tooth) for tooth in teeth]
        for piece in pieces:
            values, rough_values, _ = _read_piece(burial, piece, slips)
            found.append((AgeClue(values, rough_values, _find_least_age(burial, piece)), piece))
    found = sorted([pair for pair in found if any(pair[0])], key=itemgetter(0))
    return AgeClues(tuple([clue for clue, _ in found]), tuple([source for _, source in found]), tuple(slips.values()))


def _list_own_teeth(burial: Burial, label: str) -> list[Tooth]:
    """A second copy of a tooth is somebody else's, and is passed over."""
    return [tooth for tooth in list_teeth(burial, label) if tooth.copy == 1] if label else []


def _read_piece(burial: Burial, piece: Piece, slips: _Slips) -> AgeClue:
    """Return a piece's age scores and shaft measurements, without the slips."""
    values, rough_values, keys = [], [], _list_age_keys()
    for fragment in piece.fragments:
        for measurement in fragment.measurements:
            if (key := measurement.key) not in keys or (value := measurement.value) is None:
                continue
            is_sure = measurement.status in SCORED_STATUSES
            if key not in list_shaft_keys():
                if is_sure and (level := number_levels(key).get(value)) is not None:
                    values.append((key, level))
            elif measurement.status != "conflict" and not (slips and (fragment, measurement) in slips):
                condition = burial.condition_of(fragment)
                if is_sure and condition not in ("calcined", "charred"):
                    values.append((key, value))
                else:
                    rough_values.append((key, value / SHRINKAGE if condition == "calcined" else value))
    return AgeClue(tuple(sorted(values)), tuple(sorted(rough_values)))


def _find_least_age(burial: Burial, piece: Piece) -> float:
    """Return the least age that a piece's adult measurements or sex scores allow, or 0."""
    usual = [measurement.key for _, measurement in find_outgrown_values(burial, piece, CHILD - 1)]
    if not usual:
        kinds = (MEASUREMENT_TYPES[m.key] for fragment in piece.fragments for m in fragment.measurements)
        has_sex_score = any(kind.is_score and kind.evidence in ("pelvis", "skull") for kind in kinds)
        return _AGE_OF_SEX_SCORE if has_sex_score else 0
    if _WHOLE_LENGTHS.intersection(usual):
        return _AGE_OF_WHOLE_LENGTH
    return _AGE_OF_LARGE_SIZE if any(find_outgrown_values(burial, piece, CHILD)) else _AGE_OF_USUAL_SIZE


def _find_least_tooth_age(tooth: Tooth) -> float:
    """Return the least age that an erupted permanent tooth allows, or 0 if its formation stage says more."""
    kind = TEETH[tooth.number]
    if kind.is_milk or tooth.formation or tooth.state not in ("in jaw", "lost in life"):
        return 0
    return _AGE_OF_THIRD_MOLAR if kind.code.endswith("M3") else _AGE_OF_PERMANENT_TOOTH


def _find_slips(pieces: Sequence[Piece]) -> _Slips:
    """Return the children's measurements that no child has, or that are ten times off this child's others."""
    shaft_keys, slips = list_shaft_keys(), {}
    sizes: list[tuple[Fragment, Measurement, float, float]] = []  # with the value, and its log against the usual one
    for fragment in list_fragments(pieces):
        for measurement in fragment.measurements:
            if measurement.key not in shaft_keys or measurement.value is None or measurement.status == "conflict":
                continue
            key, value = measurement.key, measurement.value
            low, high, usual = _tabulate_sizes()[key]
            if not low <= value <= high and measurement.status != "confirmed":
                slips[fragment, measurement] = _flag_impossible_size(fragment, measurement, value)
            elif high < math.inf and value > 0:
                sizes.append((fragment, measurement, value, math.log(value / usual)))
    logs = [size[3] for size in sizes]
    if not logs or max(logs) - min(logs) < math.log(10) - _ALIKE:
        return slips
    # The child's size is that of most values. In a tie it is the larger, since centimetres are the commoner slip.
    typical = max(logs, key=lambda one: (sum(abs(one - other) < _ALIKE for other in logs), one))
    for fragment, measurement, value, log in sizes:
        if abs(abs(log - typical) - math.log(10)) < _ALIKE and measurement.status != "confirmed":
            meant = rescale_value(value, 10 if log < typical else 0.1)
            message = flag_sentences.tenfold_child_value(*name_and_locate(fragment, measurement), value, meant)
            slips[fragment, measurement] = Flag(IMPLAUSIBLE, message, (fragment,), measurement.key, measurement, meant)
    return slips


def _flag_impossible_size(fragment: Fragment, measurement: Measurement, value: float) -> Flag:
    low, high, _ = _tabulate_sizes()[measurement.key]
    candidates = (rescale_value(value, 10.0**places) for places in (-1, 1, -2, 2, 3))
    meant = next((candidate for candidate in candidates if low <= candidate <= high), None)
    message = flag_sentences.implausible_child_value(*name_and_locate(fragment, measurement), value, meant)
    return Flag(IMPLAUSIBLE, message, (fragment,), measurement.key, measurement, meant)


@cache
def _tabulate_sizes() -> dict[str, tuple[float, float, float]]:
    """Return for each key the least and the most that any child measures, and the usual value at one year."""
    shafts = load_child_age_model().shafts
    (low,), (high,) = shafts.plausible_range(YOUNGEST, OLDEST)
    (usual,) = np.exp(shafts.curves_at(to_log_age([1.0])))
    return dict(zip(shafts.keys, zip(low.tolist(), high.tolist(), usual.tolist(), strict=True), strict=True))
