"""Draft the difference between a burial or site as it was read and as it is being saved."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment, Individual
from fieldsex.records.site import Site
from fieldsex.storage.burial_index import BurialName
from fieldsex.storage.drafts import Draft
from fieldsex.storage.ids import generate_measurement_ids, make_burial_id, make_id, make_individual_id
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import (
    BURIAL,
    ENTRY_MARK,
    KINDS,
    SITE,
    list_plain_children,
    make_record_key,
    to_stored_fields,
    to_validated_fields,
)

Records = dict[str, StoredFields]  # by id


def to_header_fields(burial: Burial) -> StoredFields:
    """Return a burial's own fields, validated, with its site and label cleaned."""
    name = BurialName.of(burial)
    if not name.label:
        raise FieldsexError("A burial needs a label.", "Give it one, such as 112.")
    return to_validated_fields(burial, str(name), site=name.site, label=name.label)


def refuse_repeated_records(burial: Burial) -> None:
    """Refuse two individuals with one label, and two records with one key, such as two weighings of a spit."""
    place = str(BurialName.of(burial))
    _refuse_repeats(place, ((f"an individual {person.label or '(blank)'}") for person in burial.individuals))
    keyed = (child for child in list_plain_children(burial) if child.KIND.key)
    _refuse_repeats(place, map(_describe_key, keyed))


def _describe_key(record: Any) -> str:
    """Name a record by its key, as in "weights for the spit 2"."""
    parts = (f"the {name} {getattr(record, name) or '(blank)'}" for name in record.KIND.key)
    return f"{record.KIND.name} for {' and '.join(parts)}"


def _refuse_repeats(place: str, descriptions: Iterable[str]) -> None:
    for description, times in Counter(descriptions).items():
        if times > 1:
            raise FieldsexError(f"{place} already has {description}.", "Use that one, or choose another.")


def draft_site_changes(draft: Draft, before: Site, after: Site) -> None:
    """Add to the draft what turns one site's settings into the other's."""
    changed = _find_changed_fields(to_stored_fields(before), to_validated_fields(after, f"Site {after.code}".strip()))
    if changed or SITE not in draft.state.edits:
        draft.overwrite(SITE, changed)
        draft.add(SITE, {"is": SITE, "code": after.code})


