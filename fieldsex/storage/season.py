"""The one door to a season."""

import os
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from fieldsex.errors import FieldsexError
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial, natural_order
from fieldsex.records.site import Site
from fieldsex.storage import backups, conflicts, history
from fieldsex.storage import database as file
from fieldsex.storage.burial_index import BurialIndex, BurialName, site_owner
from fieldsex.storage.conflicts import Conflict
from fieldsex.storage.descriptions import title
from fieldsex.storage.differences import BurialDifference, edit_site, name_of, tidy
from fieldsex.storage.drafts import Draft, Step
from fieldsex.storage.history import Change, Deleted, Event
from fieldsex.storage.importing import Import, ImportSummary
from fieldsex.storage.laptop import Laptop, laptop_prefix
from fieldsex.storage.loading import load
from fieldsex.storage.merged_state import MergedState, holder
from fieldsex.storage.revisions import Revision, RevisionLog
from fieldsex.storage.stored_fields import BURIAL, new_id


class Season:
    """A season file, open. Each call sees what other programs have stored. Use one object in one thread only."""

    def __init__(self, database: sqlite3.Connection, path: Path, on_disk: bool = True) -> None:
        self.path = path
        self._on_disk = on_disk
        self.log = RevisionLog(database, path)
        self._register = BurialIndex(self.log)
        self._last: tuple[MergedState, Burial] | None = None
        self._written = False
        self._laptop = Laptop(self.log.highest_number)

    @classmethod
    def open(cls, path: str | os.PathLike[str], create: bool = False) -> Self:
        path = Path(path)
        if create and not os.path.lexists(path):
            with closing(file.in_memory()) as empty:
                if not os.path.lexists(path):  # making the tables took a while
                    file.copy(empty, path)
        database = file.connect(path)
        try:
            with file.faults(path):
                if not file.is_current(database, path):
                    database = _migrated(database, path)
        except BaseException:
            database.close()
            raise
        return cls(database, path)

    @classmethod
    def rehearsal(cls, of: "Season | None" = None) -> Self:
        """A season in memory, to try things on: a copy of another, or an empty one."""
        path = of.path if of else Path("the season")
        with file.faults(path):
            return cls(file.in_memory(of.log.database if of else None), path, on_disk=False)

    def close(self) -> None:
        """After any change, this also makes a backup. If that fails, it says why on stderr."""
        with suppress(FieldsexError):
            self._laptop.give_back()
        if self._written:
            self._written = False
            try:
                self.back_up("closing")
            except FieldsexError as error:
                print(f"Your work is saved, but no backup was made. {error}", file=sys.stderr)
        self.log.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def back_up(self, occasion: str) -> None:
        if self._on_disk and self.log.end():
            backups.back_up(self.log.database, self.path, occasion)

    @property
    def author(self) -> str:
        return self._laptop.identity

    @property
    def laptop(self) -> str:
        """This laptop's prefix."""
        return laptop_prefix(self.author)

    def take_new_prefix(self) -> None:
        self._laptop.start_afresh()

    def sites(self) -> list[Site]:
        register = self._register
        with register.reading():
            codes = {name.site for name in register.present()}.union(register.sites)
            return [register.site(code) for code in sorted(codes, key=natural_order)]

    def headers(self) -> list[Burial]:
        """Every burial without its contents, by site and label."""
        with self._register.reading():
            return [self._register.header(name) for name in self._register.listed()]

    def burial(self, burial_id: str) -> Burial:
        register = self._register
        with register.reading():
            name = register.name(burial_id)
            ledger = register.ledger(name)
            if self._last is None or self._last[0] is not ledger:
                self._last = ledger, register.burial(name, ledger)
            return self._last[1]

    def burials(self, ids: Iterable[str] | None = None) -> list[Burial]:
        """Whole burials: all of them by site and label, or those of `ids` that are still there, in that order."""
        register = self._register
        with register.reading():
            names = register.listed() if ids is None else register.present(map(register.name, ids))
            return [register.burial(name, ledger) for name, ledger in register.ledgers(names)]

    def standing(self, ids: Iterable[str]) -> list[str]:
        """The present ids of those of these burials that are still there. Two that a merge has joined give one."""
        register = self._register
        with register.reading():
            names = dict.fromkeys(register.names[owner] for owner in ids if owner in register.names)
            return [register.owners[name][0] for name in register.present(names)]

    def save_site(self, site: Site) -> Site:
        site = replace(site, code=tidy(site.code))
        step = self._step(f"Change the settings of site {site.code}".strip())
        with self._register.reading():
            self._edit_site(step, self._register.site(site.code), site)
        self.append(step.revisions)
        return site

    def _edit_site(self, step: Step, before: Site, after: Site) -> None:
        draft = Draft(self._register.site_ledger(after.code), [site_owner(after.code)])
        edit_site(draft, before, after)
        step.add(draft)

    def save(self, before: Burial | None, after: Burial, summary: str) -> Burial:
        """Store what differs from `before`, as one step, and return the burial as the season now has it.

        A record with a blank id is new, and one that is missing is deleted. Where another program has changed the same
        field since `before` was read, both values are kept as a conflict.
        """
        register, step, name = self._register, self._step(summary), name_of(after)
        before = before if before and before.id else None
        with register.reading():
            draft, current, held = Draft(MergedState(()), [new_id()]), None, None
            if before:
                draft = self._draft(held := register.name(before.id))
                current = load(draft.ledger, register.header(held)) if held.ended else self.burial(before.id)
            if name != held and (before is None or name != name_of(before)):
                self._refuse_taken(name, "Open that one, or choose another label.")
            site = replace(after.site, code=name.site)
            if before and before.site.code == site.code:
                if before.site != site:
                    self._edit_site(step, before.site, site)
            elif site.code not in register.sites and site != Site(site.code):
                self._edit_site(step, Site(site.code), site)
        BurialDifference(draft, before, current, after).run(step.numbers)
        step.add(draft)
        self.append(step.revisions)
        return self.burial(draft.owners[0])

    def delete(self, burial: Burial) -> Change:
        """Delete a burial with all that is in it. `restore` or `undo` brings it back."""
        if burial.fragments and self.burial(burial.id).fragments != burial.fragments:
            raise FieldsexError(f"{name_of(burial)} has changed since it was shown.", "Look at it again first.")
        with self._register.reading():
            draft = self._draft(name := self._register.name(burial.id))
        if BURIAL not in draft.ledger.gone:
            draft.delete(BURIAL)
        return self._store(draft, f"Delete burial {name.label}")

    def deleted(self, burial_id: str | None = None) -> list[Deleted]:
        """What can be restored, in one burial or in all, the latest first."""
        register = self._register
        with register.reading():
            owners = [burial_id] if burial_id else self.log.owners_mentioning('"deleted":true')
            names = dict.fromkeys(register.names[owner] for owner in owners if owner in register.names)
            found: list[Deleted] = []
            for name, ledger in register.ledgers(names):
                found += history.deleted(ledger, name, register.owners[name][0])
        return sorted(found, key=lambda record: record.when, reverse=True)

    def restore(self, record_id: str) -> Change:
        """Bring back a deleted record, and whatever it cannot be without."""
        with self._register.reading():
            name, record = self._register.locate(record_id)
            draft = self._draft(name)
        ledger = draft.ledger
        if record not in ledger.values:
            raise FieldsexError("That record was removed by an undo.", "Redo brings it back.")
        summary = f"Restore {f'burial {name.label}' if record == BURIAL else title(ledger, record)}"
        if BURIAL in ledger.gone:
            self._refuse_taken(name._replace(ended=""), "Rename that one first.")
            draft.keep(BURIAL)
        while record:
            if record in ledger.gone:
                draft.keep(record)
            record = holder(ledger.values[record])
        return self._store(draft, summary)

    def history(self, record_id: str) -> list[Event]:
        with self._register.reading():
            name, record = self._register.locate(record_id)
            return history.events(self._register.ledger(name), record)

    def undo(self) -> Change | None:
        """Withdraw this laptop's last change. None when there is none."""
        return self._reverse("undo")

    def redo(self) -> Change | None:
        return self._reverse("redo")

    def _reverse(self, action: str) -> Change | None:
        change = history.to_reverse(self.log, self.author, action)
        if not change:
            return None
        revisions = self.log.of_change(change)
        step = self._step(revisions[0].summary, action)
        step.reverse(revisions)
        return self._commit(step)

    def conflicts(self, burial_id: str | None = None) -> list[Conflict]:
        """Those of one burial; or of every site and burial, which takes reading the whole season."""
        register, found = self._register, [] if burial_id else self.site_conflicts()
        with register.reading():
            one = register.name(burial_id) if burial_id else None
            for name, ledger in [(one, register.ledger(one))] if one else register.ledgers(register.listed()):
                header = register.header(name)
                found += conflicts.find(ledger, header.id, name.site, header.label)
        return found

    def site_conflicts(self) -> list[Conflict]:
        with self._register.reading():
            codes = sorted(self._register.sites)
            return [c for code in codes for c in conflicts.find(self._register.site_ledger(code), "", code, "")]

    def settle(self, conflict: Conflict, choice: int) -> Change:
        """Answer a conflict with one of its `choices`, counted from 0."""
        if not 0 <= choice < len(conflict.choices):
            raise FieldsexError(f"There is no choice {choice} for this conflict.")
        register = self._register
        with register.reading():
            if conflict.burial_id:
                draft = self._draft(register.name(conflict.burial_id))
            else:
                draft = Draft(register.site_ledger(conflict.site), [site_owner(conflict.site)])
        if conflict not in conflicts.find(draft.ledger, conflict.burial_id, conflict.site, conflict.burial):
            raise FieldsexError("That conflict has changed or been settled since it was shown.", "Look at it again.")
        conflicts.settle(draft, conflict, choice)
        return self._store(draft, f"Settle a conflict: {conflict.choices[choice]}")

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
        step, burials = self._step(summary or "Import", "import"), list(burials)
        with self._register.reading():
            importing = Import(self._register, step, update, step.summary if summary else "")
            outcome = importing.run(burials, dry_run, progress)
        if not dry_run:
            self.append(step.revisions)
        return outcome

    def append(self, revisions: Sequence[Revision]) -> None:
        """Store revisions, this laptop's or another's, in one transaction."""
        if revisions:
            self.log.append(revisions)
            self._written = True

    def _step(self, summary: str, action: str = "edit") -> Step:
        return Step(self.log, self._laptop, summary, action)

    def _draft(self, name: BurialName) -> Draft:
        return Draft(self._register.ledger(name), self._register.owners[name])

    def _store(self, draft: Draft, summary: str) -> Change:
        step = self._step(summary)
        step.add(draft)
        return self._commit(step)

    def _commit(self, step: Step) -> Change:
        self.append(step.revisions)
        burials = self.standing(revision.owner for revision in step.revisions)
        return Change(step.summary, burials[0] if len(burials) == 1 else "")

    def _refuse_taken(self, name: BurialName, remedy: str) -> None:
        if name in self._register.owners:
            raise FieldsexError(f"{name} already exists.", remedy)


def _migrated(database: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """Back up, then migrate. A season that may not be written is read through a migrated copy in memory."""
    if os.access(path, os.W_OK) and os.access(path.absolute().parent, os.W_OK):
        backups.back_up(database, path, "before migration")
        file.migrate(database, path)
        return database
    with closing(database):
        copy = file.in_memory(database)
    file.migrate(copy, path)
    copy.execute("PRAGMA query_only = ON")
    return copy
