"""Draft what one burial of a file adds to one burial of the season.

A record is recognised by its id where the file is a catalogue, and otherwise by its place: see `row_pairing`.
A value that the record has or once had changes nothing, unless an update puts back what another file replaced.
"""

import math
from collections import Counter, defaultdict
from itertools import count
from typing import Any

from fieldsex.records.burial import CONDITION_OF_RITE, FIRST_OF_SECOND, UNNAMED, Burial, Fragment, Individual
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

    def import_record(self, record: str, fields: StoredFields) -> None:
        """Add a record or, if the season has it, whichever of its fields are new."""
        state = self.state
        if record not in state.edits or record in state.undone_creations:
            self.draft.add(record, fields)
            self.tally[fields["is"]] += 1
            return
        news, held, kind = self._find_new_fields(record, fields), state.records[record], state.kind_of(record)
        if not state.exists(record) or BURIAL in state.deleted:
            self.tally["conflict" if news else "deleted"] += 1
            self.draft.add(record, news)
            return
        for name, value in fields.items():
            in_conflict = state.conflicts.get(record, {}).get(name, ())
            settles = self.update and any(_are_equal(other, value) for _, other in in_conflict)
            if name not in news and not settles and not (self.update and self._puts_back(record, name, value)):
                self.tally["corrected"] += not (name in kind.quiet or in_conflict or _are_equal(held.get(name), value))
            elif self.update or not state.list_versions(record, name):
                self.tally["filled" if held.get(name) in (None, kind.blanks.get(name)) else "updated"] += 1
                self.draft.overwrite(record, {name: value})
            else:
                self.tally["conflict"] += 1
                self.draft.add(record, {name: value})

    def _puts_back(self, record: str, name: str, value: Any) -> bool:
        """Say whether the file has returned to an earlier value. One that never changed must not undo a correction."""
        if name in self.state.kind_of(record).quiet or _are_equal(self.state.records[record].get(name), value):
            return False
        versions = self.state.list_versions(record, name)
        imported = [earlier for revision, earlier in versions if revision.action == "import"]
        if not imported or _are_equal(imported[-1], value) or (name == "reading" and value[1] == "conflict"):
            return False
        return versions[-1][0].action == "import" or any(_are_equal(earlier, value) for earlier in imported)

    def _find_new_fields(self, record: str, fields: StoredFields) -> StoredFields:
        held, quiet = self.state.records[record], self.state.kind_of(record).quiet
        return {
            name: value
            for name, value in fields.items()
            if held.get(name) != value and name not in quiet and not self._has_had(record, name, value)
        }

    def _has_had(self, record: str, name: str, value: Any) -> bool:
        versions = self.state.list_versions(record, name)
        if name == "reading" and value[1] == "conflict":  # a catalogue shows this in place of the take's own status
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
        """Fill the draft."""
        burial = self._burial
        self.import_record(BURIAL, to_header_fields(burial))
        refuse_repeated_records(burial)
        for person in burial.individuals:
            self._import_individual(person)
        for child in list_plain_children(burial):
            fields = to_validated_fields(child, self._place, individual=self._link(getattr(child, "individual", "")))
            names = (str(fields.get(name, "")) for name in child.KIND.matched_by or KINDS[fields["is"]].fields)
            self.import_record(make_record_key(fields) or self._claim(child.id) or make_id(self._seed, *names), fields)
        for fragment, identity in zip(burial.fragments, self._pairing.identities, strict=True):
            self._import_fragment(fragment, identity)

    def list_missing(self) -> list[str]:
        """Return the fragments that an earlier state of the file brought, and that it no longer has."""
        return [one for one in self._pairing.list_missing() if one not in self._claimed and self.state.exists(one)]

    def _claim(self, record: str) -> str:
        """Return the id if it is a catalogue's and no row above has it. A row copied in Excel is a new record."""
        if not record or record in self._claimed or not is_uuid(record):
            return ""
        self._claimed.add(record)
        return record

    def _link(self, label: str) -> str:
        """Return the id of the individual with this label in the file, who is imported if need be."""
        if label and label not in self._person_ids:
            self._import_individual(Individual(label))
        return self._person_ids.get(label, "")

    def _import_individual(self, person: Individual) -> None:
        fields, record = to_validated_fields(person, self._place), self._claim(person.id)
        if not record and (record := self._match_only_person(person)):
            del fields["label"]
        record = self._person_ids[person.label] = record or self._match_by_label(fields)
        held = self.state.records.get(record, {})
        if self._labels.get(record) == person.label:
            fields["label"] = held["label"]  # it may be shown as "1 (2)"
        self.import_record(record, fields)
        if person.id == UNNAMED and self.draft.records.get(record):
            self.draft.overwrite(record, {"unnamed": True})
        elif held.get("unnamed") and self._count_people_in_file() > 1:
            is_all_repeated = held.keys() - KINDS["individual"].quiet <= fields.keys()
            if is_all_repeated:  # by a file that now knows the other people too
                self.draft.overwrite(record, {"unnamed": False})

    def _count_people_in_file(self) -> int:
        labels = {person.label for person in self._burial.individuals}
        return len(labels.union(fragment.individual for fragment in self._burial.fragments) - {""})

    def _match_only_person(self, person: Individual) -> str:
        """Where the file and the season each know one person, and one of the two names nobody, they are the same."""
        if len(self._labels) != 1 or self._count_people_in_file() != 1:
            return ""
        [(record, label)] = self._labels.items()
        if self._has_had(record, "label", person.label):
            return ""
        if person.id == UNNAMED and person.label == "1" and not any(f.individual for f in self._burial.fragments):
            return "" if label in FIRST_OF_SECOND else record
        children = (self.state.records[child]["is"] for child in self.state.children.get(record, ()))
        is_unnamed = label == "1" and self.state.records[record].get("unnamed") and "fragment" not in children
        if not is_unnamed or person.label in FIRST_OF_SECOND:
            return ""
        self.draft.overwrite(record, {"label": person.label})
        self.tally["filled"] += 1
        return record

    def _match_by_label(self, fields: StoredFields) -> str:
        """Return the individual who has or had this label and differs least from the file, or else a new id."""
        label, records = fields["label"], self.state.records

        def count_differences(record: str) -> tuple[int, bool]:
            news = self._find_new_fields(record, fields | {"label": records[record]["label"]})
            return len(news), self._labels.get(record) != label

        people = (record for record, held in records.items() if held["is"] == "individual")
        namesakes = (one for one in people if self._labels.get(one) == label or self._has_had(one, "label", label))
        return min(namesakes, key=count_differences, default=make_individual_id(self._seed, label))

    def _index_bags(self) -> dict[object, str]:
        """Return the season's fragments by number, element, side and individual."""
        bags: dict[object, str] = {}
        for record, fields in self.state.records.items():
            if fields["is"] == "fragment":
                bag = fields.get("number"), fields["element"], fields.get("side", "")
                bags[*bag, self._labels.get(fields.get("individual", ""), "")] = record
                if "identity" not in fields:
                    bags.setdefault((*bag, ""), record)
        return bags

    def _import_fragment(self, fragment: Fragment, identity: str) -> None:
        fields = to_validated_fields(fragment, self._place, individual=self._link(fragment.individual))
        record = self._claim(identity) or self._match_fragment(fragment, identity)
        is_known = record in self.state.edits
        if record != identity:
            fields["identity"] = identity
        if is_known:
            self._update_known_fragment(record, fragment, identity, fields)
        elif not fragment.number:
            fields["number"] = make_table_number(record)
        self.import_record(record, fields)
        takes = [to_validated_fields(take, self._place, fragment=record) for take in fragment.measurements]
        is_recognised = is_known and not takes
        for take_id, take in zip(self._match_takes(record, fragment, takes), takes, strict=True):
            is_recognised |= is_known and self._has_had(take_id, "reading", take["reading"])
            self.import_record(take_id, take)
        self.recognised += is_recognised

    def _update_known_fragment(self, record: str, fragment: Fragment, identity: str, fields: StoredFields) -> None:
        """Note a new identity or number, and drop from `fields` what only repeats the season in other words."""
        held, table_number = self.state.records[record], make_table_number(record)
        earlier = (drop_place(one) for _, one in self.state.list_versions(record, "identity"))
        if identity in self._pairing.records and drop_place(identity) not in earlier:
            self.draft.overwrite(record, {"identity": identity})
        if fragment.number not in ("", table_number) and held.get("number") == table_number:
            self.draft.overwrite(record, {"number": fragment.number})
            self.tally["filled"] += 1
        owners = (person for _, person in self.state.list_versions(record, "individual"))
        if any(self._has_had(person, "label", fragment.individual) for person in owners):
            fields.pop("individual", None)
        by_rite = CONDITION_OF_RITE.get(self.state.records[BURIAL].get("rite", ""))
        if "condition" not in held and fragment.condition == by_rite:
            del fields["condition"]

    def _match_fragment(self, fragment: Fragment, identity: str) -> str:
        """Return the record of a table's fragment. A new one gets its id from its identity, if that id is free."""
        bag = fragment.number, fragment.element, fragment.side, fragment.individual
        if record := self._claim(self._pairing.records.get(identity) or self._bags.get(bag, "")):
            return record
        places = (f"{drop_place(identity)}|{place}" if place else identity for place in count())
        named = ("named",) if fragment.individual == "1" else ()  # or its id would be that of an unassigned bone
        ids = (make_id(self._seed, place, *named) for place in places)
        return next(one for one in ids if not self.state.list_versions(one, "identity") and self._claim(one))

    def _match_takes(self, record: str, fragment: Fragment, takes: list[StoredFields]) -> list[str]:
        """Return an id for each take: its own, else that of one with its value, else of one with its key, else new."""
        state, held = self.state, defaultdict(list)
        ids = [
            self._claim(take.id) if state.records.get(take.id, fields).get("fragment") == record else ""
            for take, fields in zip(fragment.measurements, takes, strict=True)
        ]
        if record in state.edits:
            for take_id in sorted(state.children.get(record, ()), key=state.deleted.__contains__):
                held[state.records[take_id]["key"]].append(take_id)
            for needs_same_value in (True, False):
                for place, take in enumerate(takes):
                    for take_id in held[take["key"]]:
                        if not ids[place] and (
                            not needs_same_value or self._has_had(take_id, "reading", take["reading"])
                        ):
                            ids[place] = self._claim(take_id)
        for place, take in enumerate(takes):
            if not ids[place]:
                fresh = generate_measurement_ids(record, take["key"])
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
