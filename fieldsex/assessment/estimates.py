"""Put a batch's results and flags together as one Assessment for each burial."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch, find_unreadable_age
from fieldsex.assessment.group_results import GroupResult
from fieldsex.assessment.inventory_flags import flag_absent_bones, flag_uncounted_bones
from fieldsex.assessment.method_results import estimate_ranges
from fieldsex.assessment.sex_conflict import flag_sex_conflict
from fieldsex.assessment.weight_flags import flag_weights
from fieldsex.commingling.individuals import Person
from fieldsex.messages import Message, flag_sentences, note_sentences
from fieldsex.messages.flag_kinds import DUPLICATE, POSSIBLE_CHILD, UNREADABLE
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.parsing.ages import ADULT, ANY_AGE, format_age_classes
from fieldsex.records.burial import SCORED_STATUSES, Burial, Condition, Fragment
from fieldsex.records.site import Site
from fieldsex.results import (
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Estimate,
    Flag,
    PartialEstimate,
    format_sex_with_probability,
)

_ADULT_ASSUMED = note_sentences.adult_assumed()  # most estimates have it, so they share one
_MOST_FRAGMENTS_DESCRIBED = 4  # a `duplicate` flag with more does not say how each looks alone


def build_assessments(
    batch: Batch, results: Mapping[int, list[GroupResult]], flags: Mapping[int, list[Flag]], method: str
) -> Iterator[Assessment]:
    """Yield each burial's assessment. `results` and `flags` are by the number of the group."""
    groups_by_person: dict[tuple[int, str | None], list[int]] = defaultdict(list)  # strays have None for a label
    for number, group in enumerate(batch.groups):
        groups_by_person[group.burial, group.person.label if group.person else None].append(number)
    ages, statures = estimate_ranges(batch, "age"), estimate_ranges(batch, "stature")

    for place, (burial, assignment) in enumerate(zip(batch.burials, batch.assignments, strict=True)):
        estimates = []
        for person in assignment.people:
            groups = groups_by_person[place, person.label]
            raised = [*person.flags, *_flag_unreadable_age(person), *(f for n in groups for f in flags.get(n, ()))]
            if person.label and not person.mixed:
                (pooled,) = groups
                estimate = _estimate_person(burial, person, results.get(pooled, ()), method, raised)
                if pooled in ages or pooled in statures:
                    estimate = replace(estimate, age_estimate=ages.get(pooled), stature_cm=statures.get(pooled))
            else:
                pieces = [(batch.groups[n].pieces[0].fragments, results.get(n)) for n in groups]
                estimate = _estimate_each_piece(burial, person, pieces, method)
            if raised := raised + flag_sex_conflict(estimate):
                described = (_add_estimates_alone(flag, estimate, burial.site.threshold) for flag in raised)
                estimate = replace(estimate, flags=apply_dismissals(burial, described))
            estimates.append(estimate)
        if species := {fragment.species for fragment in burial.fragments if fragment.species}:
            estimates[-1] = _note_animal_bone(estimates[-1], species)
        burial_flags: tuple[Flag, ...] = ()
        if assignment.strays:
            burial_flags = apply_dismissals(
                burial, (f for n in groups_by_person[place, None] for f in flags.get(n, ()))
            )
        if burial.weights:
            burial_flags += apply_dismissals(burial, flag_weights(burial, assignment.mni))
        if burial.rite == "disarticulated":
            burial_flags += apply_dismissals(burial, flag_uncounted_bones(burial, assignment.mni))
        if burial.inventories:
            burial_flags += apply_dismissals(burial, flag_absent_bones(burial, estimates))
        all_flags = (*_merge_flags(estimates), *burial_flags)
        yield Assessment(burial, tuple(estimates), assignment.mni, assignment.counts, all_flags, burial_flags)


