"""Building one burial's fragments from its rows: which measurements are of one bone, and each fragment's id."""

import sys
from collections import ChainMap, Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.importers.tables.remarks import Remarks
from fieldsex.importers.tables.roles import FRAGMENT_FIELDS
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.records.burial import CONDITION_OF_RITE, FIRST_OF_SECOND, Fragment, Measurement, Rite
from fieldsex.records.observations import name_cells

_MAIN_LANDMARK = {key: kind.landmarks[0] if kind.landmarks else "" for key, kind in MEASUREMENT_TYPES.items()}
_WHOLE_BONE_KEYS = {key for key, kind in MEASUREMENT_TYPES.items() if kind.landmarks == (WHOLE,)}
# The landmark that is left out of a fragment's id, so that the id stays the same when the length is measured later.
_USUAL_LANDMARK = {"patella": "ridge", "talus": "trochlea", "radius": "head", "femur": "head", "humerus": "head"}


@dataclass(slots=True, eq=False)
class _BoneInRows:
    """What one or more rows say of one bone. Calcined, it may become several fragments."""

    element: str
    side: str
    measurements: tuple[Measurement, ...]
    rows: tuple[TableRow, ...]
    is_named: bool  # the row is about this bone, so its landmarks, weight and notes are this bone's

    @property
    def is_described(self) -> bool:
        """Whether its row describes it as one piece, which is then neither joined to another nor split."""
        row = self.rows[0]
        return self.is_named and bool(
            row.landmarks or "weight" in row.grams or "refit" in row.facts or not self.measurements
        )


def build_fragments(rows: Sequence[TableRow], rite: Rite, remarks: Remarks) -> tuple[Fragment, ...]:
    """Return the fragments of one burial's rows, and fill in each row's `fragments`.

    A fragment's id says whose it is and which bone, so that a later import of the same table finds it again.
    """
    bones = [bone for row in rows for bone in _list_bones(row, remarks)]
    if len(rows) > 1:
        bones = _join_rows(bones, is_articulated=rite != "disarticulated")
    fragments, id_counts = [], dict[str, int]()
    for own_rows, own_bones in groupby(bones, attrgetter("rows")):
        facts = own_rows[0].facts if len(own_rows) == 1 else dict(ChainMap(*(row.facts for row in own_rows)))
        common = _collect_common_fields(facts, own_rows[0], rite)
        owner, number = facts.get("species") or facts.get("individual", "1"), facts.get("fragment", "")
        is_in_pieces = not number and (facts.get("condition") or own_rows[0].implied_condition) == "calcined"
        has_description = len(own_rows) > 1 or "species" in facts
        for bone in own_bones:
            fields = common | _describe(bone) if has_description or bone.is_named else common
            pieces = _split_by_landmark(bone) if is_in_pieces else {"": bone.measurements}
            for landmark, measurements in pieces.items():
                landmark_in_id = "" if landmark == _USUAL_LANDMARK.get(bone.element) else landmark
                id_stem = f"{owner}|{bone.element}|{bone.side}|{number}|{landmark_in_id}"
                id_counts[id_stem] = count = id_counts.get(id_stem, 0) + 1
                fragment_id = sys.intern(f"{id_stem}|{count}")
                fragment = Fragment(bone.element, bone.side, measurements, id=fragment_id, **fields)  # type: ignore[arg-type]
                fragments.append(fragment)
                for row in own_rows:
                    if len(own_rows) == 1 or len(pieces) == 1 or _holds_any(row, bone, measurements):
                        row.fragments.append(fragment)
    return tuple(fragments)


def _collect_common_fields(facts: dict[str, Any], first_row: TableRow, rite: Rite) -> dict[str, Any]:
    """Return the fields that every fragment of these rows has."""
    fields = {FRAGMENT_FIELDS[role].name: value for role, value in facts.items() if role in FRAGMENT_FIELDS}
    fields["source"] = first_row.source
    if "condition" not in facts:
        fields["implied_condition"] = first_row.implied_condition
    elif facts["condition"] != CONDITION_OF_RITE.get(rite):
        fields["condition"] = facts["condition"]
    if "individual" in facts and "species" not in facts:
        fields["individual"] = facts["individual"]
    if "age" in facts:
        fields["age"] = facts["age"]
    return fields


def _holds_any(row: TableRow, bone: _BoneInRows, measurements: tuple[Measurement, ...]) -> bool:
    """Say whether any of these measurements of the bone came from this row."""
    return any(own.key == other.key for own in row.bones.get((bone.element, bone.side), ()) for other in measurements)


def _list_bones(row: TableRow, remarks: Remarks) -> Iterator[_BoneInRows]:
    """Yield each bone that the row measures or, if it measures none, the one that it names."""
    named = row.facts.get("element", "")
    if named and not row.bones:
        yield _BoneInRows(named, row.facts.get("side", "") if ELEMENTS[named].paired else "", (), (row,), True)
    for (element, side), measurements in row.bones.items():
        if named not in ("", "unidentified", element):
            remarks.add(f"{row.title}: a measurement of another bone than the row's was read by its header", row.place)
        yield _BoneInRows(element, side, measurements, (row,), element == named)


