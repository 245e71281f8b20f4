"""What the catalogue says of one burial, part by part."""

from collections.abc import Sequence
from typing import Any

from fieldsex.formatting import capitalise
from fieldsex.messages.declaration import reword_for_print
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, list_places
from fieldsex.records.fields import list_child_types, list_fields
from fieldsex.reports.bones_text import describe_measured_bones, describe_unmeasured_bones, order_head_to_foot
from fieldsex.reports.content import Content, EntryContent, Strong, TextColumn, TextTable, describe_other_fields
from fieldsex.reports.loose_bone_text import tabulate_loose_bone
from fieldsex.reports.people import list_people
from fieldsex.reports.person_text import build_diagram, describe_person, describe_teeth, tabulate_lesions
from fieldsex.reports.phrases import describe_confirmations, find_usual_condition, format_final_sex, format_sex_result
from fieldsex.reports.weights_text import describe_weights
from fieldsex.results import NOT_ASSESSABLE, Assessment

KEY_TO_ENTRIES = (
    "Each person's line gives sex, age at death and stature, each with what it rests on. Ranges of estimates are 95% "
    "intervals. L is left and R right, teeth have their FDI numbers, and a number in square brackets is a bag's. "
    "Shares of the sieve fractions are of their total, and those of the regions are of the identified bone."
)
# These have wording of their own. Any other declared field, or kind of record, is printed under its label.
_WORDED_FIELDS = {
    "label",
    "rite",
    "area",
    "deposit",
    "disturbance",
    "date",
    "recorder",
    "grave_goods",
    "notes",
    "colours",
}
_POSITION = {"body_position": "{}", "arm_position": "arms {}", "leg_position": "legs {}", "head_toward": "head to {}"}
_WORDED_RECORDS = {"fragments", "individuals", "weights", "dismissals", "inventories", "teeth", "lesions"}

PARTS_BESIDE_DIAGRAM = ("Teeth", "Pathology")  # they follow a person's diagram, and are of the same person
_BONE_LIST_LABELS = {"cremation": "Identified", "disarticulated": "Remarks"}

EntryPart = tuple[str, Sequence[EntryContent]]  # a label for the margin, and what stands beside it


def summarise_burial(assessment: Assessment) -> str:
    """Return the facts that stand beside an entry's title: "F? (estimate) · cremation · MNI 1"."""
    burial = assessment.burial
    condition = "" if burial.rite in CONDITION_OF_RITE else find_usual_condition(burial)
    people = list_people(assessment) if assessment.mni == 1 else []
    sex = ""
    if people and (estimate := people[0].estimate):
        sex = estimate.age or "unsexed" if estimate.final_sex == NOT_ASSESSABLE else format_final_sex(estimate)
    return capitalise(" · ".join(filter(None, (sex, burial.rite, condition, f"MNI {assessment.mni}"))))


def describe_burial(assessment: Assessment) -> list[EntryPart]:
    """Return the parts of a burial's entry, leaving out those with nothing to say.

    A single person's line comes first. Where there are several, each has their own parts after the MNI.
    """
    burial = assessment.burial
    burial_type: type = type(burial)
    people = [person for person in list_people(assessment) if person.estimate]
    is_single = len(people) == assessment.mni == 1
    parts: list[EntryPart] = [("Individual", describe_person(people[0]))] if is_single else []
    parts += [
        *((group, [text]) for group, text in _describe_context(burial).items()),
        ("Grave goods", [burial.grave_goods.strip()]),
        ("Notes", [line.strip() for line in burial.notes.splitlines()]),
        ("Weights (g)", describe_weights(burial.weights)),
        ("MNI", [] if is_single else [_describe_mni(assessment)]),
    ]
    drawn = set()
    for person in people:
        if not is_single:
            parts.append((f"Individual {person.label}", describe_person(person)))
        if diagram := build_diagram(person):
            parts.append(("Skeleton" if diagram.bones else "Dentition", [diagram]))
            if diagram.bones:
                drawn.add(person.label)
        parts.append(("Teeth", describe_teeth(burial, person.label, is_charted=bool(diagram and diagram.teeth))))
        parts.append(("Pathology", tabulate_lesions(burial, person.label)))
    parts += [
        ("Loose bone", tabulate_loose_bone(assessment)),
        ("Loose teeth", describe_teeth(burial, "", is_charted=False)),
        ("Lesions", tabulate_lesions(burial, "")),
        ("Bone by bone", _tabulate_unpooled_bones(assessment)),
        ("Measured", describe_measured_bones(assessment)),
        (_BONE_LIST_LABELS.get(burial.rite, "Other bone"), describe_unmeasured_bones(assessment, drawn)),
        *(
            (capitalise(name.replace("_", " ")), _tabulate_records(getattr(burial, name)))
            for name in list_child_types(burial_type)
            if name not in _WORDED_RECORDS
        ),
        ("Flags", _tabulate_flags(assessment)),
    ]
    return [(label, list(filter(None, contents))) for label, contents in parts if any(contents)]


