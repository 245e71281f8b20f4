"""The summary's rates of dental disease and of lesions, each with its denominator."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS
from fieldsex.anatomy.teeth import TEETH
from fieldsex.commingling.mni import group_refits
from fieldsex.commingling.presence import list_unplaced_fragments
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Fragment
from fieldsex.records.dentition import FORMATION_STAGES, Tooth
from fieldsex.records.fields import list_fields
from fieldsex.records.inventory import NOT_OBSERVABLE, is_present
from fieldsex.records.owners import list_lesions
from fieldsex.records.pathology import LESION_KINDS
from fieldsex.reports.content import Aside, TextCell, TextColumn, TextTable
from fieldsex.reports.people import list_everyone, list_people
from fieldsex.reports.summary_groups import group_by_rite, list_summary_groups
from fieldsex.results import MIXED, Assessment

_STAGES_IN_CRYPT = FORMATION_STAGES[: FORMATION_STAGES.index("R3/4")]  # a tooth this young is taken as unerupted
_DENTAL_NOTE = (
    "Affected / observed. Caries, calculus and hypoplasia are counted on erupted teeth, and the others on tooth "
    "places in the jaw. Those marked not observable are left out. A charted tooth with no entry for a condition counts "
    "as unaffected; a condition with no entry on any tooth of the row is not recorded (–)."
)
_PERSON_NOTE = (
    "People with such a lesion / everyone in the MNI, however little of them survives. A lesion on bone that belongs "
    "to no individual is counted only by bone."
)
_BONE_NOTE = "Observed: bones of which any part is recorded, both sides together. Loose fragments count one each."


def _is_erupted(tooth: Tooth) -> bool:
    return tooth.is_present and tooth.state not in ("unerupted", "erupting") and tooth.formation not in _STAGES_IN_CRYPT


def _has_place_in_jaw(tooth: Tooth) -> bool:
    return tooth.state not in ("loose", "unerupted", "never formed") and tooth.formation not in _STAGES_IN_CRYPT


# Each field of Tooth that records a disease, and which teeth it could be seen on.
DENTAL_DISEASES: dict[str, Callable[[Tooth], bool]] = {
    "caries": _is_erupted,
    "calculus": _is_erupted,
    "hypoplasia": _is_erupted,
    "periodontal": _has_place_in_jaw,
    "periapical": _has_place_in_jaw,
}


def is_affected(entry: str) -> bool:
    """Say whether a tooth's entry for a disease means that it has it."""
    return entry not in ("", "absent", "0", NOT_OBSERVABLE)


def tabulate_dental_disease(assessments: Sequence[Assessment]) -> list[TextTable]:
    """Return a table for the permanent teeth and one for the milk teeth, if any are charted."""
    titles = (*(list_fields(Tooth)[name].label for name in DENTAL_DISEASES), "Lost in life")
    columns = [TextColumn(), *(TextColumn(title, "numbers") for title in titles)]
    groups = list_summary_groups(assessments)
    tables: list[TextTable] = []
    for caption, is_milk in (("Permanent teeth", False), ("Milk teeth", True)):
        rows: list[list[TextCell]] = []
        for name, group in groups.items():
            if teeth := [one for own in group for one in own.burial.teeth if TEETH[one.number].is_milk == is_milk]:
                places = [tooth for tooth in teeth if _has_place_in_jaw(tooth)]
                lost = _format_rate(sum(tooth.state == "lost in life" for tooth in places), len(places))
                rates = [*(_format_rate(*count_disease(teeth, disease)) for disease in DENTAL_DISEASES), lost]
                if any(rate != "–" for rate in rates):
                    rows.append([name, *rates])
        if rows:
            tables.append(TextTable(columns, rows, caption=caption, note="" if tables else _DENTAL_NOTE))
    return tables


def count_disease(teeth: Sequence[Tooth], disease: str) -> tuple[int, int]:
    """Return the affected and the observed teeth. None are observed if no tooth has an entry."""
    can_show, entries = DENTAL_DISEASES[disease], [getattr(tooth, disease) for tooth in teeth]
    if not any(entries):
        return 0, 0
    observed = sum(
        entry != NOT_OBSERVABLE and (bool(entry) or can_show(tooth))
        for tooth, entry in zip(teeth, entries, strict=True)
    )
    return sum(map(is_affected, entries)), observed