def _describe(bone: _BoneInRows) -> dict[str, Any]:
    """Return the landmarks, weight, note and scan from the rows that are about this bone."""
    rows = [row for row in bone.rows if row.facts.get("element") == bone.element or "species" in row.facts]
    landmarks = tuple(dict.fromkeys(landmark for row in rows for landmark in row.landmarks))
    if not bone.measurements and len(ELEMENTS[bone.element].landmarks) == 1:
        landmarks = ELEMENTS[bone.element].landmarks
    return {
        "landmarks": landmarks,
        "weight": max((row.grams["weight"] for row in rows if "weight" in row.grams), default=None),
        "note": "; ".join(dict.fromkeys(note for row in rows for note in row.notes)),
        "scan": next((row.scan for row in rows if row.scan), None),
    }


def _join_rows(bones: list[_BoneInRows], is_articulated: bool) -> list[_BoneInRows]:
    """Join rows of the same bone unless a measurement repeats. The table's order does not change the result."""
    groups: dict[tuple, list[_BoneInRows]] = {}
    named = {bone.rows[0].facts.get("individual", "") for bone in bones} - {""}
    only_person = min(named) if is_articulated and len(named) == 1 and named.isdisjoint(FIRST_OF_SECOND) else ""
    for bone in bones:
        facts = bone.rows[0].facts
        condition = facts.get("condition") or bone.rows[0].implied_condition
        if "fragment" in facts or ((is_articulated or "individual" in facts) and not bone.is_described):
            owner = facts.get("individual", only_person)
            groups.setdefault((bone.element, bone.side, condition, owner, *map(facts.get, FRAGMENT_FIELDS)), []).append(
                bone
            )
    absorbed = set()
    for group in (group for group in groups.values() if len(group) > 1):
        repeats = Counter(measurement.key for bone in group for measurement in bone.measurements)
        if max(repeats.values(), default=0) > 50:  # nothing says which of so many pieces belong together
            continue
        kept: list[_BoneInRows] = []
        for bone in sorted(group, key=_sort_key):
            if host := next((host for host in kept[:100] if _try_to_join(host, bone)), None):
                absorbed.add(bone)
                host.rows += bone.rows
                host.is_named |= bone.is_named
            else:
                kept.append(bone)
    return [bone for bone in bones if bone not in absorbed]


def _sort_key(bone: _BoneInRows) -> tuple:
    return sorted(
        (measurement.key, measurement.value or 0, measurement.status) for measurement in bone.measurements
    ), bone.rows[0].landmarks


def _try_to_join(host: _BoneInRows, bone: _BoneInRows) -> bool:
    """If the two can be one bone, add the bone's measurements to the host's and return True."""
    if len({row.facts["age"] for row in (*host.rows, *bone.rows) if "age" in row.facts}) > 1:
        return False
    existing = {measurement.key: measurement.value for measurement in host.measurements}
    # The pelvis's breadth may stand in both the left row and the right row of one person.
    sides = [row.facts.get("side") for row in (*host.rows, *bone.rows)]
    is_repeated_on_both_sides = not ELEMENTS[bone.element].paired and sides in (["left", "right"], ["right", "left"])
    if any(
        measurement.key in existing
        and not (is_repeated_on_both_sides and existing[measurement.key] == measurement.value)
        for measurement in bone.measurements
    ):
        return False
    if not host.measurements and not bone.measurements:
        return False
    added = (measurement for measurement in bone.measurements if measurement.key not in existing)
    host.measurements += name_cells(bone.rows[0].source, added)
    return True


def _split_by_landmark(bone: _BoneInRows) -> dict[str, tuple[Measurement, ...]]:
    """Split calcined bone into a piece for each landmark, unless a measurement or a description spans them."""
    measurements = bone.measurements
    if len(measurements) == 1 and measurements[0].key not in _WHOLE_BONE_KEYS:
        return {_MAIN_LANDMARK[measurements[0].key]: measurements}
    parts: dict[str, tuple[Measurement, ...]] = {}
    landmarks = _find_piece_landmarks(*[measurement.key for measurement in measurements])
    for landmark, measurement in zip(landmarks, measurements, strict=True):
        parts[landmark] = (*parts.get(landmark, ()), measurement)
    if WHOLE in parts or bone.is_described or bone.rows[0].scan:
        named = parts.keys() - {WHOLE}
        return {named.pop() if len(named) == 1 else "": measurements}
    return parts


@lru_cache(maxsize=4096)
def _find_piece_landmarks(*keys: str) -> tuple[str, ...]:
    """Return the landmark of the piece that each measurement is on. One that spans two landmarks joins them."""
    joined_to = {other: _MAIN_LANDMARK[key] for key in keys for other in MEASUREMENT_TYPES[key].landmarks[1:]}
    return tuple(joined_to.get(_MAIN_LANDMARK[key], _MAIN_LANDMARK[key]) for key in keys)
