"""One import: find each of a file's burials in the season, and gather all that is new into one change."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from fieldsex.formatting import clean_label, format_count, join_first_few
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.storage.burial_import import BurialImport, RecordImport
from fieldsex.storage.burial_index import BurialIndex, BurialName
from fieldsex.storage.descriptions import describe_record
from fieldsex.storage.drafts import Draft, PendingChange
from fieldsex.storage.ids import is_uuid, make_burial_id, make_site_id
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision
from fieldsex.storage.stored_fields import BURIAL, RECORD_TYPES, SITE, to_validated_fields

_FILE_AND_ROW = re.compile(r"(.+\.[A-Za-z]{3,4})\b.*:\d+")  # the label of a row that names no burial


@dataclass(frozen=True, slots=True)
class ImportSummary:
    """What an import did. `tally` counts the added records by kind, and known records' values by their outcome."""

    tally: Counter[str]
    dry_run: bool
    remarks: tuple[str, ...] = ()

    @property
    def changed(self) -> bool:
        return any(self.tally[outcome] for outcome in (*RECORD_TYPES, "filled", "updated", "conflict"))

    def __str__(self) -> str:
        tally = self.tally
        lines = [] if self.changed else ["Nothing new: the season is unchanged."]
        kinds = [record_type.KIND for name, record_type in RECORD_TYPES.items() if tally[name]]
        if added := [format_count(tally[kind.name], kind.noun or kind.name, kind.plural) for kind in kinds]:
            lines.append(f"{'Would add' if self.dry_run else 'Added'} {', '.join(added)}.")
        for outcome, did, would, noun, rest in (
            ("filled", "Filled in", "Would fill in", "blank field", ""),
            ("updated", "Replaced", "Would replace", "value", ""),
            ("conflict", "Raised", "Would raise", "conflict", " with the season's values, for `fieldsex check`"),
            ("corrected", "Kept", "Would keep", "correction", " made in the season"),
            ("deleted", "Left out", "Would leave out", "record", " deleted in the season"),
        ):
            if tally[outcome]:
                lines.append(f"{would if self.dry_run else did} {format_count(tally[outcome], noun)}{rest}.")
        return "\n".join([*lines, *self.remarks])


