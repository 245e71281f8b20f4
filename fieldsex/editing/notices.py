"""What the banner shows: a burial's conflicts and open flags, each with the ways to settle it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.sorting import sort_burial
from fieldsex.editing import edits
from fieldsex.editing.edits import Edit
from fieldsex.editing.joining import find_repeated_fragment, merge_repeat
from fieldsex.editing.lesions import list_distorted_bones, mark_pathological
from fieldsex.errors import FieldsexError
from fieldsex.messages import flag_kinds, flag_sentences
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.results import Assessment, Flag, format_probability
from fieldsex.storage import Conflict


class Step(Enum):
    """An answer that needs more from the screen than one key."""

    SORT = auto()
    EDIT_FRAGMENT = auto()
    ASSIGN_FRAGMENT = auto()
    EDIT_INDIVIDUAL = auto()
    EDIT_RITE = auto()
    DISMISS = auto()


class NoticeAnswer(NamedTuple):
    """One way to settle a notice."""

    label: str
    action: Callable[[], Edit] | Step | int  # an int is the index of one of a conflict's choices


class Notice(NamedTuple):
    title: str
    message: str
    answers: tuple[NoticeAnswer | None, ...]  # one for each key; None leaves a key free, so that Dismiss is always F8
    fragment: Fragment | None = None  # the one most in question
    flag: Flag | None = None
    conflict: Conflict | None = None

    @property
    def identity(self) -> object:
        """What stays the same when the burial is assessed again, although the message may change."""
        problem = self.flag or self.conflict
        return identify(problem) if problem else self.fragment


def identify(problem: Flag | Conflict) -> object:
    """Return the identity of the notice that shows a flag or a conflict."""
    return problem.identity if isinstance(problem, Flag) else problem


_EDIT = NoticeAnswer("Edit", Step.EDIT_FRAGMENT)
_SORT = NoticeAnswer("Sort into individuals", Step.SORT)
_ASSIGN = NoticeAnswer("Assign by hand", Step.ASSIGN_FRAGMENT)
_DISMISS = NoticeAnswer("Dismiss…", Step.DISMISS)


def list_suspects(flag: Flag) -> Sequence[Fragment]:
    """Return the fragment most in question or, where none is more to blame than another, all of the flag's."""
    return flag.fragments if flag.kind.blames_all_fragments else flag.fragments[:1]


def find_flagged_individual(assessment: Assessment, flag: Flag) -> str:
    """Return the label of the individual whom the flag is about, or a blank."""
    return next((estimate.individual for estimate in assessment.estimates if flag in estimate.flags), "")


def make_conflict_notice(conflict: Conflict) -> Notice:
    answers = tuple(NoticeAnswer(label, index) for index, label in enumerate(conflict.choices))
    return Notice("Conflict", conflict.message, answers, conflict=conflict)


def list_notices(
    assessment: Assessment, conflicts: Sequence[Conflict] = (), latest: Fragment | None = None
) -> list[Notice]:
    """Put notices about `latest`, the fragment just entered, first, and doubts about a value before others."""
    notices = [*map(make_conflict_notice, conflicts)]
    notices += [_make_flag_notice(assessment, flag) for flag in assessment.open_flags]
    is_duplicate = any(one.flag and one.flag.kind == flag_kinds.DUPLICATE and one.fragment is latest for one in notices)
    may_be_one_bone = not is_duplicate and assessment.burial.rite != "disarticulated"  # loose bones repeat as a rule
    if latest and may_be_one_bone and (earlier := find_repeated_fragment(assessment.burial, latest)):
        message = f"Saved as another bone, since the {earlier.name} has this measurement. If it is the same bone:"
        answers = (None, *_offer_merge(assessment.burial, earlier, latest))
        notices.append(Notice("Measured again", message, answers, latest))
    if latest and (bones := list_distorted_bones(assessment.burial, latest)):
        names = ", ".join(dict.fromkeys(MEASUREMENT_TYPES[value.key].name for _, values in bones for value in values))
        if len(bones) == 1:
            message = f"The {latest.name} has a lesion. If that has changed its {names}, keep it out of the estimates:"
        else:
            listed = " and the ".join(bone.name for bone, _ in bones)
            message = f"The {listed} have a lesion. If that has changed their {names}, keep them out of the estimates:"
        mark = NoticeAnswer("Mark as pathological", partial(mark_pathological, assessment.burial, bones))
        notices.append(Notice("Lesion on a measured bone", message, (mark,), latest))

    def rank(notice: Notice) -> tuple[bool, bool]:
        fragments = notice.flag.fragments if notice.flag else (notice.fragment,)
        return not edits.is_among(latest, fragments), not (notice.flag and notice.flag.measurement)

    return sorted(notices, key=rank)


def _offer_merge(burial: Burial, earlier: Fragment, later: Fragment) -> tuple[NoticeAnswer, NoticeAnswer]:
    merge = partial(merge_repeat, burial, earlier, later)
    return NoticeAnswer("Second take", partial(merge, False)), NoticeAnswer("Correction", partial(merge, True))


