"""Find the fragment in the season that each bone of a table stands for, when the table is imported again.

A table gives each bone an *identity*: its individual, element, side and number, and then its place among the bones
that are alike in those. Sorting or inserting rows changes the places, so a bone goes first to the fragment that has
exactly its values, and only then to the one with its identity.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from fieldsex.records.burial import Burial, Fragment
from fieldsex.storage.ids import is_uuid, make_table_number
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import to_stored_fields

_DESCRIPTIVE_FIELDS = ("landmarks", "weight", "spit", "age", "refit", "note")

Values = frozenset[tuple[str, str]]  # each measurement or descriptive field, with its value


def drop_place(identity: str) -> str:
    """Return what is left of an identity without its place: the same for all bones that are alike."""
    return re.sub(r"\|\d+$", "", identity)


def list_identities(fragments: Sequence[Fragment]) -> list[str]:
    """Return the fragments' ids. One that has none, or shares it, gets an identity made as a table would make it."""
    places, identities = Counter[str](), []
    for fragment in fragments:
        stem = fragment.id or f"{fragment.individual or 1}|{fragment.element}|{fragment.side}|{fragment.number}"
        places[stem] += 1
        identities.append(stem if fragment.id and places[stem] == 1 else f"{stem}|{places[stem]}")
    return identities


def _list_descriptive_values(fields: StoredFields) -> Values:
    return frozenset((name, repr(fields[name])) for name in _DESCRIPTIVE_FIELDS if name in fields)


def _list_values(fragment: Fragment) -> Values:
    """Return all that a file says of a bone's size and description."""
    measured = {
        (measurement.key, repr(to_stored_fields(measurement)["reading"][0])) for measurement in fragment.measurements
    }
    return _list_descriptive_values(to_stored_fields(fragment)) | measured


class _ImportedFragment:
    """A fragment that an earlier import created."""

    def __init__(self, state: MergedState, record_id: str) -> None:
        self.state, self.record = state, record_id
        self.identities = [identity for _, identity in state.list_versions(record_id, "identity")]

    @cached_property
    def imported_fields(self) -> StoredFields:
        """What files have said of it."""
        edits = (fields for revision, fields in self.state.edits[self.record] if revision.action == "import")
        return {name: value for fields in edits for name, value in fields.items()}

    @cached_property
    def labels(self) -> list[str]:
        """Every label that its individual in the file has had."""
        versions = self.state.list_versions(self.imported_fields.get("individual", ""), "label")
        return [label for _, label in versions] or ["1"]

    @cached_property
    def values(self) -> Values:
        """Every value that it has or once had."""
        state = self.state
        values = frozenset().union(*(_list_descriptive_values(fields) for _, fields in state.edits[self.record]))
        for measurement_id in state.children.get(self.record, ()):
            readings = state.list_versions(measurement_id, "reading")
            values |= {(state.records[measurement_id]["key"], repr(reading[0])) for _, reading in readings}
        return values

    def came_with(self, source: str) -> bool:
        """Say whether the import with this summary created or changed it."""
        return any(revision.summary == source for revision, _ in self.state.edits[self.record])


