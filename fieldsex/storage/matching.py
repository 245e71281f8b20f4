"""What one burial of a file adds to one burial of the season.

A record is recognised by its id where the file is a catalogue, and otherwise by its place: see `pairing`.
A value that the record has or once had changes nothing, unless an update puts back what another file replaced.
"""

import math
from collections import Counter, defaultdict
from itertools import count
from typing import Any

from fieldsex.records.burial import (
    CONDITION_OF_RITE,
    FIRST_OF_SECOND,
    UNNAMED,
    Burial,
    Fragment,
    Individual,
    Measurement,
)
from fieldsex.storage.differences import header_fields, name_of, refuse_repeats, take_ids
from fieldsex.storage.drafts import Draft
from fieldsex.storage.loading import individual_labels
from fieldsex.storage.pairing import Pairing, like
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import (
    BLANK,
    BURIAL,
    QUIET,
    is_uuid,
    new_id,
    table_number,
    to_validated_fields,
    weights_key,
)
from fieldsex.storage.twins import list_standing


class Match:
    """Fills a draft, and counts in `tally` the records added by kind, and the values by what became of them."""

    def __init__(self, draft: Draft, update: bool) -> None:
        self.draft, self.ledger, self.update = draft, draft.ledger, update
        self.tally: Counter[str] = Counter()
        self.recognised = 0  # fragments that the season knows with the same values
        self.left_out: list[str] = []  # fragments that an earlier state of the file brought
        self._claimed: set[str] = set()

    def burial(self, burial: Burial, seed: str, source: str) -> None:
        """`seed` makes the ids of new records, and is the same on every laptop that imports the file."""
        pairing = Pairing(self.ledger, burial, source)
        burial, self._paired = pairing.burial, pairing.records
        self._place, self._seed = str(name_of(burial)), seed
        self._labels = individual_labels(self.ledger)
        self.record(BURIAL, header_fields(burial))
        refuse_repeats(self._place, "an individual", (person.label for person in burial.individuals))
        refuse_repeats(self._place, "weights for the spit", (weights.spit for weights in burial.weights))
        self._assigns_bones = any(fragment.individual for fragment in burial.fragments)
        self._has_one_person = (
            len({p.label for p in burial.individuals} | {f.individual for f in burial.fragments} - {""}) == 1
        )
        people = {person.label: self._individual(person) for person in burial.individuals}
        for weights in burial.weights:
            self.record(weights_key(weights.spit), to_validated_fields(weights, self._place))
        for dismissal in burial.dismissals:
            record = self._claim(dismissal.id) or new_id(seed, dismissal.kind, dismissal.evidence)
            self.record(record, to_validated_fields(dismissal, self._place))
        self._bags = self._by_bag()
        for fragment, identity in zip(burial.fragments, pairing.identities, strict=True):
            if fragment.individual and fragment.individual not in people:
                people[fragment.individual] = self._individual(Individual(fragment.individual))
            self._fragment(fragment, identity, people.get(fragment.individual, ""))
        self.left_out = [r for r in pairing.left_out() if r not in self._claimed and self.ledger.stands(r)]

    def _claim(self, record: str) -> str:
        """A catalogue's id, unless a row above has it: a row copied in Excel is a new record."""
        if not record or record in self._claimed or not is_uuid(record):
            return ""
        self._claimed.add(record)
        return record

    def _individual(self, person: Individual) -> str:
        fields, record = to_validated_fields(person, self._place), self._claim(person.id)
        if not record and (record := self._match_only_person(person)):
            del fields["label"]
        if not record:
            once = [r for r, held in self.ledger.values.items() if held["is"] == "individual"]
            once = [r for r in once if self._labels.get(r) == person.label or self._had(r, "label", person.label)]
            record = min(
                once,
                key=lambda r: (
                    len(self._news(r, fields | {"label": self.ledger.values[r]["label"]})),
                    self._labels.get(r) != person.label,
                ),
                default=new_id(self._seed, "individual", person.label),
            )
        if self._labels.get(record) == person.label:
            fields["label"] = self.ledger.values[record]["label"]  # it may be shown as "1 (2)"
        self.record(record, fields)
        held = self.ledger.values.get(record, {})
        if person.id == UNNAMED and self.draft.records.get(record):
            self.draft.set(record, {"unnamed": True})
        elif held.get("unnamed") and not self._has_one_person and held.keys() - QUIET <= fields.keys():
            self.draft.set(record, {"unnamed": False})  # the file says all of it again, and now knows the others too
        return record

    def _match_only_person(self, person: Individual) -> str:
        """Where the file and the season each know one person, and one of the two names nobody, they are the same."""
        held = list_standing(self.ledger, "individual")
        if len(held) != 1 or not self._has_one_person or self._had(held[0], "label", person.label):
            return ""
        record, label = held[0], self._labels[held[0]]
        if person.id == UNNAMED and person.label == "1" and not self._assigns_bones:
            return "" if label in FIRST_OF_SECOND else record
        was_never_named = (
            label == "1" and self.ledger.values[record].get("unnamed") and not self.ledger.parts.get(record)
        )
        if not was_never_named or person.label in FIRST_OF_SECOND:
            return ""
        self.draft.set(record, {"label": person.label})
        self.tally["filled"] += 1
        return record

    def _by_bag(self) -> dict[object, str]:
        known: dict[object, str] = {}
        for record, fields in self.ledger.values.items():
            if fields["is"] == "fragment":
                bag = fields.get("number"), fields["element"], fields.get("side", "")
                known[*bag, self._labels.get(fields.get("individual", ""), "")] = record
                if "identity" not in fields:
                    known.setdefault((*bag, ""), record)
        return known

    def _fragment(self, fragment: Fragment, identity: str, individual: str) -> None:
        fields = to_validated_fields(fragment, self._place, individual=individual)
        record = self._claim(identity) or self._recognise(fragment, identity)
        known = record in self.ledger.entries
        if record != identity:
            fields["identity"] = identity
        if identity in self._paired and like(identity) not in map(like, self._identities(record)):
            self.draft.set(record, {"identity": identity})
        if not known and not fragment.number:
            fields["number"] = table_number(record)
        if known and fragment.number not in ("", table_number(record)) and self._is_unnumbered(record):
            self.draft.set(record, {"number": fragment.number})
            self.tally["filled"] += 1
        if known and self._says_the_same(record, fragment):
            fields.pop("individual", None)
        if known and "condition" not in self.ledger.values[record]:
            implied = CONDITION_OF_RITE.get(self.ledger.values[BURIAL].get("rite", ""))
            if fragment.condition == implied:
                del fields["condition"]
        self.record(record, fields)
        takes = [(take, to_validated_fields(take, self._place, fragment=record)) for take in fragment.measurements]
        recognised = known and not takes
        for key, take_fields in zip(self._takes(record, takes), (fields for _, fields in takes), strict=True):
            recognised |= known and self._had(key, "reading", take_fields["reading"])
            self.record(key, take_fields)
        self.recognised += recognised

    def _recognise(self, fragment: Fragment, identity: str) -> str:
        """The record of a table's fragment. A new one has the id that its place gives, unless another has that."""
        bag = fragment.number, fragment.element, fragment.side, fragment.individual
        if record := self._claim(self._paired.get(identity) or self._bags.get(bag, "")):
            return record
        places = (identity if place == 0 else f"{like(identity)}|{place}" for place in count())
        named = ("named",) if fragment.individual == "1" else ()  # its identity is that of an unassigned bone
        ids = (new_id(self._seed, place, *named) for place in places)
        return next(record for record in ids if not self._identities(record) and self._claim(record))

    def _identities(self, record: str) -> list[str]:
        return [identity for _, identity in self.ledger.given(record, "identity")]

    def _is_unnumbered(self, record: str) -> bool:
        return self.ledger.values[record].get("number") == table_number(record)

    def _says_the_same(self, record: str, fragment: Fragment) -> bool:
        """Whether the fragment once belonged to an individual with the label that the file gives."""
        people = (person for _, person in self.ledger.given(record, "individual"))
        return any(self._had(person, "label", fragment.individual) for person in people)

    def _takes(self, fragment: str, takes: list[tuple[Measurement, StoredFields]]) -> list[str]:
        """Pair takes by id, then by a value that they had, then by their order. The rest are new."""
        values = self.ledger.values
        records = [self._claim(t.id) if values.get(t.id, f).get("fragment") == fragment else "" for t, f in takes]
        if fragment in self.ledger.entries:
            held = defaultdict(list)
            for record in sorted(self.ledger.parts.get(fragment, ()), key=self.ledger.gone.__contains__):
                held[self.ledger.values[record]["key"]].append(record)
            for by_value in (True, False):
                for n, (take, fields) in enumerate(takes):
                    for record in held[take.key]:
                        if not records[n] and (not by_value or self._had(record, "reading", fields["reading"])):
                            records[n] = self._claim(record)
        for n, (take, _) in enumerate(takes):
            if not records[n]:
                free = (
                    i for i in take_ids(fragment, take.key) if i not in self.ledger.entries and i not in self._claimed
                )
                records[n] = next(free)
                self._claimed.add(records[n])
        return records

    def record(self, record: str, fields: StoredFields) -> None:
        ledger = self.ledger
        if record not in ledger.entries or record in ledger.unmade:
            self.draft.offer(record, fields)
            self.tally[fields["is"]] += 1
            return
        news, held = self._news(record, fields), ledger.values[record]
        if not ledger.stands(record) or BURIAL in ledger.gone:
            self.tally["conflict" if news else "deleted"] += 1
            self.draft.offer(record, news)
            return
        for name, value in fields.items():
            rivals = ledger.disputes.get(record, {}).get(name, ())
            in_dispute = any(_same(rival, value) for _, rival in rivals)
            if name not in news and not (self.update and (in_dispute or self._puts_back(record, name, value))):
                self.tally["corrected"] += not (name in QUIET or rivals or _same(held.get(name), value))
            elif self.update or not ledger.given(record, name):
                self.tally["filled" if held.get(name) in (None, BLANK[held["is"]].get(name)) else "updated"] += 1
                self.draft.set(record, {name: value})
            else:
                self.tally["conflict"] += 1
                self.draft.offer(record, {name: value})

    def _puts_back(self, record: str, name: str, value: Any) -> bool:
        """Say whether the file has returned to an earlier value. One that never changed must not undo a correction."""
        if (
            name in QUIET
            or _same(self.ledger.values[record].get(name), value)
            or (name == "reading" and value[1] == "conflict")
        ):
            return False
        given = self.ledger.given(record, name)
        imported = [earlier for revision, earlier in given if revision.action == "import"]
        if not imported or _same(imported[-1], value):
            return False
        return given[-1][0].action == "import" or any(_same(earlier, value) for earlier in imported)

    def _news(self, record: str, fields: StoredFields) -> StoredFields:
        held = self.ledger.values[record]
        return {n: v for n, v in fields.items() if held.get(n) != v and n not in QUIET and not self._had(record, n, v)}

    def _had(self, record: str, name: str, value: Any) -> bool:
        if name == "reading" and value[1] == "conflict":  # a catalogue shows this in place of the take's own status
            return any(_same(reading[0], value[0]) for _, reading in self.ledger.given(record, name))
        return any(_same(given, value) for _, given in self.ledger.given(record, name))


def _same(one: Any, other: Any) -> bool:
    """Equal, but for what a spreadsheet does not keep: a number's last digits, and the kind of a space."""
    if one == other:
        return True
    if isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split()
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return isinstance(one, float) and isinstance(other, float) and math.isclose(one, other, rel_tol=1e-12)
