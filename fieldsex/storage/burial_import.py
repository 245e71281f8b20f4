"""Draft what one burial of a file adds to one burial of the season.

A record is recognised by its id where the file is a catalogue, and otherwise by its place: see `row_pairing`.
A value that the record has or once had changes nothing, unless an update puts back what another file replaced.
"""

import math
from collections import Counter, defaultdict
from itertools import count
from typing import Any

from fieldsex.records.burial import CONDITION_OF_RITE, FIRST_OF_SECOND, UNNAMED, Burial, Fragment, Individual
from fieldsex.records.observations import name_cells
from fieldsex.storage.burial_index import BurialName
from fieldsex.storage.differences import refuse_repeated_records, to_header_fields
from fieldsex.storage.drafts import Draft
from fieldsex.storage.ids import generate_measurement_ids, is_uuid, make_id, make_individual_id, make_table_number
from fieldsex.storage.loading import label_individuals
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.row_pairing import RowPairing, drop_place
from fieldsex.storage.stored_fields import BURIAL, KINDS, list_plain_children, make_record_key, to_validated_fields


class RecordImport:
    """Imports records into a draft. `tally` counts the added records by kind, and the values by what became of them."""

    def __init__(self, draft: Draft, update: bool) -> None:
        self.draft, self.state, self.update = draft, draft.state, update
        self.tally: Counter[str] = Counter()

    def import_record(self, record_id: str, fields: StoredFields) -> None:
        """Add a record or, if the season has it, whichever of its fields are new."""
        state = self.state
        if record_id not in state.edits or record_id in state.undone_creations:
            self.draft.add(record_id, fields)
            self.tally[fields["is"]] += 1
            return
        new_fields, stored, kind = (
            self._find_new_fields(record_id, fields),
            state.records[record_id],
            state.kind_of(record_id),
        )
        if not state.exists(record_id) or BURIAL in state.deleted:
            self.tally["conflict" if new_fields else "deleted"] += 1
            self.draft.add(record_id, new_fields)
            return
        for name, value in fields.items():
            in_conflict = state.conflicts.get(record_id, {}).get(name, ())
            settles = self.update and any(_are_equal(other, value) for _, other in in_conflict)
            if (
                name not in new_fields
                and not settles
                and not (self.update and self._is_put_back(record_id, name, value))
            ):
                self.tally["corrected"] += not (
                    name in kind.quiet or in_conflict or _are_equal(stored.get(name), value)
                )
            elif self.update or not state.list_versions(record_id, name):
                self.tally["filled" if stored.get(name) in (None, kind.blanks.get(name)) else "updated"] += 1
                cell = {"source": fields["source"]} if name == "reading" and "source" in fields else {}
                self.draft.overwrite(record_id, {name: value} | cell)
            else:
                self.tally["conflict"] += 1
                self.draft.add(record_id, {name: value})

    def _is_put_back(self, record_id: str, name: str, value: Any) -> bool:
        """Say whether the file has returned to an earlier value. A file that never changed must not undo a
        correction.
        """
        if name in self.state.kind_of(record_id).quiet or _are_equal(self.state.records[record_id].get(name), value):
            return False
        versions = self.state.list_versions(record_id, name)
        imported = [earlier for revision, earlier in versions if revision.action == "import"]
        if not imported or _are_equal(imported[-1], value) or (name == "reading" and value[1] == "conflict"):
            return False
        return versions[-1][0].action == "import" or any(_are_equal(earlier, value) for earlier in imported)

    def _find_new_fields(self, record_id: str, fields: StoredFields) -> StoredFields:
        """Return the fields whose values the record does not have and never had."""
        stored, quiet = self.state.records[record_id], self.state.kind_of(record_id).quiet
        return {
            name: value
            for name, value in fields.items()
            if stored.get(name) != value and name not in quiet and not self._has_had(record_id, name, value)
        }

    def _has_had(self, record_id: str, name: str, value: Any) -> bool:
        """Say whether a field of a record has this value, or once had it."""
        versions = self.state.list_versions(record_id, name)
        if (
            name == "reading" and value[1] == "conflict"
        ):  # a catalogue shows this in place of the measurement's own status
            return any(_are_equal(reading[0], value[0]) for _, reading in versions)
        return any(_are_equal(earlier, value) for _, earlier in versions)


