"""The season's burials and sites, kept up to date with the log by reading only what has arrived since.

Each laptop that makes a burial becomes an owner of revisions. Owners with one site and label are one burial, for as
long as they share that name: so a burial renamed on one laptop never swallows the one that another gives its old label.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from fieldsex.errors import FieldsexError
from fieldsex.progress import pause_garbage_collection
from fieldsex.records.burial import Burial, natural_order
from fieldsex.records.site import Site
from fieldsex.storage.database import UPDATE
from fieldsex.storage.descriptions import questions
from fieldsex.storage.loading import another_label, load
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import CHUNK, Revision, RevisionLog, StoredFields, revision_order
from fieldsex.storage.stored_fields import BURIAL, SITE, from_stored_fields, new_id


class BurialName(NamedTuple):
    site: str
    label: str
    ended: str = ""  # the change that deleted the burial, or whose undoing removed it

    def __str__(self) -> str:
        return f"{self.site} burial {self.label}" if self.site else f"Burial {self.label}"


class BurialIndex:
    def __init__(self, log: RevisionLog) -> None:
        self.log = log
        self.end = 0
        self.names: dict[str, BurialName] = {}  # by owner
        self.owners: dict[BurialName, list[str]] = {}  # the earliest first: its id is the burial's
        self.sites: dict[str, Site] = {}
        self._revisions: dict[str, list[Revision]] = defaultdict(list)  # headers, by owner
        self._fields: dict[str, StoredFields] = {}
        self._headers: dict[BurialName, Burial] = {}
        self._contested: dict[BurialName, bool] = {}
        self._open: tuple[list[str], int, MergedState] | None = None  # the last burial read: owners, log's end, ledger

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Catch up with the log, and report any record that cannot be understood."""
        try:
            with pause_garbage_collection():
                self._catch_up()
                yield
        except (KeyError, TypeError, ValueError) as error:
            raise FieldsexError(
                f"{self.log.path} holds a record that this fieldsex does not know ({error}).",
                f"{UPDATE} If they have it, the file is damaged: run `fieldsex restore` to see its backups.",
            ) from error

    def _catch_up(self) -> None:
        end = self.log.end()
        if end == self.end:
            return
        arrived = defaultdict(list)
        for revision in self.log.headers(self.end, end):
            arrived[revision.owner].append(revision)
        for owner, revisions in arrived.items():
            distinct = {revision_order(revision): revision for revision in self._revisions[owner] + revisions}
            self._enter(owner, sorted(distinct.values(), key=revision_order))
        if self._contested:
            for owner in self.log.owners(self.end, end) & self.names.keys():
                self._contested.pop(self.names[owner], None)
        self.end = end

    def _enter(self, owner: str, revisions: list[Revision]) -> None:
        self._revisions[owner] = revisions
        fields, ended = revisions[0].sets.get(BURIAL), ""
        if fields is None:
            self._enter_site(revisions)
            return
        if len(revisions) > 1:
            ledger = MergedState(revisions)
            fields = ledger.values.get(BURIAL, fields)
            if fields.get("deleted"):
                ended = ledger.deletions(BURIAL)[0][0].change
            elif BURIAL in ledger.unmade or not ledger.values:
                ended = revisions[0].change
        name = BurialName(fields.get("site", ""), fields["label"], ended)
        if former := self.names.get(owner):
            self._forget(former)
            self.owners[former].remove(owner)
            if not self.owners[former]:
                del self.owners[former]
        self._forget(name)
        self.names[owner], self._fields[owner] = name, fields
        self.owners.setdefault(name, []).append(owner)
        if len(self.owners[name]) > 1:
            self.owners[name].sort(key=lambda owner: revision_order(self._revisions[owner][0]))

    def _enter_site(self, revisions: list[Revision]) -> None:
        code = revisions[0].sets[SITE].get("code", "")
        self._headers.clear()
        self.sites.pop(code, None)
        if (ledger := MergedState(revisions)).values.get(SITE):
            doubts = tuple(f"{said} The default is used until that is settled." for said in _unsettled(ledger))
            self.sites[code] = from_stored_fields(ledger.agreed(SITE), unsettled=doubts)

    def _forget(self, name: BurialName) -> None:
        self._headers.pop(name, None)
        self._contested.pop(name, None)

    def site(self, code: str) -> Site:
        return self.sites.get(code) or Site(code)

    def site_ledger(self, code: str) -> MergedState:
        return MergedState(self._revisions.get(site_owner(code), ()))

    def name(self, burial_id: str) -> BurialName:
        if burial_id not in self.names:
            raise FieldsexError(f"{self.log.path} has no burial with the id {burial_id!r}.")
        return self.names[burial_id]

    def former_names(self) -> dict[BurialName, list[BurialName]]:
        """For each site and label, the burials that have or once had it."""
        found = defaultdict(list)
        for name, owners in self.owners.items():
            given = [revision.sets.get(BURIAL, {}) for owner in owners for revision in self._revisions[owner]]
            for site in {fields.get("site", "") for fields in given if "is" in fields or "site" in fields}:
                for label in {fields["label"] for fields in given if "label" in fields}:
                    found[BurialName(site, label)].append(name)
        return found

    def present(self, names: Iterable[BurialName] | None = None) -> list[BurialName]:
        """Those that are not deleted, or whose deletion is contested."""
        names = list(self.owners if names is None else names)
        for name, ledger in self.ledgers(name for name in names if name.ended and name not in self._contested):
            self._contested[name] = BURIAL in ledger.contested
        return [name for name in names if not name.ended or self._contested[name]]

    def listed(self) -> list[BurialName]:
        present = self.present()
        sites = {site: rank for rank, site in enumerate(sorted({name.site for name in present}, key=natural_order))}
        return sorted(present, key=lambda name: (sites[name.site], natural_order(name.label), name.ended))

    def header(self, name: BurialName) -> Burial:
        if name not in self._headers:
            first, *others = self.owners[name]
            fields = MergedState(self._header_revisions(name)).values.get(BURIAL) if others else None
            self._headers[name] = from_stored_fields(
                fields or self._fields[first], id=first, label=name.label, site=self.site(name.site)
            )
        if not name.ended:
            return self._headers[name]
        # A deletion is contested, and the label may since have gone to another burial.
        rivals = sorted(self.present(other for other in self.owners if other[:2] == name[:2] and other != name))
        taken, label = {other.label for other in self.owners if other.site == name.site}, name.label
        for rival in rivals:
            if rival < name:
                label = another_label(name.label, taken)
                taken.add(label)
        return replace(self._headers[name], label=label)

    def _header_revisions(self, name: BurialName) -> list[Revision]:
        return [revision for owner in self.owners[name] for revision in self._revisions[owner]]

    def ledger(self, name: BurialName) -> MergedState:
        """One burial's. The last one is remembered, since entry asks for it at every key."""
        owners, end, ledger = self._open or ([], 0, MergedState(()))
        if owners != self.owners[name]:
            owners, end, ledger = list(self.owners[name]), 0, MergedState(())
        if end != self.end:
            contents = [r for r in ledger.revisions if not r.header] + self.log.contents(owners, end, self.end)
            ledger = MergedState(self._header_revisions(name) + contents)
        self._open = owners, self.end, ledger
        return ledger

    def ledgers(self, names: Iterable[BurialName]) -> Iterator[tuple[BurialName, MergedState]]:
        names = list(names)
        for start in range(0, len(names), CHUNK):
            some = {name: self._header_revisions(name) for name in names[start : start + CHUNK]}
            for revision in self.log.contents([owner for name in some for owner in self.owners[name]], 0, self.end):
                some[self.names[revision.owner]].append(revision)
            for name, revisions in some.items():
                yield name, MergedState(revisions)

    def burial(self, name: BurialName, ledger: MergedState) -> Burial:
        if name.ended and BURIAL not in ledger.contested:
            raise FieldsexError(f"{name} has been deleted.", "Restore it, or undo the deletion.")
        burial, unsettled = load(ledger, self.header(name)), _unsettled(ledger)
        return replace(burial, unsettled=unsettled) if unsettled else burial

    def locate(self, record_id: str) -> tuple[BurialName, str]:
        """The burial that holds a record, and the record's key in its ledger."""
        owner, _, key = record_id.partition(":")
        if owner in self.names:
            return self.names[owner], key or BURIAL
        if self._open and record_id in self._open[2].values:
            return self.names[self._open[0][0]], record_id
        for owner in self.log.owners_mentioning(f'"{record_id}":{{'):
            if owner in self.names:
                return self.names[owner], record_id
        raise FieldsexError(f"{self.log.path} has no record with the id {record_id!r}.")


def _unsettled(ledger: MergedState) -> tuple[str, ...]:
    return tuple(message for _, _, message in questions(ledger))


def site_owner(code: str) -> str:
    return new_id(SITE, code)
