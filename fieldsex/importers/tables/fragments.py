"""One burial's rows as fragments: which measurements are of one bone, and what each fragment is known by."""

import sys
from collections import ChainMap, Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.importers.tables.remarks import Remarks
from fieldsex.importers.tables.rows import TableRow
from fieldsex.records.burial import CONDITION_OF_RITE, FIRST_OF_SECOND, Fragment, Measurement, Rite

_SHARED = ("fragment", "spit", "stray", "refit", "species")
_MARK = {key: measure.landmarks[0] for key, measure in MEASUREMENT_TYPES.items()}
_SPANNING = {key for key, measure in MEASUREMENT_TYPES.items() if measure.landmarks == (WHOLE,)}
_BRIDGES = {key: measure.landmarks[1:] for key, measure in MEASUREMENT_TYPES.items() if len(measure.landmarks) > 1}
# The landmark that an identity leaves unsaid, so that a bone stays itself when its length is measured later.
_USUAL = {"patella": "ridge", "talus": "trochlea", "radius": "head", "femur": "head", "humerus": "head"}


@dataclass(slots=True)
class _Bone:
    element: str
    side: str
    takes: list[Measurement]
    rows: list[TableRow]
    is_named: bool  # the row is about this bone, so its landmarks, weight and notes are this bone's

    @property
    def is_described(self) -> bool:
        """As one piece, which is neither joined to another nor parted."""
        row = self.rows[0]
        return self.is_named and bool(row.landmarks or "weight" in row.grams or "refit" in row.facts or not self.takes)


def fragments_of(rows: Sequence[TableRow], rite: Rite, remarks: Remarks) -> tuple[Fragment, ...]:
    """Each row's `fragments` are filled in."""
    bones = [bone for row in rows for bone in _bones(row, remarks)]
    if len(rows) > 1:
        bones = _joined(bones, pooling=rite != "disarticulated")
    found, places, by_rite = [], dict[str, int](), CONDITION_OF_RITE.get(rite)
    for bone in bones:
        row = bone.rows[0]
        facts = row.facts if len(bone.rows) == 1 else ChainMap(*(row.facts for row in bone.rows))
        get = facts.get
        condition, number, individual = get("condition", ""), get("fragment", ""), get("individual", "")
        implied, species = "" if condition else row.implied, get("species", "")
        parts = _by_landmark(bone) if "calcined" in (condition, implied) and not number else {"": bone.takes}
        for mark, takes in parts.items():
            unusual = "" if mark == _USUAL.get(bone.element) else mark
            like = f"{species or individual or 1}|{bone.element}|{bone.side}|{number}|{unusual}"
            places[like] = places.get(like, 0) + 1
            fragment = Fragment(
                bone.element,
                bone.side,  # type: ignore[arg-type]
                tuple(takes),
                "" if condition == by_rite else condition,  # type: ignore[arg-type]
                individual="" if species else individual,
                stray="stray" in facts,
                age=get("age", ""),
                number=number,
                refit=get("refit", ""),
                spit=get("spit", ""),
                source=row.source,
                id=sys.intern(f"{like}|{places[like]}"),
                implied_condition=implied,
                species=species,
                **(_described(bone) if bone.is_named or len(bone.rows) > 1 or species else {}),
            )
            found.append(fragment)
            for row in bone.rows:
                if len(bone.rows) == 1 or len(parts) == 1 or _has_any(row, takes):
                    row.fragments.append(fragment)
    return tuple(found)


def _has_any(row: TableRow, takes: list[Measurement]) -> bool:
    return any(take is other for own in row.bones.values() for take in own for other in takes)


def _bones(row: TableRow, remarks: Remarks) -> Iterator[_Bone]:
    named = row.facts.get("element", "")
    if named and not row.bones:
        yield _Bone(named, row.facts.get("side", "") if ELEMENTS[named].paired else "", [], [row], True)
    for (element, side), takes in row.bones.items():
        if named not in ("", "unidentified", element):
            remarks.add(f"{row.title}: a measurement of another bone than the row's was read by its header", row.place)
        yield _Bone(element, side, takes, [row], element == named)


