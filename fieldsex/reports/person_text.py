"""What a catalogue entry says of one person: sex, age and stature, the skeleton, the teeth and the lesions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from fieldsex.age_classes import find_age_at_death
from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS
from fieldsex.anatomy.teeth import TEETH
from fieldsex.formatting import capitalise, format_count
from fieldsex.messages.declaration import reword_for_print
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.registry import find_title, load_methods
from fieldsex.range_estimates import format_age, format_stature
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import Field, list_fields
from fieldsex.records.inventory import compute_completeness, format_completeness, is_present
from fieldsex.records.owners import find_preservation, list_lesions, list_teeth
from fieldsex.reports.content import (
    Aside,
    Content,
    SkeletonDiagram,
    Strong,
    TextColumn,
    TextTable,
    describe_other_fields,
)
from fieldsex.reports.disease_text import DENTAL_DISEASES, count_disease, is_affected
from fieldsex.reports.people import CountedPerson
from fieldsex.reports.phrases import format_likelier_sex, format_sex_result
from fieldsex.results import AMBIGUOUS, BASIS_NAMES, MIXED, NOT_ASSESSABLE, Estimate, list_recorded_sexes

_WORDED_FIELDS = {"label", "age", "sex", "morphology", "molecular", "grave_goods", "conclusion", "note"}
_WORDED_LESION_FIELDS = {"kind", "element", "side", "landmark", "activity", "description", "individual"}
_DRAWN_AS_CHILD = ("perinate", "infant", "child", "non-adult", "infant to child", "perinate to infant")
_SEX_PHRASES = {
    **{"M": "Male", "M?": "Probably male (M?)", "M??": "Possibly male (M??)", AMBIGUOUS: "Sex ambiguous"},
    **{"F": "Female", "F?": "Probably female (F?)", "F??": "Possibly female (F??)", MIXED: "Unsexed (mixed bones)"},
}
_FEWEST_BONES_TO_DRAW = 8  # of a person with no inventory: a few measured bones are no skeleton


def describe_person(person: CountedPerson) -> list[Content]:
    """Return the person's heading line, and then what each of its facts rests on."""
    estimate, record = person.estimate, person.record
    assert estimate and record
    age = find_age_at_death(estimate)
    headline = [_name_person(person), f"stature {format_stature(estimate.stature_cm)}" if estimate.stature_cm else ""]
    evidence = [f"Sex: {'; '.join(_list_sex_evidence(estimate))}."]
    if age:
        evidence.append(f"Age: {'; '.join(_list_age_evidence(estimate, age.basis, age.is_recorded))}.")
    if estimate.stature_cm:
        evidence.append(f"Stature: from {estimate.stature_cm.basis}.")
    published = [
        *_list_published_sexes(estimate),
        *map(str, estimate.age_estimate.published if estimate.age_estimate else ()),
    ]
    return [
        Strong(" · ".join(filter(None, headline))),
        " ".join(evidence),
        Aside(f"Published methods. {'. '.join(published)}.") if published else "",
        "; ".join(describe_other_fields(record, _WORDED_FIELDS)),
        *record.note.splitlines(),
    ]


def _name_person(person: CountedPerson) -> str:
    """Write sex and age as a report does: "Probably female, 34 years (25 to 47)" or "Unsexed, infant"."""
    age = format_age_at_death(person)
    return f"{_SEX_PHRASES.get(person.final_sex, 'Unsexed')}, {age or 'not aged'}"


def format_age_at_death(person: CountedPerson) -> str:
    """Write the age that counts, with a unit if it was typed without one. It is blank if there is none."""
    age = find_age_at_death(person.estimate) if person.estimate else None
    if age is None:
        return person.age
    return f"{age.text} years" if age.is_recorded and not any(map(str.isalpha, age.text)) else age.text


def _list_sex_evidence(estimate: Estimate) -> Iterator[str]:
    """Yield the basis of the final sex first, then the other evidence on record, then the estimate from the bones."""
    recorded = list_recorded_sexes(estimate.record)
    if estimate.final_sex_basis != "estimate":
        yield f"by {BASIS_NAMES[estimate.final_sex_basis]}"
    others = [
        f"{BASIS_NAMES[basis]}\xa0{word}" for basis, word in recorded.items() if basis != estimate.final_sex_basis
    ]
    if estimate.record and estimate.record.grave_goods:
        others.append(f"grave goods\xa0{estimate.record.grave_goods}")
    if estimate.final_sex_basis == "estimate":
        yield from (_describe_estimate(estimate), *others)
    else:
        yield from (*others, _describe_estimate(estimate))


def _describe_estimate(estimate: Estimate) -> str:
    notes = list(filter(None, map(reword_for_print, estimate.notes)))
    if estimate.calibrated:
        notes.append("calibrated")
    if estimate.sex in (MIXED, NOT_ASSESSABLE):
        return f"not estimated from the bones ({'; '.join(notes)})" if notes else "not estimated from the bones"
    if estimate.method != HEADLINE_METHOD:
        source = find_title(estimate.method)
    else:
        names = [line.name for line in estimate.evidence]
        is_size_alone = set(names) <= {"size"}
        lines = [f"{line.name} {format_likelier_sex(line.p_male)}" for line in estimate.evidence]
        values = format_count(estimate.n_measurements, "measurement" if is_size_alone else "observation")
        source = f"{values} of {estimate.condition} bone"
        if not is_size_alone:
            source += f": {', '.join(lines if len(lines) > 1 else names)}"
    remarks = f" ({'; '.join(notes)})" if notes else ""
    return f"estimated {format_sex_result(estimate.sex, estimate.p_male)} from {source}{remarks}"