def _make_flag_notice(assessment: Assessment, flag: Flag) -> Notice:
    """Any flag can be dismissed, and its fragment edited. Some kinds have a quicker answer too."""
    burial, message = assessment.burial, str(flag.message)
    fragment = flag.fragments[0] if flag.fragments else None
    edit = _EDIT if fragment else None
    answers: tuple[NoticeAnswer | None, ...] = (None, None, edit)
    if flag.kind == flag_kinds.IMPLAUSIBLE and (take := flag.measurement):
        keep = NoticeAnswer(f"Keep {take.value:g}", partial(edits.confirm_value, burial, take))
        may_keep = keep if MEASUREMENT_TYPES[take.key].evidence != "child_age" else None  # no child is that size
        answers = (None, may_keep, edit)
        if meant := flag.suggestion:
            answers = (
                NoticeAnswer(f"Yes, {meant:g}", partial(_accept_suggestion, assessment, take, meant)),
                may_keep,
                edit,
            )
    elif flag.kind == flag_kinds.DUPLICATE and fragment and (earlier := find_repeated_fragment(burial, fragment)):
        message += " Or is it a second take, or a correction?"
        answers = (_SORT, *_offer_merge(burial, earlier, fragment))
    elif flag.message.code == flag_sentences.outgrown_bone.code and len(assessment.estimates) == 1:
        answers = (NoticeAnswer("It is an adult's", partial(_mark_bone_adult, assessment, flag)), None, edit)
    elif flag.message.code == flag_sentences.contradicted_condition.code:
        answers = (NoticeAnswer("Record the rite", Step.EDIT_RITE), None, edit)
    elif flag.kind == flag_kinds.SEX_CONFLICT:
        answers = (NoticeAnswer("Review the evidence", Step.EDIT_INDIVIDUAL), _ASSIGN if fragment else None, edit)
    elif flag.kind == flag_kinds.POSSIBLE_CHILD:
        individual = find_flagged_individual(assessment, flag)
        adult = NoticeAnswer("It is an adult", partial(_mark_adult, burial, individual, flag.fragments))
        answers = (
            adult,
            NoticeAnswer("Record the age", Step.EDIT_INDIVIDUAL if individual else Step.EDIT_FRAGMENT),
            edit,
        )
    elif flag.suggests_second_person:
        answers = (_SORT, _ASSIGN, edit)
    return Notice(flag.kind.label.capitalize(), message, (*answers, _DISMISS), fragment, flag)


def _accept_suggestion(assessment: Assessment, take: Measurement, meant: float) -> Edit:
    """Correct the value. If it was exchanged with another, correct that one too."""
    for flag in assessment.open_flags:
        other = flag.measurement
        if (
            other
            and flag.suggestion
            and other.key != take.key
            and (other.value, flag.suggestion) == (meant, take.value)
        ):
            return edits.correct_values(assessment.burial, (take, meant), (other, flag.suggestion))
    return edits.correct_values(assessment.burial, (take, meant))


def _mark_bone_adult(assessment: Assessment, flag: Flag) -> Edit:
    """Set an adult-sized bone apart from a child.

    Where only another bone gave the child's age, the individual becomes the adult and keeps the bones with no age.
    """
    burial, bone, person = assessment.burial, flag.fragments[0], assessment.estimates[0]
    if bone.age or bone.individual or (person.record and person.record.age):
        after = edits.replace_fragment(burial, bone, replace(bone, age="adult", individual=""))
        return Edit(after, f"The {bone.name} is adult")
    return _mark_adult(burial, person.individual, ())


def _mark_adult(burial: Burial, individual: str, bones: Sequence[Fragment]) -> Edit:
    """Record the individual as adult or, where the bones are nobody's, the bones themselves."""
    if individual:
        return Edit(edits.update_individual(burial, individual, age="adult"), f"Individual {individual} is adult")
    for bone in bones:
        burial = edits.replace_fragment(burial, bone, replace(bone, age="adult"))
    return Edit(burial, f"Adult: {', '.join(bone.name for bone in bones)}")


def sort_into_individuals(burial: Burial) -> Edit:
    """Assign the fragments as `fieldsex sort` proposes. The remark names the least certain one."""
    sorting = sort_burial(burial)
    after = sorting.applied()
    if after == burial or len(sorting.individuals) < 2:
        raise FieldsexError(" ".join(["Sorting finds nobody to set apart.", *sorting.notes]), "Assign by hand instead.")
    placed = [placement for placement in sorting.placements if placement.individual]
    summary = f"Sort {len(placed)} of {len(sorting.placements)} fragments into {len(sorting.individuals)} individuals"
    remarks: list[str] = list(sorting.notes)
    weakest = min(placed, key=lambda placement: placement.probability, default=None)
    if weakest and weakest.probability < 0.99:
        remarks.insert(0, f"Least sure: the {weakest.fragment.name}, {format_probability(weakest.probability)}.")
    return Edit(after, summary, " ".join(remarks))
