"""What a catalogue entry says of a burial's bones: measurements, scores, cross-sections and unmeasured bones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS, MEASUREMENT_TYPES, SECTION_LEVELS, WHOLE
from fieldsex.commingling.presence import list_unplaced_fragments
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Fragment, Measurement, natural_order
from fieldsex.reports.content import Aside, Content, TextColumn, TextTable, describe_other_fields
from fieldsex.reports.phrases import (
    find_usual_condition,
    format_animal_bone,
    format_bone_name,
    format_number,
    format_value,
)
from fieldsex.results import Assessment

_STATUS_MARKS = {
    "estimated": ("*", "estimated, not scored"),
    "pathological": ("†", "pathological, not scored"),
    "implausible": ("‡", "implausible, not scored"),
    "conflict": ("§", "in conflict with another entry, not scored"),
    "unreadable": ("?", "unreadable, not scored"),
    "confirmed": ("✓", "confirmed"),
}
_SIDE_PREFIXES = {"left": "L\xa0", "right": "R\xa0", "": ""}
_SECTION_COLUMNS = {  # each property of a cross-section, with its title and its decimal places
    "area": ("Area", 1),
    "perimeter": ("Perim.", 1),
    "arper": ("Round.", 2),
    "ix": ("Ix", 0),
    "iy": ("Iy", 0),
    "ixy": ("Ixy", 0),
    "imin": ("Imin", 0),
    "imax": ("Imax", 0),
    "ix_iy": ("Ix/Iy", 2),
    "imax_imin": ("Imax/Imin", 2),
    "theta": ("Theta", 1),
}
_MIN_VALUES_FOR_SECTION_TABLE = 10
_MEASUREMENT_ORDER = {key: index for index, key in enumerate(MEASUREMENT_TYPES)}
_WORDED_FRAGMENT_FIELDS = {
    *("element", "side", "condition", "landmarks", "slight", "individual", "stray", "age", "number", "refit"),
    *("spit", "weight", "note", "species", "count"),
}


class _PrintedValue(NamedTuple):
    """One take, with what is printed beside it."""

    fragment: Fragment
    take: Measurement
    take_number: int
    status: str  # the take's own, or "implausible"
    owner: str

    @property
    def mark(self) -> str:
        return _STATUS_MARKS[self.status][0] if self.status in _STATUS_MARKS else ""


def order_head_to_foot(fragment: Fragment) -> tuple[int, str, object]:
    """Return a sort key: by bone, then left, right and unsided."""
    return ELEMENT_ORDER[fragment.element], fragment.side or "unsided", natural_order(fragment.number)


def describe_measured_bones(assessment: Assessment) -> list[Content]:
    """Return tables of measurements, scores and cross-sections, then remarks on these bones and a key to the marks."""
    usual_condition = find_usual_condition(assessment.burial)
    implausible = assessment.find_implausible_values()
    listed: list[_PrintedValue] = []
    sections, remarks, statuses = [], [], set[str]()
    for fragment, owner in _list_bones_with_owners(assessment):
        if not fragment.measurements:
            continue
        values = _list_values(fragment, owner, implausible)
        statuses.update(value.status for value in values)
        by_level = _select_section_values(fragment, values)
        listed += [value for value in values if value.take.key not in by_level]
        if by_level:
            sections.append(_tabulate_sections(fragment, by_level))
        if remark := _describe_details(fragment, usual_condition, _list_extra_landmarks(fragment)):
            bone = fragment if _has_bags(assessment) else replace(fragment, number="")
            remarks.append(f"{capitalise(format_bone_name(bone))}: {remark}")
    if key := [f"{mark}\xa0{meaning}." for status, (mark, meaning) in _STATUS_MARKS.items() if status in statuses]:
        remarks.append(" ".join(key))
    listed.sort(key=lambda value: (not value.owner, natural_order(value.owner), _MEASUREMENT_ORDER[value.take.key]))
    sizes = [value for value in listed if not MEASUREMENT_TYPES[value.take.key].is_score]
    scores = [value for value in listed if MEASUREMENT_TYPES[value.take.key].is_score]
    tables = [
        _tabulate_values(sizes, TextColumn("Measurement"), TextColumn("mm", "decimals"), assessment),
        _tabulate_values(scores, TextColumn("Trait"), TextColumn("Score"), assessment),
    ]
    return [*(table for table in tables if table.rows), *sections, *map(Aside, remarks)]


def describe_unmeasured_bones(assessment: Assessment, drawn: Collection[str]) -> list[Content]:
    """Return the unmeasured bones as running text, by individual and, in a cremation, by region of the body.

    A bone is left out if it has no remark and is already shown: in the diagram of one of the `drawn` individuals, or
    among the counts of loose bone.
    """
    burial, unmeasured = assessment.burial, [one for one in assessment.burial.fragments if not one.measurements]
    owners = assessment.map_owners() if unmeasured else {}
    usual_condition, with_numbers = find_usual_condition(burial), _has_bags(assessment)
    groups: dict[tuple[str, str], list[Fragment]] = defaultdict(list)  # by owner and region
    animal = []
    for fragment in sorted(unmeasured, key=order_head_to_foot):
        owner = owners.get(fragment, "")
        is_counted = burial.rite == "disarticulated" and not owner and not fragment.species
        is_drawn = owner in drawn and not list_unplaced_fragments([fragment])
        if (is_counted or is_drawn) and not _describe_details(fragment, usual_condition, ()):
            continue
        if fragment.species:
            animal.append(fragment)
        else:
            region = ELEMENTS[fragment.element].region or "other" if burial.rite == "cremation" else ""
            groups[owner, region.replace("_", " ")].append(fragment)
    paragraphs: list[Content] = []
    for owner, region in sorted(groups, key=lambda group: (not group[0], natural_order(group[0]))):
        whose = (f"individual {owner}" if owner else "unassigned") if len(assessment.estimates) > 1 else ""
        heading = ", ".join(filter(None, (whose, region)))
        bones = _list_bones(groups[owner, region], usual_condition, with_numbers)
        paragraphs.append(capitalise(f"{heading}: {bones}." if heading else f"{bones}."))
    if animal:
        paragraphs.append(f"Not human: {_list_bones(animal, usual_condition, with_numbers)}.")
    return paragraphs


def _has_bags(assessment: Assessment) -> bool:
    """Say whether the fragments' numbers are worth printing. One skeleton's bones are not bagged one by one."""
    is_cited = any(flag.fragments for flag in assessment.flags)
    return assessment.burial.rite != "inhumation" or assessment.mni > 1 or is_cited


def _list_bones_with_owners(assessment: Assessment) -> list[tuple[Fragment, str]]:
    """Return the fragments from head to foot, each with its individual, who is blank if the burial has only one."""
    fragments = sorted(assessment.burial.fragments, key=order_head_to_foot)
    if len(assessment.estimates) <= 1:
        return [(fragment, "") for fragment in fragments]
    owners = assessment.map_owners()
    return [(fragment, owners.get(fragment, "")) for fragment in fragments]


def _list_values(fragment: Fragment, owner: str, implausible: set[tuple[Fragment, Measurement]]) -> list[_PrintedValue]:
    values, takes_so_far = [], Counter[str]()
    for take in fragment.measurements:
        takes_so_far[take.key] += 1
        status = "implausible" if implausible and (fragment, take) in implausible else take.status
        values.append(_PrintedValue(fragment, take, takes_so_far[take.key], status, owner))
    return values


def _tabulate_values(
    values: list[_PrintedValue], name_column: TextColumn, value_column: TextColumn, assessment: Assessment
) -> TextTable:
    """List the values, with columns for the fragment's number and its individual only where those are needed."""
    columns: dict[TextColumn, list[str]] = {}
    if _has_bags(assessment) and any(value.fragment.number for value in values):
        columns[TextColumn("No.")] = [value.fragment.number for value in values]
    if len(assessment.estimates) > 1:
        columns[TextColumn("Ind.")] = [value.owner or "–" for value in values]
    columns[name_column] = [_name_value(value) for value in values]
    columns[value_column] = [format_value(value.take) + value.mark for value in values]
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)), is_list=True)


