"""`Season`: the one way to read and change a season file."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial, natural_order
from fieldsex.records.site import Site
from fieldsex.storage import backups
from fieldsex.storage.burial_index import BurialIndex, BurialName
from fieldsex.storage.change_history import Change, Deleted, Event, find_change_to_reverse, list_deleted, list_events
from fieldsex.storage.conflicts import Conflict, draft_answer, find_conflicts
from fieldsex.storage.database import (
    connect,
    copy_database,
    create_in_memory,
    explain_errors,
    is_current,
    migrate,
)
from fieldsex.storage.descriptions import describe_record
from fieldsex.storage.differences import BurialDifference, draft_site_changes
from fieldsex.storage.drafts import Draft, PendingChange
from fieldsex.storage.ids import make_id, make_site_id
from fieldsex.storage.import_run import ImportRun, ImportSummary
from fieldsex.storage.laptop import Laptop, find_bag_prefix
from fieldsex.storage.merged_state import MergedState, find_parent
from fieldsex.storage.revisions import Revision, RevisionLog
from fieldsex.storage.stored_fields import BURIAL


class Season:
    """A season file, open. Each call sees what other programs have stored. Use one object in one thread only."""

    def __init__(self, database: sqlite3.Connection, path: Path, on_disk: bool = True) -> None:
        self.path = path
        self.recorder = ""  # the name under which changes are made from now on, for conflicts and history
        self._on_disk = on_disk
        self.log = RevisionLog(database, path)
        self._index = BurialIndex(self.log)
        self._last_loaded: tuple[MergedState, Burial] | None = None
        self._needs_backup = False
        self._laptop = Laptop(self.log.find_highest_number)

    @classmethod
    def open(cls, path: str | os.PathLike[str], create: bool = False) -> Self:
        """Open a season file. With `create`, one that is missing is made. An older format is backed up and migrated."""
        path = Path(path)
        if create and not os.path.lexists(path):
            with closing(create_in_memory()) as empty:
                if not os.path.lexists(path):  # making the tables took a while
                    copy_database(empty, path)
        database = connect(path)
        try:
            with explain_errors(path):
                if not is_current(database, path):
                    database = _back_up_and_migrate(database, path)
        except BaseException:
            database.close()
            raise
        return cls(database, path)

    @classmethod
    def open_in_memory(cls, of: "Season | None" = None) -> Self:
        """Return a season in memory, to try things on: a copy of another, or an empty one."""
        path = of.path if of else Path("the season")
        with explain_errors(path):
            return cls(create_in_memory(of.log.database if of else None), path, on_disk=False)

    def make_opener(self) -> Callable[[], "Season"]:
        """Return a function with which another thread can open this file, once, without listing its burials again."""
        index = self._index.copy()

        def open_again() -> Season:
            season = Season.open(self.path)
            index.log, season._index = season.log, index
            return season

        return open_again

    def close(self) -> None:
        """Close the file, and make a backup if anything was changed. If the backup fails, say why on stderr."""
        with suppress(FieldsexError):
            self._laptop.return_unused_numbers()
        if self._needs_backup:
            self._needs_backup = False
            try:
                self.back_up("closing")
            except FieldsexError as error:
                print(f"Your work is saved, but no backup was made. {error}", file=sys.stderr)
        self.log.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def free_memory(self) -> None:
        """Let go of all that has been read. It is read again when it is next needed."""
        self._index, self._last_loaded = BurialIndex(self.log), None

    def back_up(self, occasion: str) -> None:
        """Copy the season into its folder of backups. `occasion` goes into the copy's name."""
        if self._on_disk and self.log.find_last_arrival():
            backups.back_up(self.log.database, self.path, occasion)

    @property
    def author(self) -> str:
        """This laptop's identity, with which its changes are signed."""
        return self._laptop.identity

    @property
    def laptop(self) -> str:
        """The letters with which this laptop's bag numbers begin."""
        return find_bag_prefix(self.author)

    def take_new_prefix(self) -> None:
        """Give this laptop new letters, once it has turned out to be a clone of another."""
        self._laptop.forget_identity()

    def sites(self) -> list[Site]:
        """Return every site that has burials or saved settings."""
        index = self._index
        with index.reading():
            codes = {name.site for name in index.filter_present()}.union(index.sites)
            return [index.get_site(code) for code in sorted(codes, key=natural_order)]

    def headers(self) -> list[Burial]:
        """Return every burial without its contents, by site and label."""
        with self._index.reading():
            return [self._index.load_header(name) for name in self._index.list_in_order()]

    def burial(self, burial_id: str) -> Burial:
        """Return one whole burial."""
        index = self._index
        with index.reading():
            name = index.get_name(burial_id)
            state = index.merge_burial(name)
            if self._last_loaded is None or self._last_loaded[0] is not state:
                self._last_loaded = state, index.load_burial(name, state)
            return self._last_loaded[1]

    def burials(self, ids: Iterable[str] | None = None, progress: Progress = None) -> list[Burial]:
        """Return whole burials: all by site and label, or those of `ids` that are still there, in that order."""
        index = self._index
        with index.reading():
            names = index.list_in_order() if ids is None else index.filter_present(map(index.get_name, ids))
            burials = []
            for name, state in index.merge_burials(names):
                burials.append(index.load_burial(name, state))
                if progress:
                    progress(len(burials), len(names))
            return burials

    def find_present_ids(self, ids: Iterable[str]) -> list[str]:
        """Return the current ids of those of these burials that still exist. Two that a merge has joined give one."""
        index = self._index
        with index.reading():
            names = dict.fromkeys(index.names[owner] for owner in ids if owner in index.names)
            return [index.owners[name][0] for name in index.filter_present(names)]

    def save_site(self, site: Site) -> Site:
        """Store a site's settings."""
        site = replace(site, code=clean_label(site.code))
        pending = self._begin_change(f"Change the settings of site {site.code}".strip())
        with self._index.reading():
            self._draft_site(pending, self._index.get_site(site.code), site)
        self.append(pending.revisions)
        return site

    def _draft_site(self, pending: PendingChange, before: Site, after: Site) -> None:
        draft = Draft(self._index.merge_site(after.code), [make_site_id(after.code)])
        draft_site_changes(draft, before, after)
        pending.add(draft)

    def save(self, before: Burial | None, after: Burial, summary: str) -> Burial:
        """Store what differs from `before`, as one change, and return the burial as the season now has it.

        A record with a blank id is new, and one that is missing is deleted. Where another program has changed the same
        field since `before` was read, both values are kept as a conflict.
        """
        index, pending, name = self._index, self._begin_change(summary), BurialName.of(after)
        before = before if before and before.id else None
        with index.reading():
            draft, current, held = Draft(MergedState(()), [make_id()]), None, None
            if before:
                draft = self._start_draft(held := index.get_name(before.id))
                current = index.build_burial(held, draft.state) if held.ended_by else self.burial(before.id)
            if name != held and (before is None or name != BurialName.of(before)):
                self._refuse_taken_name(name, "Open that one, or choose another label.")
            site = replace(after.site, code=name.site)
            if before and before.site.code == site.code:
                if before.site != site:
                    self._draft_site(pending, before.site, site)
            elif site.code not in index.sites and site != Site(site.code):
                self._draft_site(pending, Site(site.code), site)
        BurialDifference(draft, before, current, after).run(pending.take_numbers)
        pending.add(draft)
        self.append(pending.revisions)
        return self.burial(draft.owners[0])

    def delete(self, burial: Burial) -> Change:
        """Delete a burial with all that is in it. `restore` or `undo` brings it back."""
        if burial.fragments and self.burial(burial.id).fragments != burial.fragments:
            raise FieldsexError(f"{BurialName.of(burial)} has changed since it was shown.", "Look at it again first.")
        with self._index.reading():
            draft = self._start_draft(name := self._index.get_name(burial.id))
        if BURIAL not in draft.state.deleted:
            draft.delete(BURIAL)
        return self._store_draft(draft, f"Delete burial {name.label}")

    def deleted(self, burial_id: str | None = None) -> list[Deleted]:
        """Return what can be restored, in one burial or in all, the latest first."""
        index = self._index
        with index.reading():
            owners = [burial_id] if burial_id else self.log.find_owners_mentioning('"deleted":true')
            names = dict.fromkeys(index.names[owner] for owner in owners if owner in index.names)
            found: list[Deleted] = []
            for name, state in index.merge_burials(names):
                found += list_deleted(state, name, index.owners[name][0])
        return sorted(found, key=lambda record: record.when, reverse=True)

    def restore(self, record_id: str) -> Change:
        """Bring back a deleted record, and whatever it cannot be without."""
        with self._index.reading():
            name, record = self._index.locate(record_id)
            draft = self._start_draft(name)
        state = draft.state
        if record not in state.records:
            raise FieldsexError("That record was removed by an undo.", "Redo brings it back.")
        summary = f"Restore burial {name.label}" if record == BURIAL else f"Restore {describe_record(state, record)}"
        if BURIAL in state.deleted:
            self._refuse_taken_name(name._replace(ended_by=""), "Rename that one first.")
            draft.keep(BURIAL)
        while record:
            if record in state.deleted:
                draft.keep(record)
            record = find_parent(state.records[record])
        return self._store_draft(draft, summary)

    def history(self, record_id: str) -> list[Event]:
        """Return what has happened to a burial or to a record in it, newest first."""
        with self._index.reading():
            name, record = self._index.locate(record_id)
            return list_events(self._index.merge_burial(name), record)

    def undo(self) -> Change | None:
        """Cancel this laptop's last change and return it, or return None if there is none."""
        return self._reverse("undo")

    def redo(self) -> Change | None:
        """Cancel this laptop's last undo and return that change, or return None if there is none."""
        return self._reverse("redo")

    def _reverse(self, action: str) -> Change | None:
        """Store an "undo" or a "redo"."""
        change = find_change_to_reverse(self.log, self.author, action)
        if not change:
            return None
        revisions = self.log.read_change(change)
        pending = self._begin_change(revisions[0].summary, action)
        pending.reverse(revisions)
        return self._commit(pending)

    def conflicts(self, burial_id: str | None = None) -> list[Conflict]:
        """Return the open conflicts of one burial or, with no id, those of every site and burial."""
        index, found = self._index, [] if burial_id else self.site_conflicts()
        with index.reading():
            one = index.get_name(burial_id) if burial_id else None
            states = [(one, index.merge_burial(one))] if one else index.merge_burials(self._list_contestable())
            for name, state in states:
                header = index.load_header(name)
                found += find_conflicts(state, header.id, name.site, header.label)
        return found

    def _list_contestable(self) -> list[BurialName]:
        """Return the burials that could have a conflict, so that the others need not be read."""
        index, owners = self._index, self.log.find_contestable_owners()
        names = index.list_in_order()
        return [name for name in names if len(index.owners[name]) > 1 or index.owners[name][0] in owners]

    def site_conflicts(self) -> list[Conflict]:
        """Return the open conflicts over sites' settings."""
        with self._index.reading():
            codes = sorted(self._index.sites)
            return [c for code in codes for c in find_conflicts(self._index.merge_site(code), "", code, "")]

    def settle(self, conflict: Conflict, choice: int) -> Change:
        """Answer a conflict with one of its `choices`, counted from 0."""
        if not 0 <= choice < len(conflict.choices):
            raise FieldsexError(f"There is no choice {choice} for this conflict.")
        index = self._index
        with index.reading():
            if conflict.burial_id:
                draft = self._start_draft(index.get_name(conflict.burial_id))
            else:
                draft = Draft(index.merge_site(conflict.site), [make_site_id(conflict.site)])
        if conflict not in find_conflicts(draft.state, conflict.burial_id, conflict.site, conflict.burial):
            raise FieldsexError("That conflict has changed or been settled since it was shown.", "Look at it again.")
        draft_answer(draft, conflict, choice)
        return self._store_draft(draft, f"Settle a conflict: {conflict.choices[choice]}")

    def import_burials(
        self,
        burials: Iterable[Burial],
        *,
        update: bool = False,
        dry_run: bool = False,
        progress: Progress = None,
        summary: str = "",
    ) -> ImportSummary:
        """Add what is new in these burials, all or nothing. With `update`, a new value replaces the season's.

        A `summary` that names the file lets a later import under the same one say what the file no longer has.
        """
        pending, burials = self._begin_change(summary or "Import", "import"), list(burials)
        with self._index.reading():
            importing = ImportRun(self._index, pending, update, pending.summary if summary else "")
            outcome = importing.run(burials, dry_run, progress)
        if not dry_run:
            self.append(pending.revisions)
        return outcome

    def append(self, revisions: Sequence[Revision]) -> None:
        """Store revisions, this laptop's or another's, in one transaction."""
        if revisions:
            self.log.append(revisions)
            self._needs_backup = True

    def _begin_change(self, summary: str, action: str = "edit") -> PendingChange:
        return PendingChange(self.log, self._laptop, summary, action, self.recorder)

    def _start_draft(self, name: BurialName) -> Draft:
        return Draft(self._index.merge_burial(name), self._index.owners[name])

    def _store_draft(self, draft: Draft, summary: str) -> Change:
        pending = self._begin_change(summary)
        pending.add(draft)
        return self._commit(pending)

    def _commit(self, pending: PendingChange) -> Change:
        """Store a pending change, and say which burial it concerned if there was just one."""
        self.append(pending.revisions)
        burials = self.find_present_ids(revision.owner for revision in pending.revisions)
        return Change(pending.summary, burials[0] if len(burials) == 1 else "")

    def _refuse_taken_name(self, name: BurialName, remedy: str) -> None:
        if name in self._index.owners:
            raise FieldsexError(f"{name} already exists.", remedy)


def _back_up_and_migrate(database: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """Back up, then migrate. A season that may not be written is read through a migrated copy in memory."""
    if os.access(path, os.W_OK) and os.access(path.absolute().parent, os.W_OK):
        backups.back_up(database, path, "before migration")
        migrate(database, path)
        return database
    with closing(database):
        copy = create_in_memory(database)
    migrate(copy, path)
    copy.execute("PRAGMA query_only = ON")
    return copy