def tabulate_lesion_rates(assessments: Sequence[Assessment]) -> list[TextTable]:
    """Return the rates per person, and then per bone for each rite."""
    recorded = {lesion.kind for one in assessments for lesion in one.burial.lesions}
    kinds = [kind for kind in LESION_KINDS if kind in recorded]
    if not kinds:
        return []
    rows: list[list[TextCell]] = []
    for name, group in list_summary_groups(assessments).items():
        people = list_everyone(group)
        affected = Counter(
            kind
            for person in people
            if person.label
            for kind in {lesion.kind for lesion in list_lesions(person.burial, person.label)}
        )
        if affected or any(one.burial.rite == "inhumation" for one in group):  # a 0 elsewhere would read as health
            rows.append([name, *(_format_rate(affected[kind], len(people)) for kind in kinds)])
    columns = [TextColumn(), *(TextColumn(capitalise(kind), "numbers") for kind in kinds)]
    per_person = TextTable(columns, rows, caption="Per person", note=_PERSON_NOTE)
    by_bone = (_tabulate_by_bone(name, group) for name, group in group_by_rite(assessments).items())
    return [table for table in (per_person, *by_bone) if table.rows]


def _tabulate_by_bone(rite: str, assessments: Sequence[Assessment]) -> TextTable:
    observed, affected = Counter[str](), Counter[tuple[str, str]]()
    if any(one.burial.lesions for one in assessments):
        for assessment in assessments:
            own = Counter(_list_affected_bones(assessment))
            affected.update(own)
            # A bone with a lesion was observed, even if nobody ticked it.
            bones = _count_bones(assessment)
            for (element, _), count in own.items():
                bones[element] = max(bones[element], count)
            observed.update(bones)
    rows = [
        [capitalise(ELEMENTS[element].name), kind, f"{count:,}", f"{observed[element]:,}"]
        + [f"{100 * count / observed[element]:.1f}"]
        for (element, kind), count in sorted(affected.items(), key=lambda item: (ELEMENT_ORDER[item[0][0]], item[0][1]))
    ]
    counts = (TextColumn(title, "numbers") for title in ("Affected", "Observed", "%"))
    caption = f"Per bone: {rite.lower()}"
    return TextTable([TextColumn("Bone"), TextColumn("Lesion"), *counts], rows, caption=caption, note=_BONE_NOTE)


def _list_affected_bones(assessment: Assessment) -> Iterator[tuple[str, str]]:
    """Yield (element, kind) for each bone with a lesion. Two of one kind on one bone of one person count once."""
    for label in {"", *(estimate.individual for estimate in assessment.estimates)}:
        lesions = [(one.element, one.kind, one.side) for one in list_lesions(assessment.burial, label) if one.element]
        yield from ((element, kind) for element, kind, _ in (set(lesions) if label else lesions))


def _count_bones(assessment: Assessment) -> Counter[str]:
    """Count a burial's human bones by element. A person has each bone once, however often it is recorded."""
    bones, owned = Counter[str](), list[Fragment]()
    for person in list_people(assessment):
        if person.estimate is None:
            continue
        own = Counter(bone.element for bone, state in person.map_bones().items() if is_present(state))
        fragments = person.estimate.fragments
        owned += fragments
        if person.estimated_sex == MIXED:  # any of the fragments may be one of the ticked bones
            own |= _count_pieces(fragments)
        else:
            for key, count in _count_pieces(list_unplaced_fragments(fragments)).items():
                element = ELEMENTS[key]
                own[key] = min(own[key] + count, 2 if element.paired else 1) if element.landmarks else count
        bones.update(own)
    if len(owned) == len(assessment.burial.fragments):
        return bones
    counted = set(owned)
    return bones + _count_pieces([one for one in assessment.burial.fragments if not one.species and one not in counted])


def _count_pieces(fragments: Sequence[Fragment]) -> Counter[str]:
    pieces = Counter[str]()
    for piece in group_refits(fragments):
        pieces[piece[0].element] += piece[0].count
    return pieces


def _format_rate(affected: int, observed: int) -> TextCell:
    if not observed:
        return "–"
    count = f"{affected:,}/{observed:,}"
    return [count, Aside(f"{affected / observed:.1%}")] if affected else [count]
