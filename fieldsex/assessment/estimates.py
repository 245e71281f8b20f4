"""Put a batch's scores and flags together as one Assessment for each burial."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fieldsex.assessment.batch import Batch, unreadable_age
from fieldsex.assessment.note_flags import IMPLIED_CONDITION
from fieldsex.assessment.scoring import Scored
from fieldsex.assessment.sex_conflict import sex_conflict_flags
from fieldsex.commingling.individuals import Person
from fieldsex.formatting import join_first_few
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.methods.registry import run_methods
from fieldsex.parsing.ages import ADULT, ANY_AGE, format_age_classes
from fieldsex.records.burial import SCORED_STATUSES, Burial, Condition, Fragment
from fieldsex.records.site import Site
from fieldsex.results import (
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Estimate,
    Flag,
    MethodResult,
    PartialEstimate,
    choose_sex_word,
    format_sex_with_probability,
)

# Each set of references, at the number that has a bit for each of them.
_USED = [
    tuple(name for at, name in enumerate(REFERENCE_NAMES) if bits >> at & 1)
    for bits in range(1 << len(REFERENCE_NAMES))
]


class Answer(NamedTuple):
    """One group's result in one condition."""

    sex: str
    p_male: float | None
    condition: Condition
    n_measurements: int = 0
    references: tuple[str, ...] = ()
    calibrated: bool = False
    published: Mapping[str, MethodResult] = {}
    separation: float = 0


def answers(batch: Batch, scored: Mapping[Condition, Scored], method: str) -> dict[int, list[Answer]]:
    """For each group that has any: its answer in each condition, the best-founded first."""
    found = defaultdict(list)
    thresholds = [batch.burials[group.burial].site.threshold for group in batch.groups]
    for condition, scores in scored.items():
        columns = (
            scores.p_male,
            scores.count.sum(axis=1).astype(int),
            (scores.count > 0) @ (1 << np.arange(len(REFERENCE_NAMES))),
            scores.calibrated.any(axis=1),
            scores.separation.max(axis=1),
        )
        others = run_methods(batch.readings[condition], condition, thresholds)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for group, (p, count, used, calibrated, separation) in enumerate(rows):
            if method in others[group]:
                sex, p, calibrated = others[group][method].sex, others[group][method].p_male, False
            elif count and method == "fieldsex":
                sex = choose_sex_word(p, thresholds[group])
            elif count or others[group]:
                sex, p, calibrated = NOT_ASSESSABLE, None, False
            else:
                continue
            found[group].append(Answer(sex, p, condition, count, _USED[used], calibrated, others[group], separation))
            if len(found[group]) > 1:
                found[group].sort(key=lambda answer: (answer.sex == NOT_ASSESSABLE, -answer.separation))
    return found


def assessments(
    batch: Batch, answered: Mapping[int, list[Answer]], flags: Mapping[int, list[Flag]], method: str
) -> Iterator[Assessment]:
    groups_of: dict[int, list[int]] = defaultdict(list)  # by the person's identity; a stray's by its burial's
    for number, group in enumerate(batch.groups):
        groups_of[id(group.person or batch.partings[group.burial])].append(number)
    for burial, parting in zip(batch.burials, batch.partings, strict=True):
        estimates = []
        animals = {fragment.species for fragment in burial.fragments if fragment.species}
        for person in parting.people:
            groups = groups_of[id(person)]
            raised = [*person.flags, *_age_flags(person), *(flag for n in groups for flag in flags.get(n, ()))]
            if person.label and not person.mixed:
                estimate = _pooled(burial, person, answered.get(groups[0], ()), method, raised)
            else:
                parts = [(batch.groups[n].pieces[0].fragments, answered.get(n)) for n in groups]
                estimate = _unpooled(burial, person, parts, method)
            if animals and person is parting.people[-1]:
                estimate = _with_animals(estimate, animals)
            raised += sex_conflict_flags(estimate)
            if raised:
                estimate = replace(
                    estimate, flags=apply_dismissals(burial, (_with_parts(f, estimate, burial) for f in raised))
                )
            estimates.append(estimate)
        every = [flag for estimate in estimates for flag in estimate.flags]
        if len(estimates) > 1:  # people who parted by age share the flag that says so
            every = list({(flag.message, *map(id, flag.fragments)): flag for flag in every}.values())
        if parting.strays:
            every += apply_dismissals(burial, (flag for n in groups_of[id(parting)] for flag in flags.get(n, ())))
        yield Assessment(burial, tuple(estimates), parting.mni, parting.counts, tuple(every))