def _list_age_evidence(estimate: Estimate, basis: str, is_recorded: bool) -> Iterator[str]:
    if not is_recorded:
        yield f"from {basis}"
        if estimate.record and estimate.record.age:
            yield f"recorded as {estimate.record.age}"
        return
    yield "as recorded"
    if estimate.age_estimate:
        yield f"estimated {format_age(estimate.age_estimate)} from {estimate.age_estimate.basis}"


def _list_published_sexes(estimate: Estimate) -> Iterator[str]:
    for name, result in estimate.published.items():
        remark = load_methods()[name].describe(result)
        yield f"{find_title(name)}: {format_sex_result(result.sex, result.p_male)}{f', {remark}' if remark else ''}"


def build_diagram(person: CountedPerson) -> SkeletonDiagram | None:
    """Return the diagram of a person's bones and teeth. Cremated bone is listed instead, unless it was ticked."""
    burial = person.burial
    is_cremated, bones = burial.rite == "cremation", person.map_bones()
    if not person.is_ticked and (is_cremated or sum(map(is_present, bones.values())) < _FEWEST_BONES_TO_DRAW):
        bones = {}
    teeth = {} if is_cremated else {one.number: one for one in list_teeth(burial, person.label) if one.copy == 1}
    if not bones and not teeth:
        return None
    facts = []
    if person.is_ticked:
        facts.append(f"About {format_completeness(compute_completeness(bones))} of the skeleton is present.")
    elif bones:
        facts.append("Only the recorded bones are drawn.")
    if grade := find_preservation(burial, person.label):
        facts.append(f"Surface preservation: grade {grade}.")
    is_child = person.age in _DRAWN_AS_CHILD or (not person.age and any(TEETH[number].is_milk for number in teeth))
    return SkeletonDiagram(bones, teeth, is_child, " ".join(facts))


def describe_teeth(burial: Burial, label: str, is_charted: bool) -> list[Content]:
    """List the teeth by their state, unless a chart shows it, and then under each other thing that is recorded."""
    teeth = list_teeth(burial, label)
    uncharted = [tooth for tooth in teeth if tooth.copy > 1 or not is_charted]
    by_state = _group_teeth(uncharted, lambda tooth: tooth.state or "present")
    sentences = [f"{capitalise(state)}: {', '.join(numbers)}." for state, numbers in by_state.items()]
    for name, field in list_fields(Tooth).items():
        if name not in ("number", "individual", "copy", "state") and (text := _describe_tooth_field(teeth, field)):
            sentences.append(f"{field.label}: {text}.")
    return [" ".join(sentences)]


def _describe_tooth_field(teeth: Sequence[Tooth], field: Field) -> str:
    """Write a disease as a rate with the affected teeth, and any other field as the teeth with each entry."""
    entries = sorted(_group_teeth(teeth, lambda tooth: field.format(getattr(tooth, field.name))).items())
    if not entries or field.name not in DENTAL_DISEASES:
        return "; ".join(_list_teeth_with(entry, numbers) for entry, numbers in entries)
    affected, observed = count_disease(teeth, field.name)
    rate = f"{affected} of {observed} observed" if observed else "not observable"
    which = "; ".join(_list_teeth_with(entry, numbers) for entry, numbers in entries if is_affected(entry))
    return f"{rate} ({which})" if which else rate


def _group_teeth(teeth: Sequence[Tooth], find_entry: Callable[[Tooth], str]) -> dict[str, list[str]]:
    """Return the teeth's numbers by their entry. Teeth with a blank one are left out."""
    numbers = defaultdict(list)
    for tooth in teeth:
        if entry := find_entry(tooth):
            numbers[entry].append(tooth.number if tooth.copy == 1 else f"{tooth.number} (no. {tooth.copy})")
    return numbers


def _list_teeth_with(entry: str, numbers: list[str]) -> str:
    if entry == "present":
        return ", ".join(numbers)
    return f"{'grade ' if entry.isdigit() else ''}{entry} on {', '.join(numbers)}"


def tabulate_lesions(burial: Burial, label: str) -> list[Content]:
    """List a person's lesions from head to foot or, with a blank label, those of nobody's bones."""
    lesions = sorted(
        list_lesions(burial, label), key=lambda lesion: (ELEMENT_ORDER.get(lesion.element, -1), lesion.side)
    )
    rows = []
    for lesion in lesions:
        bone = (
            f"{lesion.side[:1].upper()} {ELEMENTS[lesion.element].name}".strip() if lesion.element else "whole skeleton"
        )
        details = (lesion.description, *describe_other_fields(lesion, _WORDED_LESION_FIELDS))
        rows.append(
            [
                ", ".join(filter(None, (bone, lesion.landmark.replace("_", " ")))),
                ", ".join(filter(None, (lesion.kind, lesion.activity))),
                "; ".join(filter(None, details)),
            ]
        )
    return [TextTable([TextColumn(title) for title in ("Bone", "Lesion", "Description")], rows)] if rows else []
