"""The counts of a disarticulated context's bones, by bone, side and landmark."""

from collections import Counter, defaultdict

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS
from fieldsex.commingling.mni import group_refits
from fieldsex.formatting import capitalise
from fieldsex.reports.content import Strong, TextColumn, TextTable
from fieldsex.results import Assessment

_SIDES = {"left": "Left", "right": "Right", "": "No side"}
_ANY_PART = "pieces"
_NOTE = (
    "A bone's first row counts its pieces; those that join count once. Each is also under each landmark that it has. "
    "Several pieces may be of one bone, so only a repeated landmark raises the MNI."
)


def tabulate_loose_bone(assessment: Assessment) -> list[TextTable]:
    """Count the human bone that belongs to no individual, if the burial is a disarticulated context."""
    if assessment.burial.rite != "disarticulated":
        return []
    owners = assessment.map_owners()
    loose = [one for one in assessment.burial.fragments if not one.species and not owners.get(one)]
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))  # element, landmark, side
    for piece in group_refits(loose):
        side = next((fragment.side for fragment in piece if fragment.side), "")
        for landmark in {_ANY_PART}.union(*(fragment.proven_landmarks() for fragment in piece)):
            counts[piece[0].element][landmark][side] += piece[0].count
    rows = []
    for element in sorted(counts, key=ELEMENT_ORDER.__getitem__):
        landmarks = [landmark for landmark in ELEMENTS[element].landmarks if landmark in counts[element]]
        by_name: dict[str, Counter[str]] = {Strong(capitalise(ELEMENTS[element].name)): counts[element][_ANY_PART]}
        by_name |= {
            f"{ELEMENTS[element].name} {landmark.replace('_', ' ')}": counts[element][landmark]
            for landmark in landmarks
        }
        rows += [[name, *(f"{own[side]:,}" if own[side] else "–" for side in _SIDES)] for name, own in by_name.items()]
    columns = [TextColumn("Bone and landmark"), *(TextColumn(title, "numbers") for title in _SIDES.values())]
    return [TextTable(columns, rows, note=_NOTE)] if rows else []
