"""The difference between a burial as it was read and as it is saved, as a draft."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.records.burial import Burial, Fragment, Individual
from fieldsex.records.site import Site
from fieldsex.storage.burial_index import BurialName
from fieldsex.storage.drafts import Draft
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import (
    BLANK,
    BURIAL,
    SITE,
    burial_seed,
    new_id,
    to_stored_fields,
    to_validated_fields,
    weights_key,
)

Records = dict[str, StoredFields]


def tidy(label: str) -> str:
    """Labels that look the same are the same, whichever keyboard typed the accent."""
    return clean_label(label)


def name_of(burial: Burial) -> BurialName:
    return BurialName(tidy(burial.site.code), tidy(burial.label))


def header_fields(burial: Burial) -> StoredFields:
    name = name_of(burial)
    if not name.label:
        raise FieldsexError("A burial needs a label.", "Give it one, such as 112.")
    return to_validated_fields(burial, str(name), site=name.site, label=name.label)


def take_ids(fragment: str, key: str) -> Iterator[str]:
    """The same on every laptop: two people who each measure one bone get one value, or a conflict to look at."""
    return (new_id(fragment, key, str(n)) for n in count())


def refuse_repeats(place: str, what: str, labels: Iterable[str]) -> None:
    for label, times in Counter(labels).items():
        if times > 1:
            raise FieldsexError(f"{place} already has {what} {label or '(blank)'}.", "Use that one, or choose another.")


def edit_site(draft: Draft, before: Site, after: Site) -> None:
    new = to_validated_fields(after, f"Site {after.code}".strip())
    changed = _difference(to_stored_fields(before), new)
    if changed or SITE not in draft.ledger.entries:
        draft.set(SITE, changed)
        draft.offer(SITE, {"is": SITE, "code": after.code})


class BurialDifference:
    """Drafts what turns `before` into `after`. `current` is what the season holds, which may have moved on."""

    def __init__(self, draft: Draft, before: Burial | None, current: Burial | None, after: Burial) -> None:
        self.draft, self.ledger, self.place = draft, draft.ledger, str(name_of(after))
        self.before, self.current, self.after = before, current, after

    def run(self, numbers: Callable[[int], list[str]]) -> None:
        before, after = self.before, self.after
        untouched = self._untouched()
        old = _records(before, untouched) if before else {}
        now = old if self.current == before else _records(self.current, untouched) if self.current else {}
        new = self._records_after(old, untouched)
        added = [fields for record, fields in new.items() if record not in old and fields["is"] == "fragment"]
        if unnumbered := [fields for fields in added if "number" not in fields]:
            for fields, number in zip(unnumbered, numbers(len(unnumbered)), strict=True):
                fields["number"] = number
        for record, fields in new.items():
            if record in old:
                self._change(record, old[record], now.get(record, old[record]), fields)
            else:
                self._make(record, fields)
        self._mark_unnamed(old, new)
        self._delete_missing(old, now, new)
        if self.draft.records and (BURIAL in self.ledger.contested or BURIAL in self.ledger.gone):
            if before and name_of(before) != name_of(after):
                self.draft.keep(BURIAL)  # whoever renames it wants it
            else:
                self.draft.offer(BURIAL, {"deleted": False})  # the question stays open, whatever this edit removes

    def _delete_missing(self, old: Records, now: Records, new: Records) -> None:
        """Where another program has changed a record since it was read, its deletion is contested."""
        for record, fields in old.items():
            holder = fields.get("fragment")
            if record not in new and record in now and (holder is None or holder in new):
                family = self.ledger.family(record, with_gone=False)
                if all(old.get(part) == now[part] for part in family if part in now and part not in new):
                    self.draft.delete(record)
                else:
                    self.draft.offer(record, {"deleted": True})

    def _untouched(self) -> set[str]:
        """The fragments that need no comparing: in a large burial, nearly all."""
        if self.before is None or self.before.individuals != self.after.individuals:
            return set()
        old, times = {f.id: f for f in self.before.fragments}, Counter(f.id for f in self.after.fragments)
        return {f.id for f in self.after.fragments if times[f.id] == 1 and (old.get(f.id) is f or old.get(f.id) == f)}

    def _records_after(self, old: Records, untouched: set[str]) -> Records:
        after, place = self.after, self.place
        new = {BURIAL: header_fields(after)}

        def key(value: Any) -> str:
            return value.id if value.id in old and value.id not in new else new_id()

        def is_free(take: str) -> bool:
            """One that another program has just added counts as free, so that a rival for it comes to light."""
            return not (take in old or take in new or take in self.ledger.gone)

        refuse_repeats(place, "an individual", (person.label for person in after.individuals))
        refuse_repeats(place, "weights for the spit", (weights.spit for weights in after.weights))
        people = {}
        for person in after.individuals:
            people[person.label] = record = key(person) if person.id in old else self._new_person_id(person.label)
            new[record] = to_validated_fields(person, place)
        for person in self.before.individuals if self.before else ():
            people.setdefault(person.label, person.id if person.id in new else "")  # renamed, or removed
        new |= {weights_key(weights.spit): to_validated_fields(weights, place) for weights in after.weights}
        for dismissal in after.dismissals:
            new[key(dismissal)] = to_validated_fields(dismissal, place)
        for fragment in after.fragments:
            if fragment.id in untouched:
                continue
            if fragment.individual and fragment.individual not in people:
                people[fragment.individual] = record = self._new_person_id(fragment.individual)
                new[record] = to_validated_fields(Individual(fragment.individual), place)
            record = key(fragment)
            new[record] = to_validated_fields(fragment, place, individual=people.get(fragment.individual, ""))
            self._guard_number(fragment, old.get(record))
            for take in fragment.measurements:
                # A take never leaves its fragment: one that is moved is deleted here and made there.
                stays = old.get(take.id, {}).get("fragment") == record and take.id not in new
                take_id = take.id if stays else next(filter(is_free, take_ids(record, take.key)))
                new[take_id] = to_validated_fields(take, place, fragment=record)
        return new

    def _new_person_id(self, label: str) -> str:
        """The first individual has the same id on every laptop, so that what each says of them adds up."""
        record = new_id(burial_seed(*name_of(self.after)[:2]), "individual", label)
        known = self.before.individuals if self.before else ()
        is_taken = record in self.ledger.gone or any(person.id == record for person in known)
        return record if label == "1" and not is_taken else new_id()

    def _mark_unnamed(self, old: Records, new: Records) -> None:
        """Note a new individual who is simply the burial's only person. Whoever adds another has seen them."""
        people = [record for record, fields in new.items() if fields["is"] == "individual"]
        if all(record in old for record in people):
            return
        if len(people) == 1 and new[people[0]]["label"] == "1" and not any(f.individual for f in self.after.fragments):
            self.draft.offer(people[0], {"unnamed": True})
            return
        for record in people:
            if record in old and self.ledger.values.get(record, {}).get("unnamed"):
                self.draft.set(record, {"unnamed": False})

    def _guard_number(self, fragment: Fragment, old: StoredFields | None) -> None:
        if old is None:
            same = [f.number for f in self.after.fragments if fragment.number and f.number == fragment.number]
            refuse_repeats(self.place, "a fragment", same)
        elif old.get("number", "") != fragment.number:
            raise FieldsexError(
                f"{self.place}: fragment {old.get('number')} cannot take another number.",
                "A number is written on a bag and never changes. Put any other in the fragment's note.",
            )

    def _make(self, record: str, fields: StoredFields) -> None:
        if record in self.ledger.gone:  # a spit weighed again
            self.draft.set(record, _difference(self.ledger.values[record], fields) | fields | {"deleted": False})
        else:
            self.draft.offer(record, fields)

    def _change(self, record: str, old: StoredFields, now: StoredFields, new: StoredFields) -> None:
        moved_on = _difference(old, now)
        for name, value in _difference(old, new).items():
            if name == "reading" and value[1] == "conflict":  # shown by loading, and no status of the new value
                status = self.ledger.values.get(record, new)["reading"][1]
                value = [value[0], "exact" if status in ("conflict", "unreadable") else status, value[2]]
            (self.draft.offer if name in moved_on else self.draft.set)(record, {name: value})


def _records(burial: Burial, skipped: set[str]) -> Records:
    """A loaded burial's records, as they are shown."""
    people = {person.label: person.id for person in burial.individuals}
    records = {BURIAL: to_stored_fields(burial, site=burial.site.code)}
    records |= {person.id: to_stored_fields(person) for person in burial.individuals}
    records |= {dismissal.id: to_stored_fields(dismissal) for dismissal in burial.dismissals}
    records |= {weights_key(weights.spit): to_stored_fields(weights) for weights in burial.weights}
    for fragment in burial.fragments:
        if fragment.id not in skipped:
            records[fragment.id] = to_stored_fields(fragment, individual=people.get(fragment.individual, ""))
            records |= {take.id: to_stored_fields(take, fragment=fragment.id) for take in fragment.measurements}
    return records


def _difference(old: StoredFields, new: StoredFields) -> StoredFields:
    if old == new:
        return {}
    blank = BLANK[new["is"]]
    return {name: value for name, value in (blank | new).items() if value != old.get(name, blank.get(name))}
