"""The workbook's sheet of one row a person. Saved alone, it is a table that `fieldsex sex` reads."""

from collections import defaultdict
from collections.abc import Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.records.burial import SCORED_STATUSES, Fragment, Measurement
from fieldsex.records.observations import find_scale, format_observation
from fieldsex.reports.excel.writer import PROBABILITY_FORMAT, SheetContent
from fieldsex.reports.people import PERSON_RESULTS, CountedPerson, build_person_results, list_people
from fieldsex.results import MIXED, Assessment

_TEXT_HEADERS = (
    *("site", "burial", "individual", "region", "rite", "phase", "condition"),
    *("age", "sex", "morphology", "molecular", "conclusion", "notes"),
)
_SIDE_ORDER = ("left", "right", "")

_Place = tuple[str, str]  # a measurement's key and its side


def build_people_sheet(assessments: Sequence[Assessment]) -> SheetContent:
    """Return a row for everyone in the MNI, with a column for each measurement and score that anyone has."""
    people = []
    for assessment in assessments:
        implausible = assessment.find_implausible_values()
        people += [(person, _combine_values(person, implausible)) for person in list_people(assessment)]
    used = {place for _, values in people for place in values}
    places = [(key, side) for key in MEASUREMENT_TYPES for side in _SIDE_ORDER if (key, side) in used]
    results = [RESULT_PREFIX + name for name in PERSON_RESULTS]
    headers = [*_TEXT_HEADERS, *results, *(f"{key}_{side}" if side else key for key, side in places)]
    rows = (
        [*_build_text_cells(person), *map(build_person_results(person).get, PERSON_RESULTS), *map(values.get, places)]
        for person, values in people
    )
    formats = dict.fromkeys(range(len(_TEXT_HEADERS)), "@")
    formats |= {column: PROBABILITY_FORMAT for column, header in enumerate(headers) if "p_male" in header}
    return SheetContent("people", headers, rows, formats=formats, frozen_columns=3)


def _build_text_cells(person: CountedPerson) -> list[str]:
    """Return the cells under `_TEXT_HEADERS`. They hold all that decides whether and how the values are scored."""
    burial, estimate, record = person.burial, person.estimate, person.record
    place = [burial.site.code, burial.label, person.label, burial.site.region, burial.rite, burial.phase]
    if estimate is None or record is None:
        return place + [""] * (len(_TEXT_HEADERS) - len(place))
    age = record.age or ("" if estimate.age == "adult" else estimate.age)
    sexes = record.sex, record.morphology, record.molecular, record.conclusion
    return [*place, estimate.condition, age, *sexes, "\n".join(filter(None, (record.note, burial.notes)))]


def _combine_values(person: CountedPerson, implausible: set[tuple[Fragment, Measurement]]) -> dict[_Place, object]:
    """Return one cell for each measurement or score and side. An estimated value is in brackets.

    Mixed bones are left out, and so are bones of another condition and values that are not to be relied on.
    """
    estimate = person.estimate
    if estimate is None or estimate.sex == MIXED:
        return {}
    exact: dict[_Place, list[float]] = defaultdict(list)
    estimated: dict[_Place, list[float]] = defaultdict(list)
    for fragment in estimate.fragments:
        if not fragment.measurements or person.burial.condition_of(fragment) != estimate.condition:
            continue
        for take in fragment.measurements:
            if take.value is None or (implausible and (fragment, take) in implausible):
                continue
            if take.status in SCORED_STATUSES:
                exact[take.key, fragment.side].append(take.value)
            elif take.status == "estimated":
                estimated[take.key, fragment.side].append(take.value)
    cells: dict[_Place, object] = {}
    for (key, side), repeats in (estimated | exact).items():
        if (value := find_scale(key).combine(repeats)) is None:
            continue
        text = format_observation(value, key, with_unit=False)
        if (key, side) not in exact:
            cells[key, side] = f"({text})"
        else:
            cells[key, side] = text if MEASUREMENT_TYPES[key].is_score and not text.isdigit() else float(text)
    return cells