def _describe_context(burial: Burial) -> dict[str, str]:
    """Return a line for each group of the burial's fields, such as Context, Position and Burning."""
    burial_type: type = type(burial)
    fields = list_fields(burial_type)
    facts: dict[str, list[str]] = {field.group or "Context": [] for field in fields.values()}
    facts["Context"] += f"Area:\xa0{burial.area}" if burial.area else "", burial.deposit, burial.disturbance
    colours = sorted(burial.colours, key=lambda colour: -colour[1])
    facts[fields["colours"].group].append(capitalise(", ".join(f"{name} {share:g}%" for name, share in colours)))
    position = (phrase.format(getattr(burial, name)) for name, phrase in _POSITION.items() if getattr(burial, name))
    facts[fields["body_position"].group].append(capitalise(", ".join(position)))
    for group, own in facts.items():
        elsewhere = {name for name, field in fields.items() if (field.group or "Context") != group}
        own += describe_other_fields(burial, {*_WORDED_FIELDS, *_POSITION, *elsewhere})
    if burial.date or burial.recorder:
        recorder = f"by {burial.recorder}" if burial.recorder else ""
        facts["Context"].append(" ".join(filter(None, ("recorded", burial.date, recorder))))
    return {group: " · ".join(filter(None, own)) for group, own in facts.items()}


def _describe_mni(assessment: Assessment) -> str:
    if assessment.mni == 0:
        return "No identified human bone is recorded."
    if assessment.mni == 1:
        return "One person: no landmark or age calls for a second."
    if len(assessment.counts) == 1 and not assessment.counts[0].fragments:
        if len(assessment.burial.individuals) == assessment.mni:
            return f"{assessment.mni} recorded individuals."
        if assessment.flags:  # such as teeth or bones of different ages
            return f"At least {assessment.mni} people: the flags below say why."
    evidence = []
    for count in assessment.counts:
        places = ", ".join(list_places(count.fragments))
        where = f" [{places}]" if places and count.people > 1 else ""
        who = f"{count.people} {count.age or 'of any age'}, from " if len(assessment.counts) > 1 else ""
        evidence.append(f"{who}{count.what}{where}")
    return f"At least {assessment.mni} people: {'; '.join(evidence)}."


def _tabulate_unpooled_bones(assessment: Assessment) -> list[Content]:
    """List the estimate of each bone that could not be pooled with a person's others."""
    parts = [part for estimate in assessment.estimates for part in estimate.parts]
    parts.sort(key=lambda part: order_head_to_foot(part.fragments[0]))
    parts = [part for part in parts if part.p_male is not None]
    rows = [(part.name, format_sex_result(part.sex, part.p_male)) for part in parts]
    return [TextTable([TextColumn(), TextColumn()], rows, is_list=True)] if rows else []


def _tabulate_records(records: Sequence[Any]) -> list[Content]:
    """Tabulate records of any one kind, with a column for each declared field that one of them fills in."""
    if not records:
        return []
    record_type: type = type(records[0])
    fields = [
        field
        for field in list_fields(record_type).values()
        if not field.internal and any(getattr(record, field.name) != field.default for record in records)
    ]
    columns = [
        TextColumn(f"{field.label} ({field.scale.unit})" if field.scale.unit else field.label) for field in fields
    ]
    rows = [[field.format(getattr(record, field.name)) for field in fields] for record in records]
    return [TextTable(columns, rows)] if fields else []


def _tabulate_flags(assessment: Assessment) -> list[Content]:
    burial = assessment.burial
    rows = [("Disputed", conflict) for conflict in burial.unsettled]
    rows += [("Site", conflict) for conflict in burial.site.unsettled]
    for flag in sorted(assessment.flags, key=lambda flag: flag.dismissal is not None):
        text = f"{flag.kind.label.capitalize()}. {reword_for_print(flag.message)}"
        if flag.dismissal:
            by = f" by {flag.dismissal.by}" if flag.dismissal.by else ""
            rows.append(("Dismissed", f"{text}\nDismissed{by}: {flag.dismissal.reason or 'no reason is given.'}"))
        else:
            rows.append(("Open", text))
    rows += [("Confirmed", sentence) for _, sentence in describe_confirmations(burial)]
    return [TextTable([TextColumn(), TextColumn()], [(Strong(state), text) for state, text in rows])] if rows else []
