"""The summary's list of everyone, and its counts of preservation and orientation."""

from collections import Counter
from collections.abc import Sequence

from fieldsex.records.burial import natural_order
from fieldsex.records.inventory import format_completeness
from fieldsex.records.owners import find_preservation, list_lesions
from fieldsex.reports.content import TextColumn, TextTable
from fieldsex.reports.people import CountedPerson, list_everyone, list_people
from fieldsex.reports.person_text import format_age_at_death
from fieldsex.reports.phrases import list_sites, sort_for_catalogue
from fieldsex.results import NOT_ASSESSABLE, Assessment

REGISTER = "List of individuals"
_REGISTER_KEY = "A dash: not assessable. Present: the share of the skeleton that is there."
_COMPLETENESS_CLASSES = ("under 25%", "25 to 50%", "50 to 75%", "75% or more")


def tabulate_register(assessments: Sequence[Assessment]) -> list[TextTable]:
    """Return a line for everyone in the MNI, without the columns that are blank throughout."""
    with_site = len(list_sites(assessments)) > 1
    rows = [
        _describe_in_a_line(person, with_site, assessment.mni > 1)
        for assessment in sort_for_catalogue(assessments)
        for person in list_people(assessment)
    ]
    columns = list(map(TextColumn, ("Burial", "Rite", "Phase", "Sex", "Age", "Stature, cm", "Present", "Lesions")))
    filled = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    shown = [[row[i] for i in filled] for row in rows]
    return [TextTable([columns[i] for i in filled], shown, note=_REGISTER_KEY)] if rows else []


def _describe_in_a_line(person: CountedPerson, with_site: bool, with_individual: bool) -> list[str]:
    burial, estimate = person.burial, person.estimate
    name = f"{burial.site.code} {burial.label}".strip() if with_site else burial.label
    completeness = person.compute_completeness()
    lesions = dict.fromkeys(lesion.kind for lesion in list_lesions(burial, person.label)) if person.label else ()
    return [
        f"{name} ({person.label})" if with_individual and person.label else name,
        burial.rite,
        burial.phase,
        "–" if person.final_sex == NOT_ASSESSABLE else person.final_sex,
        format_age_at_death(person) or "–",
        f"{estimate.stature_cm.estimate:.0f}" if estimate and estimate.stature_cm else "",
        "" if completeness is None else format_completeness(completeness),
        ", ".join(lesions),
    ]


def tabulate_graves(assessments: Sequence[Assessment]) -> list[TextTable]:
    """Count the inhumations by completeness, surface preservation, body position and the direction of the head."""
    graves = [assessment for assessment in assessments if assessment.burial.rite == "inhumation"]
    people = [person for person in list_everyone(graves) if person.label]
    shares = sorted(share for person in people if (share := person.compute_completeness()) is not None)
    grades = sorted(find_preservation(person.burial, person.label) for person in people)
    entries = {
        "Skeleton present": [_COMPLETENESS_CLASSES[min(int(share * 4), 3)] for share in shares],
        "Surface preservation": [f"grade {grade}" for grade in grades if grade],
        "Body position": sorted(grave.burial.body_position for grave in graves),
        "Head toward": sorted((grave.burial.head_toward for grave in graves), key=natural_order),
    }
    rows = []
    for title, values in entries.items():
        if counts := Counter(filter(None, values)):
            rows.append(
                [title, f"{counts.total():,}", "; ".join(f"{name}: {count:,}" for name, count in counts.items())]
            )
    columns = [TextColumn(), TextColumn("Recorded"), TextColumn("Of these")]
    return [TextTable(columns, rows, caption="Inhumations")] if rows else []