def apply_dismissals(burial: Burial, flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """The flags, each with the dismissal that still holds for it."""
    if not burial.dismissals:
        return tuple(flags)
    dismissals = {dismissal.evidence: dismissal for dismissal in burial.dismissals}
    return tuple(replace(flag, dismissal=dismissals.get(flag.evidence)) for flag in flags)


def _pooled(burial: Burial, person: Person, found: Sequence[Answer], method: str, flags: Sequence[Flag]) -> Estimate:
    fragments = person.fragments
    best = found[0] if found else Answer(NOT_ASSESSABLE, None, _condition(burial, fragments))
    others, parts = best.published, []
    if len(found) > 1:
        others = {**found[1].published, **others}
        for answer in found:
            own = tuple(fragment for fragment in fragments if burial.condition_of(fragment) == answer.condition)
            parts.append(PartialEstimate(f"{answer.condition} bone", own, answer.condition, answer.sex, answer.p_male))
    notes: tuple[str, ...] = ()
    if best.sex == NOT_ASSESSABLE:
        notes = (f"no measurement that {method} reads" if found else _why_not(burial, person, flags),)
    else:
        if person.age == ANY_AGE:
            notes += ("adult assumed",)
        if parts:
            notes += (f"from the {best.condition} bone",)
        if method != "fieldsex" and _adjusted(burial.site):
            notes += ("as published: no prior, region, calibration or own reference",)
    return Estimate(
        person.label,
        best.sex,
        best.p_male,
        method,
        best.condition,
        best.n_measurements,
        fragments,
        published=others,
        parts=tuple(parts),
        age=format_age_classes(person.age),
        notes=notes,
        references=best.references,
        calibrated=best.calibrated,
        record=person.record,
    )


def _unpooled(
    burial: Burial, person: Person, pieces: Sequence[tuple[tuple[Fragment, ...], list[Answer] | None]], method: str
) -> Estimate:
    found = [
        (own, alone[0] if alone else Answer(NOT_ASSESSABLE, None, _condition(burial, own))) for own, alone in pieces
    ]
    why = "the bones cannot be one person's" if person.mixed else "not assigned to an individual"
    return Estimate(
        person.label,
        MIXED if person.mixed else NOT_ASSESSABLE,
        None,
        method,
        _condition(burial, person.fragments),
        sum(answer.n_measurements for _, answer in found),
        person.fragments,
        parts=tuple(
            PartialEstimate(own[0].name, own, answer.condition, answer.sex, answer.p_male) for own, answer in found
        ),
        age=format_age_classes(person.age),
        notes=(f"{why}, so each bone is estimated alone" if person.pieces else "no fragments",),
        references=tuple(name for name in REFERENCE_NAMES if any(name in answer.references for _, answer in found)),
        calibrated=any(answer.calibrated for _, answer in found),
        record=person.record,
    )


def _with_animals(estimate: Estimate, species: set[str]) -> Estimate:
    note = f"animal bone ({join_first_few(sorted(species))}) is neither scored nor counted"
    return replace(estimate, notes=(*estimate.notes, note) if estimate.fragments else (note,))


def _adjusted(site: Site) -> bool:
    return bool(site.region or site.calibrated or site.reference or site.prior_male != 0.5)


def _with_parts(flag: Flag, estimate: Estimate, burial: Burial) -> Flag:
    """Add to a certain flag how each of its few fragments, or each condition, looks alone."""
    shown = [part for part in estimate.parts if part.p_male is not None]
    if flag.kind == "duplicate" and len(flag.fragments) <= 4:
        shown = [part for part in shown if any(own is other for own in part.fragments for other in flag.fragments)]
    elif flag.kind != "condition_conflict" or flag.subject == IMPLIED_CONDITION or estimate.sex == MIXED:
        return flag
    looks = (
        f"{_short(part)} looks {format_sex_with_probability(part.p_male, burial.site.threshold)}" for part in shown
    )
    return replace(flag, message=f"{flag.message} Alone, {'; '.join(looks)}.") if shown else flag


def _short(part: PartialEstimate) -> str:
    first = part.fragments[0]
    if part.name != first.name:
        return f"the {part.name}"
    values = [f"{take.value:g}" for take in first.measurements if take.value is not None]
    number = f"fragment {first.number}" if first.number.isdigit() else first.number
    return number or first.source or (f"the one of {values[0]}" if values else first.name)


def _age_flags(person: Person) -> list[Flag]:
    if not (age := unreadable_age(person)):
        return []
    message = f"“{age}” is not an age, so nothing is scored. Write years (30-40, 50+) or a class, such as adult."
    return [Flag("unreadable", message, person.fragments[:1], f"age {age}")]


def _condition(burial: Burial, fragments: Sequence[Fragment]) -> Condition:
    """The commonest."""
    conditions = [burial.condition_of(fragment) for fragment in fragments or (Fragment("unidentified"),)]
    return max(sorted(set(conditions), reverse=True), key=conditions.count)


def _why_not(burial: Burial, person: Person, flags: Sequence[Flag]) -> str:
    if unreadable_age(person):
        return "the age cannot be read"
    if any(flag.kind == "possible_child" for flag in flags):
        return "possibly a child: record the age"
    if any(flag.subject == IMPLIED_CONDITION for flag in flags):
        return "the condition is in doubt: record the rite"
    if person.age not in (ANY_AGE, ADULT):
        return f"{format_age_classes(person.age)}: only adults are scored"
    takes = [(burial.condition_of(fragment), take) for fragment in person.fragments for take in fragment.measurements]
    conditions = {condition for condition, take in takes if take.status in SCORED_STATUSES}
    if not takes:
        has_strays = any(fragment.stray and fragment.measurements for fragment in burial.fragments)
        return "stray bone is not scored" if has_strays else "no measurements"
    if not conditions:
        return f"{' or '.join(sorted({take.status for _, take in takes}))} values are not scored"
    if conditions <= {"charred", ""}:
        return "charred bone is not scored" if "charred" in conditions else "no condition is recorded"
    return "no plausible measurement that the reference for this condition covers"