def _name_value(value: _PrintedValue) -> str:
    kind = MEASUREMENT_TYPES[value.take.key]
    is_known_by_name = kind.is_score and kind.element in ("os_coxae", "cranium")
    name = _SIDE_PREFIXES[value.fragment.side] + (kind.name if is_known_by_name else kind.title)
    if kind.is_score and not kind.evidence and kind.group:  # a school's own version of a trait
        name += f" ({kind.group})"
    if kind.is_score and not value.fragment.side and ELEMENTS[kind.element].paired:
        name += ", unsided"
    if value.take_number > 1:
        name += f", take {value.take_number}"
    if value.fragment.species:
        name += f", {format_animal_bone(value.fragment)}"
    return name if kind.is_score or kind.unit in ("mm", "") else f"{name} ({kind.unit})"


def _select_section_values(fragment: Fragment, values: list[_PrintedValue]) -> dict[str, _PrintedValue]:
    """Return the values that go in a table by level. A few sections, and repeated takes, are listed like any other."""
    if len(values) < _MIN_VALUES_FOR_SECTION_TABLE:
        return {}
    takes = Counter(value.take.key for value in values)
    keys = {f"{fragment.element}_{name}_{level}" for name in _SECTION_COLUMNS for level in SECTION_LEVELS}
    return {value.take.key: value for value in values if value.take.key in keys and takes[value.take.key] == 1}


