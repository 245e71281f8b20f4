"""Put a batch's results and flags together as one Assessment for each burial."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch, PersonSummary
from fieldsex.assessment.group_results import GroupResult
from fieldsex.assessment.inventory_flags import flag_absent_bones, flag_uncounted_bones
from fieldsex.assessment.sex_conflict import flag_sex_conflict
from fieldsex.assessment.weight_flags import flag_weights
from fieldsex.messages import Message, flag_sentences, note_sentences
from fieldsex.messages.flag_kinds import DUPLICATE, POSSIBLE_CHILD, UNREADABLE
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.parsing.ages import ADULT, ANY_AGE, format_age_classes
from fieldsex.progress import with_checkpoints
from fieldsex.records.burial import SCORED_STATUSES, Burial, Condition, Fragment
from fieldsex.records.site import Site
from fieldsex.results import (
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Estimate,
    Flag,
    MniEvidence,
    PartialEstimate,
    format_sex_with_probability,
)

_ADULT_ASSUMED = (note_sentences.adult_assumed(),)  # most estimates have it, so they share one
_MOST_FRAGMENTS_DESCRIBED = 4  # a `duplicate` flag with more does not say how each looks alone


def estimate_people(
    batch: Batch, results: Iterable[Sequence[GroupResult]], flags: Mapping[int, list[Flag]], method: str
) -> list[Estimate]:
    """Return an estimate for each of the batch's people. `results` and `flags` follow the numbers of its groups."""
    pooled: list[Estimate] = []
    lone_pieces: dict[tuple[int, str], list[tuple[int, Sequence[GroupResult]]]] = defaultdict(list)  # by person
    for number, (group, own) in enumerate(with_checkpoints(zip(batch.groups, results, strict=True))):
        if group.person and group.pooled:
            burial, raised = batch.burials[group.burial], _list_own_flags(group.person, flags.get(number, ()))
            pooled.append(_add_flags(burial, _estimate_person(burial, group.person, own, method, raised), raised))
        elif group.person:
            lone_pieces[group.burial, group.person.label].append((number, own))

    estimates, next_pooled = [], iter(pooled)
    for person in with_checkpoints(batch.people):
        if person.is_pooled:
            estimates.append(next(next_pooled))
        else:
            burial, groups = batch.burials[person.burial], lone_pieces[person.burial, person.label]
            pieces = [(batch.groups[number].fragments, own) for number, own in groups]
            raised = _list_own_flags(person, [flag for number, _ in groups for flag in flags.get(number, ())])
            estimates.append(_add_flags(burial, _estimate_each_piece(burial, person, pieces, method), raised))
    for burial, end in zip(batch.burials, batch.people_ends, strict=True):
        last = estimates[end - 1]
        if last.fragments is not burial.fragments and (species := {f.species for f in burial.fragments if f.species}):
            estimates[end - 1] = _note_animal_bone(last, species)
    return estimates


def build_assessments(
    batch: Batch, estimates: Sequence[Estimate], flags: Mapping[int, list[Flag]]
) -> Iterator[Assessment]:
    """Return each burial's assessment in turn. `estimates` are those of the batch's people, and `flags` are by group.

    The iterator does not hold the batch, so that the assessments can take its place in memory.
    """
    of_strays: dict[int, list[Flag]] = defaultdict(list)  # by burial
    for number in sorted(flags):
        if not batch.groups[number].person:
            of_strays[batch.groups[number].burial] += flags[number]
    return _iterate_assessments(
        zip(batch.burials, batch.people_ends, batch.mni, batch.counts, strict=True), estimates, of_strays
    )


def _iterate_assessments(
    rows: Iterable[tuple[Burial, int, int, tuple[MniEvidence, ...]]],
    estimates: Sequence[Estimate],
    of_strays: Mapping[int, list[Flag]],
) -> Iterator[Assessment]:
    start = 0
    for place, (burial, end, mni, counts) in enumerate(with_checkpoints(rows)):
        own, start = tuple(estimates[start:end]), end
        raised = of_strays.get(place, [])
        if burial.weights:
            raised += flag_weights(burial, mni)
        if burial.rite == "disarticulated":
            raised += flag_uncounted_bones(burial, mni)
        if burial.inventories:
            raised += flag_absent_bones(burial, own)
        burial_flags = apply_dismissals(burial, raised) if raised else ()
        own_flags = own[0].flags if len(own) == 1 else _merge_flags(own)
        yield Assessment(burial, own, mni, counts, own_flags + burial_flags, burial_flags)