class RowPairing:
    """Pairs the fragments of a file's `burial` with the season's. `records` has the result, by identity.

    `source` is the summary under which this file would have been imported before, or blank if it has no name.
    """

    def __init__(self, state: MergedState, burial: Burial, source: str) -> None:
        self.burial, self.identities, self._source = burial, list_identities(burial.fragments), source
        catalogued = set(self.identities)
        records = (
            record_id
            for record_id, fields in state.records.items()
            if "identity" in fields and record_id in state.edits
        )
        self._known = [_ImportedFragment(state, record_id) for record_id in records if record_id not in catalogued]
        self._known.sort(key=lambda known: known.record in state.deleted)
        self._pairs: dict[int, _ImportedFragment] = {}  # by the place in `burial.fragments`
        if self._known:
            if not self._is_unambiguous():
                self._pair_by_values()
                self._renumber_people()
            for shorten in (str, drop_place):
                self._pair_by_identity(shorten)
        self.records = {self.identities[row]: known.record for row, known in self._pairs.items()}

    def list_missing(self) -> list[str]:
        """Return the ids of the fragments that this file brought and no longer has."""
        paired = set(self.records.values())
        return [known.record for known in self._known if known.record not in paired and known.came_with(self._source)]

    def _is_unambiguous(self) -> bool:
        """Say whether file and season have the same bones, of one person and no two alike, so that none can move."""
        known = [stem for one in self._known for stem in set(map(drop_place, one.identities))]
        in_file = set(map(drop_place, self.identities))
        is_one_person = len({fragment.individual for fragment in self.burial.fragments}) == 1
        return is_one_person and len(known) == len(in_file) == len(self.identities) and in_file == set(known)

    def _pair_by_values(self) -> None:
        """Pair each bone with a fragment that has had all of its values: best one with its identity, or one alike."""
        by_value = defaultdict(list)
        for known in self._known:
            for value in known.values:
                by_value[known.imported_fields.get("element"), value].append(known)
        offers = []
        for row, (fragment, identity) in enumerate(zip(self.burial.fragments, self.identities, strict=True)):
            if is_uuid(identity) or not (values := _list_values(fragment)):
                continue
            for known in min((by_value[fragment.element, value] for value in values), key=len):
                is_alike = drop_place(identity) in map(drop_place, known.identities)
                if values <= known.values and (is_alike or self._may_be_relabelled(fragment, known)):
                    offers.append(((not is_alike, len(known.values), identity not in known.identities), row, known))
        taken = set()
        for _, row, known in sorted(offers, key=lambda offer: offer[:2]):
            if row not in self._pairs and known not in taken:
                self._pairs[row] = known
                taken.add(known)

    def _may_be_relabelled(self, fragment: Fragment, known: _ImportedFragment) -> bool:
        """Say whether a bone of the same size is this one with its side, individual or number filled in or corrected.

        In another file, the other side or another person's bone may well be of the same size.
        """
        side, number = known.imported_fields.get("side"), known.imported_fields.get("number")
        is_another_bag = fragment.number and number not in (fragment.number, make_table_number(known.record))
        if is_another_bag or not fragment.measurements:
            return False
        has_same_side = not side or fragment.side in (side, "")
        return known.came_with(self._source) or (has_same_side and not self._labels_in_file.isdisjoint(known.labels))

    @cached_property
    def _labels_in_file(self) -> set[str]:
        return {fragment.individual or "1" for fragment in self.burial.fragments}

    def _renumber_people(self) -> None:
        """Give the file's people the numbers that they had when first imported.

        Where each row is a person they are numbered from the top, so sorting the rows renumbers them.
        """
        fragments, individuals = self.burial.fragments, self.burial.individuals
        links = set()
        for row, known in self._pairs.items():
            label = fragments[row].individual or "1"
            links.add((label, label if label in known.labels else known.labels[0]))
        in_file, in_season = (Counter(link[side] for link in links) for side in (0, 1))
        labels = {a: b for a, b in links if in_file[a] == in_season[b] == 1 and a.isdigit() and b.isdigit()}
        if is_uuid(self.burial.id) or all(now == first for now, first in labels.items()):
            return
        everyone = self._labels_in_file.union(person.label for person in individuals)
        staying = everyone - labels.keys() - set(labels.values())
        free = (label for label in map(str, count(1)) if label not in staying and label not in labels.values())
        labels |= {label: next(free) for label in sorted(everyone - labels.keys() - staying)}
        parted = (identity.partition("|") for identity in self.identities)
        self.identities = [labels.get(label, label) + bar + rest for label, bar, rest in parted]
        self.burial = replace(
            self.burial,
            fragments=tuple(replace(f, individual=labels.get(f.individual, f.individual)) for f in fragments),
            individuals=tuple(replace(one, label=labels.get(one.label, one.label)) for one in individuals),
        )

    def _pair_by_identity(self, shorten: Callable[[str], str]) -> None:
        """Pair each remaining bone with a free fragment whose identity is the same once both are shortened."""
        taken, free = set(self._pairs.values()), defaultdict(list)
        for known in reversed(self._known):
            for identity in known.identities:
                free[shorten(identity)].append(known)
        for row, identity in enumerate(self.identities):
            candidates = free[shorten(identity)]
            while candidates and row not in self._pairs:
                known = candidates.pop()
                if known not in taken and not self._may_be_another_bone(self.burial.fragments[row], known):
                    self._pairs[row] = known
                    taken.add(known)

    def _may_be_another_bone(self, fragment: Fragment, known: _ImportedFragment) -> bool:
        """Say whether a file's bone and a known one with the same identity may yet be two bones.

        They may if they come from two files, have different measurements, and only one names its individual.
        """
        if bool(fragment.individual) == bool(known.imported_fields.get("individual")) or known.came_with(self._source):
            return False
        keys = {measurement.key for measurement in fragment.measurements}
        return bool(keys) and keys.isdisjoint(name for name, _ in known.values)