class ImportRun:
    """Fills one pending change. `source` is the summary of any earlier import of the same file, or blank."""

    def __init__(self, index: BurialIndex, change: PendingChange, update: bool, source: str) -> None:
        self._index, self._change, self._update, self._source = index, change, update, source
        self._tally: Counter[str] = Counter()
        self._former_names = index.map_former_names()
        self._missing: list[str] = []  # bones that the file no longer has
        self._drafted: dict[BurialName, list[Revision]] = defaultdict(list)  # several files may speak of one burial
        self._created: dict[BurialName, str] = {}  # the ids of new burials
        self._names_by_id: dict[str, BurialName] = {}  # of a catalogue's burials

    def run(self, burials: Sequence[Burial], dry_run: bool, progress: Progress) -> ImportSummary:
        """Draft the whole import. Storing it is left to the caller."""
        burials, remarks = _move_to_known_sites(burials, self._index, self._former_names)
        for site in dict.fromkeys(burial.site for burial in burials):
            self._import_site(replace(site, code=clean_label(site.code)))
        for done, burial in enumerate(burials, 1):
            name, drafted = self._draft_best_match(burial)
            self._accept(name, drafted)
            if not name.ended_by:
                self._missing += [f"{name}, {describe_record(drafted.state, one)}" for one in drafted.list_missing()]
            if progress and (done % 50 == 0 or done == len(burials)):
                progress(done, len(burials))
        return ImportSummary(self._tally, dry_run, (*remarks, *self._warn_of_renamed_file(), *self._warn_of_missing()))

    def _warn_of_renamed_file(self) -> list[str]:
        """Warn if rows with no burial column may be an earlier file's under a new file name."""
        earlier = _find_file_names(name.label for name in self._index.filter_present())
        new = _find_file_names(name.label for name in self._created) - earlier
        if not (earlier and new):
            return []
        candidates = join_first_few(sorted(earlier), between=" or ")
        return [
            f"With no burial column, the rows of {join_first_few(sorted(new))} are new burials. If that is "
            f"{candidates} under another name, they now count twice: undo in the app."
        ]

    def _warn_of_missing(self) -> list[str]:
        """Name the burials and bones that this file brought before, and no longer has."""
        owners = self._index.log.find_imported_owners(self._source)
        names = dict.fromkeys(self._index.names.get(owner) for owner in owners)
        missing = self._missing + [str(n) for n in names if n and not n.ended_by and n not in self._drafted]
        if not missing:
            return []
        return [
            f"No longer in the file, but still in the season: {join_first_few(missing, between='; ')}. "
            "Delete in the app any that was a mistake, or that now stands under another name."
        ]

    def _accept(self, name: BurialName, drafted: RecordImport) -> None:
        """Add a draft to the pending change, and its counts to the tally."""
        self._drafted[name] += self._change.add(drafted.draft)
        self._tally += drafted.tally

    def _import_site(self, site: Site) -> None:
        """Import a site's settings, if the file gives any."""
        if site != Site(site.code):
            name = BurialName(site.code, "")
            state = MergedState(self._index.merge_site(site.code).revisions + self._drafted[name])
            drafted = RecordImport(Draft(state, [make_site_id(site.code)]), self._update)
            drafted.import_record(SITE, to_validated_fields(site, f"Site {site.code}"))
            self._accept(name, drafted)

    def _draft_best_match(self, burial: Burial) -> tuple[BurialName, BurialImport]:
        """Choose the burial with the catalogue's id, else a renamed or deleted one with these bones, else by label."""
        name, names = BurialName.of(burial), self._index.names
        # A burial that was copied in Excel and given another label is another burial.
        own_id = burial.id if is_uuid(burial.id) and self._names_by_id.setdefault(burial.id, name) == name else ""
        if own_id in names and self._merge_with_drafts(names[own_id]).edits:
            return names[own_id], self._draft_burial(burial, names[own_id], own_id)
        best_name, best = name, self._draft_burial(burial, name, own_id)
        for other_name in sorted(set(self._former_names.get(name, ())) - {name}):
            other = self._draft_burial(burial, other_name, own_id)
            has_only_the_name = not best.state.edits and not burial.fragments and other.state.edits
            if other.recognised > best.recognised or has_only_the_name:
                best_name, best = other_name, other
        if BURIAL not in best.state.edits:
            self._created[name] = best.draft.owners[0]
        return best_name, best

    def _merge_with_drafts(self, name: BurialName) -> MergedState:
        """Return a burial's state with what this import has drafted for it so far."""
        held = self._index.merge_burial(name) if name in self._index.owners else MergedState(())
        return MergedState(held.revisions + self._drafted[name]) if self._drafted.get(name) else held

    def _draft_burial(self, burial: Burial, name: BurialName, own_id: str) -> BurialImport:
        """Draft the import of a file's burial into the season's burial of this name, without accepting it yet."""
        seed = self._choose_seed(BurialName.of(burial), name)
        owners = self._index.owners.get(name) or [self._created.get(name) or own_id or seed]
        drafted = BurialImport(Draft(self._merge_with_drafts(name), owners), self._update, burial, seed, self._source)
        drafted.run()
        return drafted

    def _choose_seed(self, in_file: BurialName, name: BurialName) -> str:
        """Return the first id for this site and label that no renamed or deleted burial has."""
        for attempt in count():
            seed = make_burial_id(in_file.site, in_file.label, attempt)
            holder = self._index.names.get(seed, name)
            if holder == name or not self._index.merge_burial(holder).edits:
                break
        return seed


def _find_file_names(labels: Iterable[str]) -> set[str]:
    """Return the tables after which burials are named, as in "graves.csv:7"."""
    return {found[1] for found in map(_FILE_AND_ROW.fullmatch, labels) if found}


def _move_to_known_sites(
    burials: Sequence[Burial], index: BurialIndex, former_names: Container[BurialName]
) -> tuple[list[Burial], list[str]]:
    """Give the burials the season's spelling of their site, and return them with a remark for each site that changed.

    A burial with no site goes to the only site that has its label, or to the only site that the season has.
    """
    labels: dict[str, set[str]] = defaultdict(set, {code: set() for code in index.sites})
    for name in index.filter_present():
        labels[name.site].add(name.label)

    def find_site(name: BurialName) -> str:
        if name.site:
            codes = [] if name.site in labels else [code for code in labels if code.casefold() == name.site.casefold()]
        else:
            codes = [code for code in labels if name.label in labels[code]] or list(labels)
        return codes[0] if len(codes) == 1 and name not in former_names else name.site

    placed, moved = [], Counter[tuple[str, str]]()
    for burial in burials:
        name = BurialName.of(burial)
        if not is_uuid(burial.id) and (code := find_site(name)) != name.site:
            burial = replace(burial, site=replace(burial.site, code=code))
            moved[name.site, code] += 1
        placed.append(burial)
    remarks = []
    for (given, code), number in moved.items():
        if code:
            origin = f"of site {given}" if given else "with no site"
            remarks.append(f"{format_count(number, 'burial')} {origin} in the file: taken as site {code}.")
    return placed, remarks