def _list_own_flags(person: PersonSummary, of_groups: Sequence[Flag]) -> list[Flag]:
    if age := person.unreadable_age:
        unreadable = Flag(UNREADABLE, flag_sentences.unreadable_age(age), person.fragments[:1], f"age {age}")
        return [*person.flags, unreadable, *of_groups]
    return [*person.flags, *of_groups]


def _add_flags(burial: Burial, estimate: Estimate, raised: list[Flag]) -> Estimate:
    """Return the estimate with these flags, and with one more if its lines of evidence disagree."""
    if not (raised := raised + flag_sex_conflict(estimate)):
        return estimate
    described = (_add_estimates_alone(flag, estimate, burial.site.threshold) for flag in raised)
    return replace(estimate, flags=apply_dismissals(burial, described))


def apply_dismissals(burial: Burial, flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """Return the flags, each with the dismissal that still holds for it."""
    if not burial.dismissals:
        return tuple(flags)
    dismissals = {dismissal.evidence: dismissal for dismissal in burial.dismissals}
    return tuple(replace(flag, dismissal=dismissals.get(flag.evidence)) for flag in flags)


def _merge_flags(estimates: Sequence[Estimate]) -> tuple[Flag, ...]:
    """List the estimates' flags. People who were told apart by age share the flag that says so: it is listed once."""
    merged = list(estimates[0].flags)
    for estimate in estimates[1:]:
        earlier = {flag.identity for flag in merged} if estimate.flags else set()
        merged += [flag for flag in estimate.flags if flag.identity not in earlier]
    return tuple(merged)


def _estimate_person(
    burial: Burial, person: PersonSummary, results: Sequence[GroupResult], method: str, flags: Sequence[Flag]
) -> Estimate:
    """Estimate an individual from all of their bone. With two conditions, the better founded one is the headline."""
    fragments = person.fragments
    best = results[0] if results else GroupResult(NOT_ASSESSABLE, None, _find_commonest_condition(burial, fragments))
    published, parts = {} if best.published is None else best.published, []
    if len(results) > 1:
        published = {**(results[1].published or {}), **published}
        for result in results:
            own = tuple(fragment for fragment in fragments if burial.condition_of(fragment) == result.condition)
            parts.append(PartialEstimate(f"{result.condition} bone", own, result.condition, result.sex, result.p_male))
    notes: tuple[Message, ...]
    if not results:
        notes = (_explain_missing_estimate(burial, person, flags),)
    elif best.sex == NOT_ASSESSABLE:
        notes = (note_sentences.nothing_for_method(method),)
    else:
        notes = _ADULT_ASSUMED if person.age == ANY_AGE else ()
        if parts:
            notes += (note_sentences.from_one_condition(best.condition),)
        if method != HEADLINE_METHOD and _has_model_settings(burial.site):
            notes += (note_sentences.as_published(),)
    return Estimate(  # by position, which is twice as quick
        person.label,
        best.sex,
        best.p_male,
        method,
        best.condition,
        best.n_measurements,
        fragments,
        (),
        published,
        tuple(parts),
        format_age_classes(person.age),
        notes,
        best.references,
        best.calibrated,
        person.record,
        best.evidence,
    )


def _estimate_each_piece(
    burial: Burial,
    person: PersonSummary,
    pieces: Sequence[tuple[tuple[Fragment, ...], Sequence[GroupResult]]],
    method: str,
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
        notes=(reason() if person.fragments else note_sentences.no_fragments(),),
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
    if flag.kind == DUPLICATE and len(flag.fragments) <= _MOST_FRAGMENTS_DESCRIBED:
        element = flag.fragments[0].element if flag.fragments else ""
        parts = [part for part in estimate.parts if part.fragments[0].element == element or len(part.fragments) > 1]
        parts = [part for part in parts if any(own is other for own in part.fragments for other in flag.fragments)]
    elif flag.message.code == flag_sentences.two_conditions.code and estimate.sex != MIXED:
        parts = list(estimate.parts)
    else:
        return flag
    parts = [part for part in parts if part.p_male is not None]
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


def _find_commonest_condition(burial: Burial, fragments: Sequence[Fragment]) -> Condition:
    """With no fragments, it is the condition that the rite implies."""
    conditions = [burial.condition_of(fragment) for fragment in fragments or (Fragment("unidentified"),)]
    return max(sorted(set(conditions), reverse=True), key=conditions.count)


def _explain_missing_estimate(burial: Burial, person: PersonSummary, flags: Sequence[Flag]) -> Message:
    if person.unreadable_age:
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
