"""What a burial asks of the osteologist now: its conflicts and open flags, each with the ways to settle it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.note_flags import IMPLIED_CONDITION
from fieldsex.assessment.sorting import sort_burial
from fieldsex.editing import edits
from fieldsex.editing.edits import Edit
from fieldsex.editing.joining import as_one_bone, repeated_by
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment
from fieldsex.reports.phrases import flag_name
from fieldsex.results import Assessment, Flag, format_probability
from fieldsex.storage import Conflict

AMONG_EQUALS = ("duplicate", "pair_mismatch")  # flags in which no fragment is more to blame than another

Question = Literal["sort", "edit", "assign", "people", "rite", "dismiss"]


class Choice(NamedTuple):
    label: str
    answer: Callable[[], Edit] | Question | int  # an edit, something more to ask, or one of a conflict's choices


class Notice(NamedTuple):
    title: str
    message: str
    choices: tuple[Choice | None, ...]  # a gap keeps each kind of answer on its own key
    fragment: Fragment | None = None
    flag: Flag | None = None
    conflict: Conflict | None = None


def conflict_notice(conflict: Conflict) -> Notice:
    choices = tuple(Choice(label, place) for place, label in enumerate(conflict.choices))
    return Notice("Conflict", conflict.message, choices, conflict=conflict)


def list_notices(
    assessment: Assessment, conflicts: Sequence[Conflict] = (), latest: Fragment | None = None
) -> list[Notice]:
    """Those about the fragment that was just entered come first, and doubts about its values before all."""
    found = [_flag_notice(assessment, flag) for flag in assessment.open_flags]
    if latest and not any(n.flag and n.flag.kind == "duplicate" and n.fragment is latest for n in found):
        found += _unflagged_repeat(assessment.burial, latest)

    def urgency(notice: Notice) -> tuple[bool, bool]:
        about = notice.flag.fragments if notice.flag else (notice.fragment,)
        return not any(fragment is latest for fragment in about), not (notice.flag and notice.flag.measurement)

    return sorted([*map(conflict_notice, conflicts), *found], key=urgency)


def _unflagged_repeat(burial: Burial, latest: Fragment) -> Iterator[Notice]:
    if earlier := repeated_by(burial, latest):
        message = f"Saved as another bone, since the {earlier.name} has this measurement. If it is the same bone:"
        yield Notice("Measured again", message, (None, *_one_bone(burial, earlier, latest)), latest)


def _one_bone(burial: Burial, earlier: Fragment, later: Fragment) -> tuple[Choice, Choice]:
    join = partial(as_one_bone, burial, earlier, later)
    return Choice("Second take", partial(join, False)), Choice("Correction", partial(join, True))


def _flag_notice(assessment: Assessment, flag: Flag) -> Notice:
    burial, message = assessment.burial, flag.message
    fragment = flag.fragments[0] if flag.fragments else None
    edit, sort = Choice("Edit", "edit"), Choice("Sort into individuals", "sort")
    choices: tuple[Choice | None, ...] = (None, None, edit)
    if flag.kind == "implausible" and flag.measurement:
        keep = Choice(f"Keep {flag.measurement.value:g}", partial(edits.confirmed, burial, flag.measurement))
        meant = Choice(f"Yes, {flag.suggestion:g}", partial(_as_meant, assessment, flag)) if flag.suggestion else None
        choices = (meant, keep, edit)
    elif flag.kind == "duplicate" and fragment and (earlier := repeated_by(burial, fragment)):
        message += " Or is it a second take, or a correction?"
        choices = (sort, *_one_bone(burial, earlier, fragment))
    elif (flag.kind, flag.subject) == ("age_conflict", "size") and len(assessment.estimates) == 1:
        choices = (Choice("It is an adult's", partial(_as_adult, assessment, flag)), None, edit)
    elif flag.subject == IMPLIED_CONDITION:
        choices = (Choice("Record the rite", "rite"), None, edit)
    elif flag.kind == "sex_conflict":
        choices = (Choice("Review the evidence", "people"), Choice("Assign by hand", "assign"), edit)
        choices = choices if fragment else (choices[0], None, None)
    elif flag.kind == "possible_child":
        person = next((one.individual for one in assessment.estimates if flag in one.flags), "")
        adult = Choice("It is an adult", partial(_aged_adult, burial, person, flag))
        choices = (adult, Choice("Record the age", "people" if person else "edit"), edit if fragment else None)
    elif flag.kind in ("duplicate", "age_conflict", "condition_conflict", "pair_mismatch", "size_mismatch"):
        choices = (sort, Choice("Assign by hand", "assign"), edit)
    return Notice(flag_name(flag).capitalize(), message, (*choices, Choice("Dismiss", "dismiss")), fragment, flag)


def _as_meant(assessment: Assessment, flag: Flag) -> Edit:
    """Two values that were exchanged are put right together."""
    takes = [(f.measurement, f.suggestion) for f in assessment.open_flags if f.measurement and f.suggestion]
    [(take, meant)] = [pair for pair in takes if pair[0] is flag.measurement]
    partner = [
        (other, its)
        for other, its in takes
        if (other.value, its) == (meant, take.value) and MEASUREMENT_TYPES[other.key] != MEASUREMENT_TYPES[take.key]
    ]
    return edits.corrected(assessment.burial, (take, meant), *partner[:1])


def _as_adult(assessment: Assessment, flag: Flag) -> Edit:
    """Where only another bone gave the age, the individual is the adult, and keeps the bones that have no age."""
    burial, bone, person = assessment.burial, flag.fragments[0], assessment.estimates[0]
    if bone.age or bone.individual or (person.record and person.record.age):
        return Edit(edits.swapped(burial, bone, replace(bone, age="adult", individual="")), f"The {bone.name} is adult")
    return Edit(
        edits.with_individual(burial, person.individual, age="adult"), f"Individual {person.individual} is adult"
    )


def _aged_adult(burial: Burial, individual: str, flag: Flag) -> Edit:
    """The individual takes the age, or the bones themselves where they are nobody's."""
    if individual:
        return Edit(edits.with_individual(burial, individual, age="adult"), f"Individual {individual} is adult")
    for bone in flag.fragments:
        burial = edits.swapped(burial, bone, replace(bone, age="adult"))
    return Edit(burial, f"Adult: {', '.join(bone.name for bone in flag.fragments)}")


def sorted_out(burial: Burial) -> Edit:
    sorting = sort_burial(burial)
    after = sorting.applied()
    if after == burial or len(sorting.individuals) < 2:
        raise FieldsexError(" ".join(["Sorting finds nobody to set apart.", *sorting.notes]), "Assign by hand instead.")
    placed = [placement for placement in sorting.placements if placement.individual]
    summary = f"Sort {len(placed)} of {len(sorting.placements)} fragments into {len(sorting.individuals)} individuals"
    unsure = sorted((one for one in placed if one.probability < 0.99), key=lambda one: one.probability)
    doubt = [f"Least sure: the {one.fragment.name}, {format_probability(one.probability)}." for one in unsure[:1]]
    return Edit(after, summary, " ".join([*doubt, *sorting.notes]))
