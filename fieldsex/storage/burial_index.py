"""The season's burials and sites by name, kept up to date by reading only the revisions that have newly arrived.

Each revision has an *owner*: the id that a laptop gave the burial when it created it. Two laptops that each create
burial 112 make two owners. Owners with the same site and label are one burial for as long as they share that name.
So a burial that is renamed on one laptop never swallows the one to which another laptop gives its old label.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, Self

from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.progress import pause_garbage_collection
from fieldsex.records.burial import Burial, natural_order
from fieldsex.records.site import Site
from fieldsex.storage.database import UPDATE_ADVICE
from fieldsex.storage.descriptions import describe_conflicts
from fieldsex.storage.ids import make_site_id
from fieldsex.storage.loading import find_free_label, load_burial
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.record_reader import READERS
from fieldsex.storage.revisions import BURIALS_PER_QUERY, Revision, RevisionLog, StoredFields, revision_order
from fieldsex.storage.stored_fields import BURIAL, SITE


class BurialName(NamedTuple):
    """What a burial is known by. Deleted burials may share a site and a label with a present one."""

    site: str
    label: str
    ended_by: str = ""  # the change that deleted the burial, or whose undoing removed it

    @classmethod
    def of(cls, burial: Burial) -> Self:
        return cls(clean_label(burial.site.code), clean_label(burial.label))

    def __str__(self) -> str:
        return f"{self.site} burial {self.label}" if self.site else f"Burial {self.label}"


class BurialIndex:
    """Finds and loads the season's burials and sites by name. Use it only inside `reading`.

    A *header* is a burial's own fields, which can be listed without reading its bones.
    """

    def __init__(self, log: RevisionLog) -> None:
        self.log = log
        self.names: dict[str, BurialName] = {}  # by owner
        self.owners: dict[BurialName, list[str]] = {}  # the earliest first: its id is the burial's
        self.sites: dict[str, Site] = {}
        self._read_up_to = 0  # an arrival in the log
        self._header_revisions: dict[str, list[Revision]] = defaultdict(list)  # by owner
        self._header_fields: dict[str, StoredFields] = {}  # by owner
        self._headers: dict[BurialName, Burial] = {}
        self._is_contested: dict[BurialName, bool] = {}  # of deleted burials
        self._last_merged: tuple[list[str], int, MergedState] | None = None  # its owners, the log's end, and its state

    def copy(self) -> Self:
        """Return an index that knows as much as this one, and that shares nothing with it that can change."""
        twin = type(self)(self.log)
        twin._read_up_to = self._read_up_to
        twin.names, twin.sites, twin._header_fields = self.names.copy(), self.sites.copy(), self._header_fields.copy()
        twin.owners = {name: owners.copy() for name, owners in self.owners.items()}
        twin._header_revisions.update(self._header_revisions)  # these lists are replaced, and never changed
        return twin

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Catch up with the log, and refuse to go on at any record that cannot be understood."""
        try:
            with pause_garbage_collection():
                self._catch_up()
                yield
        except (KeyError, TypeError, ValueError) as error:
            raise FieldsexError(
                f"{self.log.path} holds a record that this fieldsex does not know ({error}).",
                f"{UPDATE_ADVICE} If they have it, the file is damaged: run `fieldsex restore` to see its backups.",
            ) from error

    def get_site(self, code: str) -> Site:
        """Return a site's settings, which are the defaults if none were saved."""
        return self.sites.get(code) or Site(code)

    def get_name(self, burial_id: str) -> BurialName:
        """Return the name of the burial with this id."""
        if burial_id not in self.names:
            raise FieldsexError(f"{self.log.path} has no burial with the id {burial_id!r}.")
        return self.names[burial_id]

    def map_former_names(self) -> dict[BurialName, list[BurialName]]:
        """Return for each site and label the burials that have it or once had it."""
        found = defaultdict(list)
        for name in self.owners:
            edits = [revision.fields_by_record.get(BURIAL, {}) for revision in self._list_header_revisions(name)]
            for site in {fields.get("site", "") for fields in edits if "is" in fields or "site" in fields}:
                for label in {fields["label"] for fields in edits if "label" in fields}:
                    found[BurialName(site, label)].append(name)
        return found

    def filter_present(self, names: Iterable[BurialName] | None = None) -> list[BurialName]:
        """Return those of the burials, or of all, that are not deleted or whose deletion is contested."""
        names = list(self.owners if names is None else names)
        for name, state in self.merge_burials(one for one in names if one.ended_by and one not in self._is_contested):
            self._is_contested[name] = BURIAL in state.contested_deletions
        return [name for name in names if not name.ended_by or self._is_contested[name]]

    def list_in_order(self) -> list[BurialName]:
        """Return the present burials by site and label."""
        present = self.filter_present()
        sites = {site: rank for rank, site in enumerate(sorted({name.site for name in present}, key=natural_order))}
        return sorted(present, key=lambda name: (sites[name.site], natural_order(name.label), name.ended_by))

    def load_header(self, name: BurialName) -> Burial:
        """Return a burial without its contents."""
        if name in self._headers:
            return self._headers[name]
        fields, label, site = self._find_own_fields(name), self._find_label(name), self.get_site(name.site)
        header = READERS[BURIAL].read(fields, self.owners[name][0], label=label, site=site)
        if not name.ended_by:
            self._headers[name] = header
        return header

    def _find_own_fields(self, name: BurialName) -> StoredFields:
        first, *others = self.owners[name]
        fields = MergedState(self._list_header_revisions(name)).records.get(BURIAL) if others else None
        return fields or self._header_fields[first]

    def _find_label(self, name: BurialName) -> str:
        if not name.ended_by:
            return name.label
        # Its deletion is contested, and the label may since have gone to another burial.
        namesakes = sorted(self.filter_present(other for other in self.owners if other[:2] == name[:2]))
        taken, label = {other.label for other in self.owners if other.site == name.site}, name.label
        for namesake in namesakes:
            if namesake < name:
                label = find_free_label(name.label, taken)
                taken.add(label)
        return label

    def build_burial(self, name: BurialName, state: MergedState) -> Burial:
        """Return the whole burial, even if it is deleted."""
        fields, label, site = self._find_own_fields(name), self._find_label(name), self.get_site(name.site)
        return load_burial(state, fields, self.owners[name][0], label, site)

    def load_burial(self, name: BurialName, state: MergedState) -> Burial:
        """Return the whole burial, with a sentence for each of its conflicts."""
        if name.ended_by and BURIAL not in state.contested_deletions:
            raise FieldsexError(f"{name} has been deleted.", "Restore it, or undo the deletion.")
        burial = self.build_burial(name, state)
        unsettled = tuple(sentence for _, _, sentence in describe_conflicts(state))
        return replace(burial, unsettled=unsettled) if unsettled else burial

    def merge_site(self, code: str) -> MergedState:
        """Return the merged state of a site's settings."""
        return MergedState(self._header_revisions.get(make_site_id(code), ()))

    def merge_burial(self, name: BurialName) -> MergedState:
        """Return one burial's state. The last one is remembered, since entry asks for it at every key."""
        owners, end, state = self._last_merged or ([], 0, MergedState(()))
        if owners != self.owners[name]:
            owners, end, state = list(self.owners[name]), 0, MergedState(())
        if end != self._read_up_to:
            contents = [revision for revision in state.revisions if not revision.header]
            contents += self.log.read_contents(owners, end, self._read_up_to)
            state = MergedState(self._list_header_revisions(name) + contents)
        self._last_merged = owners, self._read_up_to, state
        return state

    def merge_burials(self, names: Iterable[BurialName]) -> Iterator[tuple[BurialName, MergedState]]:
        """Yield the states of many burials, with few queries."""
        names = list(names)
        for start in range(0, len(names), BURIALS_PER_QUERY):
            revisions = {name: self._list_header_revisions(name) for name in names[start : start + BURIALS_PER_QUERY]}
            owners = [owner for name in revisions for owner in self.owners[name]]
            for revision in self.log.read_contents(owners, 0, self._read_up_to):
                revisions[self.names[revision.owner]].append(revision)
            for name in list(revisions):
                yield name, MergedState(revisions.pop(name))  # reusing the memory of the last one is a third faster

    def locate(self, record_id: str) -> tuple[BurialName, str]:
        """Return the burial that holds a record, and the record's key in that burial's state."""
        owner, _, key = record_id.partition(":")
        if owner in self.names:
            return self.names[owner], key or BURIAL
        if self._last_merged and record_id in self._last_merged[2].records:
            return self.names[self._last_merged[0][0]], record_id
        for owner in self.log.find_owners_mentioning(f'"{record_id}":{{'):
            if owner in self.names:
                return self.names[owner], record_id
        raise FieldsexError(f"{self.log.path} has no record with the id {record_id!r}.")

    def _list_header_revisions(self, name: BurialName) -> list[Revision]:
        return [revision for owner in self.owners[name] for revision in self._header_revisions[owner]]

    def _catch_up(self) -> None:
        """Index the revisions that have arrived since the last call."""
        end = self.log.find_last_arrival()
        if end == self._read_up_to:
            return
        arrived = defaultdict(list)
        for revision in self.log.read_headers(self._read_up_to, end):
            arrived[revision.owner].append(revision)
        for owner, revisions in arrived.items():
            if len(revisions := self._header_revisions[owner] + revisions) > 1:
                distinct = {revision_order(revision): revision for revision in revisions}
                revisions = sorted(distinct.values(), key=revision_order)
            self._header_revisions[owner] = revisions
            if BURIAL in revisions[0].fields_by_record:
                self._index_burial(owner, revisions)
            else:
                self._index_site(revisions)
        if self._is_contested:
            for owner in self.log.find_changed_owners(self._read_up_to, end) & self.names.keys():
                self._is_contested.pop(self.names[owner], None)
        self._read_up_to = end

    def _index_burial(self, owner: str, revisions: list[Revision]) -> None:
        """File a burial under the name that its revisions now give it."""
        fields, ended_by = revisions[0].fields_by_record[BURIAL], ""
        if len(revisions) > 1:
            state = MergedState(revisions)
            fields = state.records.get(BURIAL, fields)
            if fields.get("deleted"):
                ended_by = state.list_deletions(BURIAL)[0][0].change
            elif BURIAL in state.undone_creations or not state.records:
                ended_by = revisions[0].change
        name = BurialName(fields.get("site", ""), fields["label"], ended_by)
        if former := self.names.get(owner):
            self._clear_cached(former)
            self.owners[former].remove(owner)
            if not self.owners[former]:
                del self.owners[former]
        self._clear_cached(name)
        self.names[owner], self._header_fields[owner] = name, fields
        self.owners.setdefault(name, []).append(owner)
        if len(self.owners[name]) > 1:
            self.owners[name].sort(key=lambda owner: revision_order(self._header_revisions[owner][0]))

    def _index_site(self, revisions: list[Revision]) -> None:
        """Work out a site's settings from its revisions."""
        code = revisions[0].fields_by_record[SITE].get("code", "")
        self._headers.clear()
        self.sites.pop(code, None)
        if (state := MergedState(revisions)).records.get(SITE):
            sentences = (sentence for _, _, sentence in describe_conflicts(state))
            unsettled = tuple(f"{sentence} The default is used until that is settled." for sentence in sentences)
            self.sites[code] = READERS[SITE].read(state.without_conflicts(SITE), unsettled=unsettled)

    def _clear_cached(self, name: BurialName) -> None:
        self._headers.pop(name, None)
        self._is_contested.pop(name, None)
