"""Which of a burial's imported fragments each row of a table is, once rows have been moved, added or filled in.

A table's fragment is known by its like (individual, element, side, number) and its place among those. Sorting or
inserting rows changes places, so a fragment goes first to the one that has its values, and only then to its place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import count

from fieldsex.records.burial import Burial, Fragment
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import is_uuid, table_number, to_stored_fields

like = partial(re.compile(r"\|\d+$").sub, "")  # an identity without its place
_TELLING = ("landmarks", "weight", "spit", "age", "refit", "note")

Facts = frozenset[tuple[str, str]]


def identities(fragments: Sequence[Fragment]) -> list[str]:
    """Their ids, or for fragments that have none or share one, the same made of their like and place."""
    places, found = Counter[str](), []
    for fragment in fragments:
        own = fragment.id or f"{fragment.individual or 1}|{fragment.element}|{fragment.side}|{fragment.number}"
        places[own] += 1
        found.append(own if fragment.id and places[own] == 1 else f"{own}|{places[own]}")
    return found


def _facts(fields: StoredFields) -> Facts:
    return frozenset((name, repr(fields[name])) for name in _TELLING if name in fields)


def _row_facts(fragment: Fragment) -> Facts:
    return _facts(to_stored_fields(fragment)) | {
        (take.key, repr(to_stored_fields(take)["reading"][0])) for take in fragment.measurements
    }


class _Held:
    """A fragment that an earlier import made."""

    def __init__(self, ledger: MergedState, record: str) -> None:
        self.ledger, self.record = ledger, record
        self.identities = [identity for _, identity in ledger.given(record, "identity")]
        self.likes = set(map(like, self.identities))

    @cached_property
    def imported(self) -> StoredFields:
        """What files have said of it."""
        said = (fields for revision, fields in self.ledger.entries[self.record] if revision.action == "import")
        return {name: value for fields in said for name, value in fields.items()}

    @cached_property
    def labels(self) -> list[str]:
        """Those that its individual in the file has had."""
        return [label for _, label in self.ledger.given(self.imported.get("individual", ""), "label")] or ["1"]

    @cached_property
    def facts(self) -> Facts:
        """All that it has or once had."""
        ledger = self.ledger
        facts = frozenset().union(*(_facts(fields) for _, fields in ledger.entries[self.record]))
        for take in ledger.parts.get(self.record, ()):
            facts |= {(ledger.values[take]["key"], repr(reading[0])) for _, reading in ledger.given(take, "reading")}
        return facts

    @cached_property
    def names(self) -> set[str]:
        return {name for name, _ in self.facts}

    def came_with(self, source: str) -> bool:
        return any(revision.summary == source for revision, _ in self.ledger.entries[self.record])


class Pairing:
    """`burial` is the file's, and `records` gives the season's fragment for each of its identities that has one.

    `source` is the summary under which this file would have been imported before, or blank if it has no name.
    """

    def __init__(self, ledger: MergedState, burial: Burial, source: str) -> None:
        self.burial, self.identities, self._source = burial, identities(burial.fragments), source
        named = set(self.identities)  # by a catalogue
        imported = (record for record, fields in ledger.values.items() if "identity" in fields)
        self._held = [_Held(ledger, record) for record in imported if record in ledger.entries and record not in named]
        self._held.sort(key=lambda held: held.record in ledger.gone)
        self._paired: dict[int, _Held] = {}
        if self._held:
            if not self._is_plain():
                self._by_values()
                self._renumber_people()
            self._pair_equals()
            self._paired = {row: held for row, held in self._paired.items() if not self._is_a_guess(row, held)}
        self.records = {self.identities[row]: held.record for row, held in self._paired.items()}

    def left_out(self) -> list[str]:
        """The fragments that this file brought and no longer has."""
        taken = set(self.records.values())
        return [held.record for held in self._held if held.record not in taken and held.came_with(self._source)]

    def _is_a_guess(self, row: int, held: _Held) -> bool:
        """Two files with other measurements, of which only one names the individual, may speak of two bones."""
        fragment = self.burial.fragments[row]
        if bool(fragment.individual) == bool(held.imported.get("individual")) or held.came_with(self._source):
            return False
        return bool(fragment.measurements) and held.names.isdisjoint(take.key for take in fragment.measurements)

    def _is_plain(self) -> bool:
        """One person, and no two bones alike: there are no places to confuse."""
        likes = [one for held in self._held for one in held.likes]
        rows = set(map(like, self.identities))
        alone = len({fragment.individual for fragment in self.burial.fragments}) == 1
        return alone and len(likes) == len(rows) == len(self.identities) and rows == set(likes)

    def _by_values(self) -> None:
        rows = {row: _row_facts(f) for row, f in enumerate(self.burial.fragments) if not is_uuid(self.identities[row])}
        if not rows:
            return
        self._pair_equals(rows)
        by_fact, taken = defaultdict(list), set(self._paired.values())
        for place, held in enumerate(self._held):
            if held not in taken:
                for fact in held.facts:
                    by_fact[held.imported.get("element"), fact].append(place)
        offers = []
        for row in rows.keys() - self._paired.keys():
            fragment, identity, facts = self.burial.fragments[row], self.identities[row], rows[row]
            for place, same in Counter(p for fact in facts for p in by_fact[fragment.element, fact]).items():
                held = self._held[place]
                alike, differing = like(identity) in held.likes, sum(n in held.names for n, _ in facts - held.facts)
                same_size = any(name not in _TELLING for name, _ in facts & held.facts)
                if alike or (same_size and not differing and self._may_be(fragment, held)):
                    unshared = len(held.names ^ {name for name, _ in facts})
                    misfit = not alike, differing, -same, unshared, identity not in held.identities
                    offers.append((misfit, row, place))
        for _, row, place in sorted(offers):
            if row not in self._paired and self._held[place] not in taken:
                self._paired[row] = self._held[place]
                taken.add(self._held[place])

    @cached_property
    def _people(self) -> set[str]:
        return {fragment.individual or "1" for fragment in self.burial.fragments}

    def _may_be(self, fragment: Fragment, held: _Held) -> bool:
        """With equal values, whether a row is this bone with its side, individual or number filled in or corrected.

        In another file, the other side or another person's bone may well be of the same size.
        """
        side, number = held.imported.get("side"), held.imported.get("number")
        if fragment.number and number not in (fragment.number, table_number(held.record)):
            return False
        sides_agree = not side or fragment.side in (side, "")
        return held.came_with(self._source) or (sides_agree and not self._people.isdisjoint(held.labels))

    def _renumber_people(self) -> None:
        """Where each row is a person, they are numbered from the top: give each the number that they came with."""
        fragments, individuals = self.burial.fragments, self.burial.individuals
        links = set()
        for row, held in self._paired.items():
            label = fragments[row].individual or "1"
            links.add((label, label if label in held.labels else held.labels[0]))
        in_file, in_season = (Counter(link[side] for link in links) for side in (0, 1))
        labels = {a: b for a, b in links if in_file[a] == in_season[b] == 1 and a.isdigit() and b.isdigit()}
        if is_uuid(self.burial.id) or all(a == b for a, b in labels.items()):
            return
        everyone = self._people.union(person.label for person in individuals)
        staying = everyone - labels.keys() - set(labels.values())
        free = (label for label in map(str, count(1)) if label not in staying and label not in labels.values())
        labels |= {label: next(free) for label in sorted(everyone - labels.keys() - staying)}
        self.identities = list(self._relabelled(labels))
        self.burial = replace(
            self.burial,
            fragments=tuple(replace(f, individual=labels.get(f.individual, f.individual)) for f in fragments),
            individuals=tuple(replace(one, label=labels.get(one.label, one.label)) for one in individuals),
        )

    def _relabelled(self, labels: dict[str, str]) -> Iterator[str]:
        for identity in self.identities:
            label, bar, rest = identity.partition("|")
            yield labels.get(label, label) + bar + rest

    def _pair_equals(self, rows: Mapping[int, Facts] | None = None) -> None:
        """Each row takes the fragment at its own place, or else one of its like: if `rows`, one with just its facts."""
        taken = set(self._paired.values())
        for key in (str, like):
            free = defaultdict(list)
            for held in reversed(self._held):
                if held not in taken:
                    for identity in held.identities:
                        free[key(identity), held.facts if rows else None].append(held)
            for row in (row for row in rows or range(len(self.identities)) if row not in self._paired):
                alike = free[key(self.identities[row]), rows[row] if rows else None]
                while alike and row not in self._paired:
                    if (held := alike.pop()) not in taken:
                        self._paired[row] = held
                        taken.add(held)