def apply_dismissals(burial: Burial, flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """Return the flags, each with the dismissal that still holds for it."""
    if not burial.dismissals:
        return tuple(flags)
    dismissals = {dismissal.evidence: dismissal for dismissal in burial.dismissals}
    return tuple(replace(flag, dismissal=dismissals.get(flag.evidence)) for flag in flags)


def _merge_flags(estimates: Sequence[Estimate]) -> list[Flag]:
    """List the estimates' flags. People who were told apart by age share the flag that says so: it is listed once."""
    merged = list(estimates[0].flags)
    for estimate in estimates[1:]:
        earlier = {flag.identity for flag in merged} if estimate.flags else set()
        merged += [flag for flag in estimate.flags if flag.identity not in earlier]
    return merged


def _estimate_person(
    burial: Burial, person: Person, results: Sequence[GroupResult], method: str, flags: Sequence[Flag]
) -> Estimate:
    """Estimate an individual from all of their bone. With two conditions, the better founded one is the headline."""
    fragments = person.fragments
    best = results[0] if results else GroupResult(NOT_ASSESSABLE, None, _find_commonest_condition(burial, fragments))
    published, parts = best.published, []
    if len(results) > 1:
        published = {**results[1].published, **published}
        for result in results:
            own = tuple(fragment for fragment in fragments if burial.condition_of(fragment) == result.condition)
            parts.append(PartialEstimate(f"{result.condition} bone", own, result.condition, result.sex, result.p_male))
    notes = []
    if not results:
        notes.append(_explain_missing_estimate(burial, person, flags))
    elif best.sex == NOT_ASSESSABLE:
        notes.append(note_sentences.nothing_for_method(method))
    else:
        if person.age == ANY_AGE:
            notes.append(_ADULT_ASSUMED)
        if parts:
            notes.append(note_sentences.from_one_condition(best.condition))
        if method != HEADLINE_METHOD and _has_model_settings(burial.site):
            notes.append(note_sentences.as_published())
    return Estimate(
        person.label,
        best.sex,
        best.p_male,
        method,
        best.condition,
        best.n_measurements,
        fragments,
        published=published,
        parts=tuple(parts),
        age=format_age_classes(person.age),
        notes=tuple(notes),
        references=best.references,
        calibrated=best.calibrated,
        evidence=best.evidence,
        record=person.record,
    )


def _estimate_each_piece(
    burial: Burial, person: Person, pieces: Sequence[tuple[tuple[Fragment, ...], list[GroupResult] | None]], method: str
) -> Estimate:
    """Estimate mixed or unassigned bone piece by piece, with no probability for the whole."""
    best = [
        results[0] if results else GroupResult(NOT_ASSESSABLE, None, _find_commonest_condition(burial, fragments))
        for fragments, results in pieces
    ]
    parts = tuple(
        PartialEstimate(fragments[0].name, fragments, result.condition, result.sex, result.p_male)
        for (fragments, _), result in zip(pieces, best, strict=True)
    )
    reason = note_sentences.mixed_bones if person.mixed else note_sentences.unassigned_bones
    return Estimate(
        person.label,
        MIXED if person.mixed else NOT_ASSESSABLE,
        None,
        method,
        _find_commonest_condition(burial, person.fragments),
        sum(result.n_measurements for result in best),
        person.fragments,
        parts=parts,
        age=format_age_classes(person.age),
        notes=(reason() if person.pieces else note_sentences.no_fragments(),),
        references=tuple(name for name in MODEL_NAMES if any(name in result.references for result in best)),
        calibrated=any(result.calibrated for result in best),
        record=person.record,
    )


def _note_animal_bone(estimate: Estimate, species: set[str]) -> Estimate:
    """Add the note. With no human bone, it replaces the note that there is nothing to estimate."""
    note = note_sentences.animal_bone(sorted(species))
    return replace(estimate, notes=(*estimate.notes, note) if estimate.fragments else (note,))


def _has_model_settings(site: Site) -> bool:
    """Say whether the site has a setting that the fieldsex model follows and a published method ignores."""
    return bool(site.region or site.calibrated or site.reference or site.prior_male != 0.5)


def _add_estimates_alone(flag: Flag, estimate: Estimate, threshold: float) -> Flag:
    """Add to a flag how each of its repeated fragments, or each of the two conditions, looks alone."""
    parts = [part for part in estimate.parts if part.p_male is not None]
    if flag.kind == DUPLICATE and len(flag.fragments) <= _MOST_FRAGMENTS_DESCRIBED:
        parts = [part for part in parts if any(own is other for own in part.fragments for other in flag.fragments)]
    elif flag.message.code != flag_sentences.two_conditions.code or estimate.sex == MIXED:
        return flag
    alone = [(_name_briefly(part), format_sex_with_probability(part.p_male, threshold)) for part in parts]
    return replace(flag, message=flag.message.followed_by(flag_sentences.estimates_alone(alone))) if alone else flag


def _name_briefly(part: PartialEstimate) -> str:
    """Name a part so that it can be told from others of its kind: by its number, its row or its first size."""
    first = part.fragments[0]
    if part.name != first.name:
        return f"the {part.name}"
    sizes = [m.value for m in first.measurements if m.value is not None and not MEASUREMENT_TYPES[m.key].is_score]
    number = f"fragment {first.number}" if first.number.isdigit() else first.number
    return number or first.source or (f"the one of {sizes[0]:g}" if sizes else first.name)


def _flag_unreadable_age(person: Person) -> list[Flag]:
    if not (age := find_unreadable_age(person)):
        return []
    return [Flag(UNREADABLE, flag_sentences.unreadable_age(age), person.fragments[:1], f"age {age}")]


def _find_commonest_condition(burial: Burial, fragments: Sequence[Fragment]) -> Condition:
    """With no fragments, it is the condition that the rite implies."""
    conditions = [burial.condition_of(fragment) for fragment in fragments or (Fragment("unidentified"),)]
    return max(sorted(set(conditions), reverse=True), key=conditions.count)


def _explain_missing_estimate(burial: Burial, person: Person, flags: Sequence[Flag]) -> Message:
    if find_unreadable_age(person):
        return note_sentences.age_not_read()
    if any(flag.kind == POSSIBLE_CHILD for flag in flags):
        return note_sentences.possibly_a_child()
    if any(flag.message.code == flag_sentences.contradicted_condition.code for flag in flags):
        return note_sentences.condition_in_doubt()
    if person.age not in (ANY_AGE, ADULT):
        return note_sentences.not_adult(format_age_classes(person.age))
    values = [(burial.condition_of(f), measurement.status) for f in person.fragments for measurement in f.measurements]
    if not values:
        has_strays = any(fragment.stray and fragment.measurements for fragment in burial.fragments)
        return note_sentences.only_strays() if has_strays else note_sentences.no_measurements()
    conditions = {condition for condition, status in values if status in SCORED_STATUSES}
    if not conditions:
        return note_sentences.unscored_statuses(sorted({status for _, status in values}))
    if conditions <= {"charred", ""}:
        return note_sentences.charred_bone() if "charred" in conditions else note_sentences.no_condition()
    return note_sentences.nothing_plausible()