def _tabulate_sections(fragment: Fragment, values: dict[str, _PrintedValue]) -> TextTable:
    columns = {TextColumn("Level"): [f"{level}%" for level in SECTION_LEVELS]}
    for name, (title, decimals) in _SECTION_COLUMNS.items():
        found = [values.get(f"{fragment.element}_{name}_{level}") for level in SECTION_LEVELS]
        if any(found):
            columns[TextColumn(title, "numbers")] = [_format_section_value(value, decimals) for value in found]
    caption = f"Sections of the {format_bone_name(fragment)}, in mm², mm, mm⁴ and degrees"
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)), caption=caption)


def _format_section_value(value: _PrintedValue | None, decimals: int) -> str:
    if value is None:
        return "–"
    return value.mark if value.take.value is None else f"{value.take.value:.{decimals}f}{value.mark}"


def _list_bones(fragments: Sequence[Fragment], usual_condition: str, with_numbers: bool) -> str:
    """Name the fragments in running text. Those of which the same is recorded are named once, with their count."""
    alike: dict[tuple[str, str], list[Fragment]] = defaultdict(list)
    for fragment in fragments:
        element = ELEMENTS[fragment.element]
        name = _SIDE_PREFIXES[fragment.side] + element.name
        if fragment.landmarks and (len(element.landmarks) > 1 or WHOLE in fragment.landmarks):
            name += f", {_join_landmarks(fragment.landmarks)}"
        alike[name, _describe_details(fragment, usual_condition, ()).removesuffix(".")].append(fragment)
    phrases = []
    for (name, remark), group in alike.items():
        count = sum(fragment.count for fragment in group)
        numbers = ", ".join(fragment.number for fragment in group if with_numbers and fragment.number)
        details = "; ".join(filter(None, (numbers, remark)))
        phrases.append(name + (f"\xa0×{count}" if count > 1 else "") + (f"\xa0[{details}]" if details else ""))
    return "; ".join(phrases)


def _list_extra_landmarks(fragment: Fragment) -> list[str]:
    """Return the recorded landmarks that the fragment's measurements do not already imply."""
    implied = {landmark for take in fragment.measurements for landmark in MEASUREMENT_TYPES[take.key].landmarks}
    return [] if WHOLE in implied else [landmark for landmark in fragment.landmarks if landmark not in implied]


def _describe_details(fragment: Fragment, usual_condition: str, landmarks: Sequence[str]) -> str:
    """Say whatever is recorded of a fragment beyond its name, its number and its values."""
    details = [
        format_animal_bone(fragment) if fragment.species else "",
        f"with {_join_landmarks(landmarks)}" if landmarks else "",
        f"under half of {_join_landmarks(fragment.slight)}" if fragment.slight else "",
        fragment.condition if fragment.condition != usual_condition else "",
        f"age {fragment.age}" if fragment.age else "",
        "stray" if fragment.stray else "",
        f"refits {fragment.refit}" if fragment.refit else "",
        f"spit {fragment.spit}" if fragment.spit else "",
        f"{format_number(fragment.weight)}\xa0g" if fragment.weight is not None else "",
        f"scanned as {fragment.scan.file}" if fragment.scan else "",
        *describe_other_fields(fragment, _WORDED_FRAGMENT_FIELDS),
        fragment.note,
    ]
    return "; ".join(filter(None, details))


def _join_landmarks(landmarks: Sequence[str]) -> str:
    return " + ".join(landmarks).replace("_", " ")