class BurialDifference:
    """Drafts what turns `before` into `after`. `current` is what the season holds, which may have changed since."""

    def __init__(self, draft: Draft, before: Burial | None, current: Burial | None, after: Burial) -> None:
        self.draft, self.state, self.name = draft, draft.state, BurialName.of(after)
        self.before, self.current, self.after = before, current, after
        self._unchanged_fragments = self._find_unchanged_fragments()
        self._old = self._list_records(before)
        self._new: Records = {}
        self._person_ids: dict[str, str] = {}  # by label

    def run(self, take_numbers: Callable[[int], list[str]]) -> None:
        """Fill the draft. `take_numbers` gives bag numbers for new fragments."""
        old, new = self._old, self._new
        now = old if self.current == self.before else self._list_records(self.current)
        self._collect_new_records()
        added = [fields for record_id, fields in new.items() if record_id not in old and fields["is"] == "fragment"]
        if unnumbered := [fields for fields in added if "number" not in fields]:
            for fields, number in zip(unnumbered, take_numbers(len(unnumbered)), strict=True):
                fields["number"] = number
        for record_id, fields in new.items():
            if record_id in old:
                self._draft_changed_record(record_id, now.get(record_id, old[record_id]))
            else:
                self._draft_new_record(record_id, fields)
        self._mark_unnamed()
        self._draft_deletions(now)
        if self.draft.records and (BURIAL in self.state.contested_deletions or BURIAL in self.state.deleted):
            if self.before and BurialName.of(self.before) != self.name:
                self.draft.keep(BURIAL)  # whoever renames it wants it
            else:
                self.draft.add(BURIAL, {"deleted": False})  # the question stays open, whatever this edit removes

    def _find_unchanged_fragments(self) -> set[str]:
        """Return the ids of the fragments that need no comparing. In a large burial that is nearly all."""
        if self.before is None or self.before.individuals != self.after.individuals:
            return set()
        old, times = {f.id: f for f in self.before.fragments}, Counter(f.id for f in self.after.fragments)
        return {f.id for f in self.after.fragments if times[f.id] == 1 and (old.get(f.id) is f or old.get(f.id) == f)}

    def _list_records(self, burial: Burial | None) -> Records:
        """Return the stored fields of a loaded burial's records, by id, as the user saw them."""
        if burial is None:
            return {}
        person_ids = {person.label: person.id for person in burial.individuals}
        records = {BURIAL: to_stored_fields(burial, site=burial.site.code)}
        records |= {person.id: to_stored_fields(person) for person in burial.individuals}
        for child in list_plain_children(burial):
            fields = to_stored_fields(child, individual=person_ids.get(getattr(child, "individual", ""), ""))
            records[child.id.partition(":")[2] if child.KIND.key else child.id] = fields
        for fragment in burial.fragments:
            if fragment.id not in self._unchanged_fragments:
                records[fragment.id] = to_stored_fields(fragment, individual=person_ids.get(fragment.individual, ""))
                records |= {
                    measurement.id: to_stored_fields(measurement, fragment=fragment.id)
                    for measurement in fragment.measurements
                }
        return records

    def _collect_new_records(self) -> None:
        """Validate the records of `after`, and give each the id under which it is stored."""
        after, place, new = self.after, str(self.name), self._new
        new[BURIAL] = to_header_fields(after)
        refuse_repeated_records(after)
        for person in after.individuals:
            record_id = self._choose_id(person) if person.id in self._old else self._make_person_id(person.label)
            self._person_ids[person.label], new[record_id] = record_id, to_validated_fields(person, place)
        for person in self.before.individuals if self.before else ():
            self._person_ids.setdefault(person.label, person.id if person.id in new else "")  # renamed, or removed
        for child in list_plain_children(after):
            fields = to_validated_fields(
                child, place, individual=self._find_person_id(getattr(child, "individual", ""))
            )
            new[make_record_key(fields) or self._choose_id(child)] = fields
        for fragment in after.fragments:
            if fragment.id not in self._unchanged_fragments:
                self._collect_fragment(fragment)

    def _collect_fragment(self, fragment: Fragment) -> None:
        """Validate a fragment and its measurements, and give each its id."""
        old, new, place = self._old, self._new, str(self.name)
        person_id, record_id = self._find_person_id(fragment.individual), self._choose_id(fragment)
        new[record_id] = to_validated_fields(fragment, place, individual=person_id)
        self._check_number(fragment, old.get(record_id))
        for measurement in fragment.measurements:
            # A measurement never leaves its fragment: one that is moved is deleted here and created there.
            measurement_id = measurement.id
            if old.get(measurement_id, {}).get("fragment") != record_id or measurement_id in new:
                # An id that another program has just used counts as free, so that the two values are in conflict.
                ids = generate_measurement_ids(record_id, measurement.key)
                measurement_id = next(one for one in ids if not (one in old or one in new or one in self.state.deleted))
            new[measurement_id] = to_validated_fields(measurement, place, fragment=record_id)

    def _choose_id(self, record: Any) -> str:
        """Return the id to store a record under: its own if it was loaded, and a fresh one if it is new or a copy."""
        return record.id if record.id in self._old and record.id not in self._new else make_id()

    def _find_person_id(self, label: str) -> str:
        """Return the id of the individual with this label, who is created if need be."""
        if label and label not in self._person_ids:
            self._person_ids[label] = record_id = self._make_person_id(label)
            self._new[record_id] = to_validated_fields(Individual(label), str(self.name))
        return self._person_ids.get(label, "")

    def _make_person_id(self, label: str) -> str:
        """Return an id for a new individual.

        Individual 1 gets the same id on every laptop, so that what each laptop says of them adds up.
        """
        record_id = make_individual_id(make_burial_id(self.name.site, self.name.label), label)
        is_taken = record_id in self.state.deleted or record_id in self._old
        return record_id if label == "1" and not is_taken else make_id()

    def _check_number(self, fragment: Fragment, old: StoredFields | None) -> None:
        """Refuse a new fragment whose bag number is taken, and any change to an old fragment's number."""
        if old is None:
            same = [f for f in self.after.fragments if fragment.number and f.number == fragment.number]
            _refuse_repeats(str(self.name), (f"a fragment {other.number}" for other in same))
        elif old.get("number", "") != fragment.number:
            raise FieldsexError(
                f"{self.name}: fragment {old.get('number')} cannot take another number.",
                "A number is written on a bag and never changes. Put any other in the fragment's note.",
            )

    def _draft_new_record(self, record_id: str, fields: StoredFields) -> None:
        if record_id in self.state.deleted:  # its key is used again, as when a spit is weighed anew
            cleared = _find_changed_fields(self.state.records[record_id], fields)
            self.draft.overwrite(record_id, cleared | fields | {"deleted": False})
        else:
            self.draft.add(record_id, fields)

    def _draft_changed_record(self, record_id: str, now: StoredFields) -> None:
        """Draft a record's changed fields. One that another program has changed as well becomes a conflict."""
        old, new = self._old[record_id], self._new[record_id]
        changed_elsewhere = _find_changed_fields(old, now)
        for name, value in _find_changed_fields(old, new).items():
            if name == "reading" and value[1] == "conflict":  # loading showed this status; the new value is not in one
                status = self.state.records.get(record_id, new)["reading"][1]
                value = [value[0], "exact" if status in ("conflict", "unreadable") else status, value[2]]
            if name in changed_elsewhere:
                self.draft.add(record_id, {name: value})
            else:
                self.draft.overwrite(record_id, {name: value})

    def _mark_unnamed(self) -> None:
        """Mark a new individual who is simply the burial's only person, or clear that mark when another is added.

        `possible_repeats` reads the mark.
        """
        person_ids = [record_id for record_id, fields in self._new.items() if fields["is"] == "individual"]
        if all(record_id in self._old for record_id in person_ids):
            return
        has_assigned_bones = any(fragment.individual for fragment in self.after.fragments)
        if len(person_ids) == 1 and self._new[person_ids[0]]["label"] == "1" and not has_assigned_bones:
            self.draft.add(person_ids[0], {"unnamed": True})
            return
        for record_id in person_ids:
            if record_id in self._old and self.state.records.get(record_id, {}).get("unnamed"):
                self.draft.overwrite(record_id, {"unnamed": False})

    def _draft_deletions(self, now: Records) -> None:
        """Delete what `after` lacks. If another program has changed it since it was read, the deletion is contested."""
        old, new = self._old, self._new
        for record_id, fields in old.items():
            fragment = fields.get("fragment")
            if record_id not in new and record_id in now and (fragment is None or fragment in new):
                family = self.state.list_with_descendants(record_id, include_deleted=False)
                if all(old.get(member) == now[member] for member in family if member in now and member not in new):
                    self.draft.delete(record_id)
                else:
                    self.draft.add(record_id, {"deleted": True})


def _find_changed_fields(old: StoredFields, new: StoredFields) -> StoredFields:
    """Return the fields of `new` that differ from `old`, with a blank for each that it has cleared."""
    if old == new:
        return {}
    kind = KINDS[new["is"]]
    blanks = kind.blanks | {name: None for name in old if ENTRY_MARK in name} if kind.by_entry else kind.blanks
    return {name: value for name, value in (blanks | new).items() if value != old.get(name, blanks.get(name))}