def _described(bone: _Bone) -> dict:
    rows = [row for row in bone.rows if row.facts.get("element") == bone.element or "species" in row.facts]
    landmarks = tuple(dict.fromkeys(mark for row in rows for mark in row.landmarks))
    if not bone.takes and len(ELEMENTS[bone.element].landmarks) == 1:
        landmarks = ELEMENTS[bone.element].landmarks
    return {
        "landmarks": landmarks,
        "weight": max((row.grams["weight"] for row in rows if "weight" in row.grams), default=None),
        "note": "; ".join(dict.fromkeys(note for row in rows for note in row.notes)),
        "scan": next((row.scan for row in rows if row.scan), None),
    }


def _joined(bones: list[_Bone], pooling: bool) -> list[_Bone]:
    """Rows join unless a measurement repeats. They are tried in an order that does not depend on the table's."""
    alike: dict[tuple, list[_Bone]] = {}
    named = {bone.rows[0].facts.get("individual", "") for bone in bones} - {""}
    only_person = min(named) if pooling and len(named) == 1 and named.isdisjoint(FIRST_OF_SECOND) else ""
    for bone in bones:
        facts = bone.rows[0].facts
        condition = facts.get("condition") or bone.rows[0].implied
        if "fragment" in facts or ((pooling or "individual" in facts) and not bone.is_described):
            whose = facts.get("individual", only_person)
            alike.setdefault((bone.element, bone.side, condition, whose, *map(facts.get, _SHARED)), []).append(bone)
    absorbed = set()
    for group in (group for group in alike.values() if len(group) > 1):
        repeats = Counter(take.key for bone in group for take in bone.takes)
        if max(repeats.values(), default=0) > 50:  # nothing says which of so many pieces belong together
            continue
        kept: list[_Bone] = []
        for bone in sorted(group, key=_content):
            if host := next((host for host in kept[:100] if _takes_in(host, bone)), None):
                absorbed.add(id(bone))
                host.rows += bone.rows
                host.is_named |= bone.is_named
            else:
                kept.append(bone)
    return [bone for bone in bones if id(bone) not in absorbed]


def _content(bone: _Bone) -> tuple:
    return sorted((take.key, take.value or 0, take.status) for take in bone.takes), bone.rows[0].landmarks


def _takes_in(host: _Bone, bone: _Bone) -> bool:
    """Add the bone's measurements to the host's, if they can be one bone's."""
    if len({row.facts["age"] for row in (*host.rows, *bone.rows) if "age" in row.facts}) > 1:
        return False
    held = {take.key: take.value for take in host.takes}
    # The pelvis's breadth may stand in both the left row and the right row of one person.
    sides = [row.facts.get("side") for row in (*host.rows, *bone.rows)]
    copied = not ELEMENTS[bone.element].paired and sides in (["left", "right"], ["right", "left"])
    if any(take.key in held and not (copied and held[take.key] == take.value) for take in bone.takes):
        return False
    if not host.takes and not bone.takes:
        return False
    host.takes = host.takes + [take for take in bone.takes if take.key not in held]
    return True


def _by_landmark(bone: _Bone) -> dict[str, list[Measurement]]:
    """Calcined landmarks are separate pieces, unless a measurement or the row's description spans them."""
    takes = bone.takes
    if len(takes) == 1 and takes[0].key not in _SPANNING:
        return {_MARK[takes[0].key]: takes}
    parts: dict[str, list[Measurement]] = {}
    joins = {other: _MARK[take.key] for take in takes if take.key in _BRIDGES for other in _BRIDGES[take.key]}
    for take in takes:
        mark = _MARK[take.key]
        parts.setdefault(joins.get(mark, mark), []).append(take)
    if WHOLE in parts or bone.is_described or bone.rows[0].scan:
        marks = parts.keys() - {WHOLE}
        return {marks.pop() if len(marks) == 1 else "": takes}
    return parts