class BurialImport(RecordImport):
    """Imports a whole burial. `seed` makes the ids of new records, and is the same on every laptop."""

    def __init__(self, draft: Draft, update: bool, burial: Burial, seed: str, source: str) -> None:
        super().__init__(draft, update)
        self.recognised = 0  # how many fragments the season knows with the same values
        self._pairing = RowPairing(self.state, burial, source)
        self._burial, self._seed, self._place = self._pairing.burial, seed, str(BurialName.of(burial))
        self._labels = label_individuals(self.state)
        self._bags = self._index_bags()
        self._person_ids: dict[str, str] = {}  # by their labels in the file
        self._claimed: set[str] = set()

    def run(self) -> None:
        """Add to the draft the burial's own fields, its people, its other records and its fragments."""
        burial = self._burial
        self.import_record(BURIAL, to_header_fields(burial))
        refuse_repeated_records(burial)
        for person in burial.individuals:
            self._import_individual(person)
        for child in list_plain_children(burial):
            fields = to_validated_fields(
                child, self._place, individual=self._find_person_id(getattr(child, "individual", ""))
            )
            names = (str(fields.get(name, "")) for name in child.KIND.matched_by or KINDS[fields["is"]].fields)
            self.import_record(
                make_record_key(fields) or self._claim_id(child.id) or make_id(self._seed, *names), fields
            )
        for fragment, identity in zip(burial.fragments, self._pairing.identities, strict=True):
            self._import_fragment(fragment, identity)

    def list_missing(self) -> list[str]:
        """Return the ids of the fragments that an earlier state of the file brought, and that it no longer has."""
        return [one for one in self._pairing.list_missing() if one not in self._claimed and self.state.exists(one)]

    def _claim_id(self, record: str) -> str:
        """Reserve a catalogue's id for this row and return it, or return a blank if it is no UUID or is taken.

        A row that was copied in Excel repeats an id, and so becomes a new record.
        """
        if not record or record in self._claimed or not is_uuid(record):
            return ""
        self._claimed.add(record)
        return record

    def _find_person_id(self, label: str) -> str:
        """Return the id of the individual with this label in the file, who is imported if need be."""
        if label and label not in self._person_ids:
            self._import_individual(Individual(label))
        return self._person_ids.get(label, "")

    def _import_individual(self, person: Individual) -> None:
        """Import an individual into the season's matching one, or as a new one."""
        fields, record_id = to_validated_fields(person, self._place), self._claim_id(person.id)
        if not record_id and (record_id := self._match_only_person(person)):
            del fields["label"]
        record_id = self._person_ids[person.label] = record_id or self._match_by_label(fields)
        stored = self.state.records.get(record_id, {})
        if self._labels.get(record_id) == person.label:
            fields["label"] = stored["label"]  # it may be shown as "1 (2)"
        self.import_record(record_id, fields)
        if person.id == UNNAMED and self.draft.records.get(record_id):
            self.draft.overwrite(record_id, {"unnamed": True})
        elif stored.get("unnamed") and self._count_people_in_file() > 1:
            is_all_repeated = stored.keys() - KINDS["individual"].quiet <= fields.keys()
            if is_all_repeated:  # by a file that now knows the other people too
                self.draft.overwrite(record_id, {"unnamed": False})

    def _count_people_in_file(self) -> int:
        labels = {person.label for person in self._burial.individuals}
        return len(labels.union(fragment.individual for fragment in self._burial.fragments) - {""})

    def _match_only_person(self, person: Individual) -> str:
        """Return the id of the season's only person if they are the file's only person too, or else a blank.

        That is so where each side knows one person, and one side gives them no label of their own.
        """
        if len(self._labels) != 1 or self._count_people_in_file() != 1:
            return ""
        [(record_id, label)] = self._labels.items()
        if self._has_had(record_id, "label", person.label):
            return ""
        if person.id == UNNAMED and person.label == "1" and not any(f.individual for f in self._burial.fragments):
            return "" if label in FIRST_OF_SECOND else record_id
        children = (self.state.records[child]["is"] for child in self.state.children.get(record_id, ()))
        is_unnamed = label == "1" and self.state.records[record_id].get("unnamed") and "fragment" not in children
        if not is_unnamed or person.label in FIRST_OF_SECOND:
            return ""
        self.draft.overwrite(record_id, {"label": person.label})
        self.tally["filled"] += 1
        return record_id

    def _match_by_label(self, fields: StoredFields) -> str:
        """Return the id of the individual who has or had this label and differs least from the file, or a new id."""
        label, records = fields["label"], self.state.records

        def count_differences(record_id: str) -> tuple[int, bool]:
            new_fields = self._find_new_fields(record_id, fields | {"label": records[record_id]["label"]})
            return len(new_fields), self._labels.get(record_id) != label

        person_ids = (record_id for record_id, held in records.items() if held["is"] == "individual")
        namesakes = (one for one in person_ids if self._labels.get(one) == label or self._has_had(one, "label", label))
        return min(namesakes, key=count_differences, default=make_individual_id(self._seed, label))

    def _index_bags(self) -> dict[object, str]:
        """Return the ids of the season's fragments by number, element, side and individual."""
        bags: dict[object, str] = {}
        for record_id, fields in self.state.records.items():
            if fields["is"] == "fragment":
                bag = fields.get("number"), fields["element"], fields.get("side", "")
                bags[*bag, self._labels.get(fields.get("individual", ""), "")] = record_id
                if "identity" not in fields:
                    bags.setdefault((*bag, ""), record_id)
        return bags

    def _import_fragment(self, fragment: Fragment, identity: str) -> None:
        """Import a fragment with its measurements, and count it if the season knows it already."""
        fields = to_validated_fields(fragment, self._place, individual=self._find_person_id(fragment.individual))
        record_id = self._claim_id(identity) or self._match_fragment(fragment, identity)
        is_known = record_id in self.state.edits
        if record_id != identity:
            fields["identity"] = identity
        if is_known:
            self._update_known_fragment(record_id, fragment, identity, fields)
        elif not fragment.number:
            fields["number"] = make_table_number(record_id)
        self.import_record(record_id, fields)
        stored_measurements = [
            to_validated_fields(measurement, self._place, fragment=record_id)
            for measurement in name_cells(fragment.source, fragment.measurements)
        ]
        is_recognised = is_known and not stored_measurements
        for measurement_id, measurement in zip(
            self._match_measurements(record_id, fragment, stored_measurements), stored_measurements, strict=True
        ):
            is_recognised |= is_known and self._has_had(measurement_id, "reading", measurement["reading"])
            self.import_record(measurement_id, measurement)
        self.recognised += is_recognised

    def _update_known_fragment(self, record_id: str, fragment: Fragment, identity: str, fields: StoredFields) -> None:
        """Note a new identity or number, and drop from `fields` what only repeats the season in other words."""
        stored, table_number = self.state.records[record_id], make_table_number(record_id)
        earlier = (drop_place(one) for _, one in self.state.list_versions(record_id, "identity"))
        if identity in self._pairing.records and drop_place(identity) not in earlier:
            self.draft.overwrite(record_id, {"identity": identity})
        if fragment.number not in ("", table_number) and stored.get("number") == table_number:
            self.draft.overwrite(record_id, {"number": fragment.number})
            self.tally["filled"] += 1
        owners = (person_id for _, person_id in self.state.list_versions(record_id, "individual"))
        if any(self._has_had(person_id, "label", fragment.individual) for person_id in owners):
            fields.pop("individual", None)
        by_rite = CONDITION_OF_RITE.get(self.state.records[BURIAL].get("rite", ""))
        if "condition" not in stored and fragment.condition == by_rite:
            del fields["condition"]

    def _match_fragment(self, fragment: Fragment, identity: str) -> str:
        """Return the id for a table's fragment. A new one gets its id from its identity, if that id is free."""
        bag = fragment.number, fragment.element, fragment.side, fragment.individual
        if record_id := self._claim_id(self._pairing.records.get(identity) or self._bags.get(bag, "")):
            return record_id
        places = (f"{drop_place(identity)}|{place}" if place else identity for place in count())
        named = ("named",) if fragment.individual == "1" else ()  # or its id would be that of an unassigned bone
        ids = (make_id(self._seed, place, *named) for place in places)
        return next(one for one in ids if not self.state.list_versions(one, "identity") and self._claim_id(one))

    def _match_measurements(
        self, record_id: str, fragment: Fragment, stored_measurements: list[StoredFields]
    ) -> list[str]:
        """Return an id for each measurement: its own, else that of one with its value or else its key, else a new
        one.
        """
        state, ids_by_key = self.state, defaultdict(list)
        ids = [
            self._claim_id(measurement.id)
            if state.records.get(measurement.id, fields).get("fragment") == record_id
            else ""
            for measurement, fields in zip(fragment.measurements, stored_measurements, strict=True)
        ]
        if record_id in state.edits:
            for measurement_id in sorted(state.children.get(record_id, ()), key=state.deleted.__contains__):
                ids_by_key[state.records[measurement_id]["key"]].append(measurement_id)
            for needs_same_value in (True, False):
                for place, measurement in enumerate(stored_measurements):
                    for measurement_id in ids_by_key[measurement["key"]]:
                        if not ids[place] and (
                            not needs_same_value or self._has_had(measurement_id, "reading", measurement["reading"])
                        ):
                            ids[place] = self._claim_id(measurement_id)
        for place, measurement in enumerate(stored_measurements):
            if not ids[place]:
                fresh = generate_measurement_ids(record_id, measurement["key"])
                ids[place] = next(one for one in fresh if one not in state.edits and one not in self._claimed)
                self._claimed.add(ids[place])
        return ids


def _are_equal(one: Any, other: Any) -> bool:
    """Compare, ignoring what a spreadsheet does not keep: a number's last digits, and the kind of a space."""
    if one == other:
        return True
    if isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split()
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_are_equal, one, other))
    return isinstance(one, float) and isinstance(other, float) and math.isclose(one, other, rel_tol=1e-12)
