"""Merging with other laptops through a folder, and refreshing the reports in it."""

import gc
import hashlib
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import combinations, count
from pathlib import Path

from fieldsex import __version__
from fieldsex.assessment import Findings
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count, join_first_few
from fieldsex.methods.cards import list_cards, read_card
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.progress import Progress, pause_garbage_collection, track_stage
from fieldsex.records.burial import Burial
from fieldsex.reports import export
from fieldsex.reports.overwriting import may_replace
from fieldsex.reports.phrases import format_site_name
from fieldsex.reports.selection import assess_selection, lacks_reference
from fieldsex.storage import Season, snapshots
from fieldsex.storage.laptop import laptop_prefix
from fieldsex.storage.revisions import Revision, revision_order

REPORTS = ("fieldsex-catalogue.pdf", "fieldsex-catalogue.xlsx")
_STAMP = ".fieldsex-catalogue"  # says which records the reports were made from


@dataclass
class SyncSummary:
    dry_run: bool
    changes: Counter[str] = field(default_factory=Counter)  # that came in, by laptop
    new_burials: int = 0
    changed_burials: int = 0
    removed_burials: int = 0
    conflicts: int = 0  # all that are open
    flags: int = 0  # open, in the burials that are new or changed
    snapshot: Path | None = None  # this laptop's, once it is in the folder
    reports: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    burial_ids: list[str] = field(default_factory=list)  # the new and the changed

    def outcome(self) -> str:
        """What came in and what was written, without the warnings."""
        lines = ["Nothing new from other laptops."]
        if self.changes:
            sources = ", ".join(
                f"{format_count(n, 'change')} from {laptop}" for laptop, n in sorted(self.changes.items())
            )
            burials = f"{format_count(self.new_burials, 'new burial')}, {self.changed_burials:,} changed"
            removed = f", {self.removed_burials:,} removed" if self.removed_burials else ""
            lines = [f"{'Would merge' if self.dry_run else 'Merged'} {sources}: {burials}{removed}."]
        to_settle = [format_count(self.conflicts, "conflict")] if self.conflicts else []
        if self.flags:
            to_settle.append(f"{format_count(self.flags, 'open flag')} in those burials")
        if to_settle:
            lines.append(f"To settle: {' and '.join(to_settle)}. `fieldsex check` lists them.")
        if self.snapshot:
            lines.append(f"This laptop's work is in {self.snapshot}.")
        if self.reports:
            lines.append(f"Refreshed {' and '.join(report.name for report in self.reports)}.")
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join([self.outcome(), *self.warnings])


@pause_garbage_collection()
def sync(season: Season, folder: Path | str, dry_run: bool = False, progress: Progress = None) -> SyncSummary:
    """Merge, then refresh the catalogue. A report that cannot be written is a warning, and the merge stands."""
    folder = Path(folder)
    with Season.rehearsal(season) if dry_run else nullcontext(season) as merged:
        summary = merge(merged, folder, dry_run)
        state = f"{__version__} {merged.log.fingerprint()} {_own_references(merged)}"
        stale = not dry_run and not _reports_show(state, folder)
        if stale and (lacking := list(filter(lacks_reference, merged.sites()))):
            stale = False  # the crew's catalogue would have other numbers after each laptop's turn
            summary.warnings += [
                f"{format_site_name(site)} uses the reference {site.reference}, which is not on this laptop, so the catalogue "
                "was not refreshed. Copy that folder here, or sync last on a laptop that has it."
                for site in lacking
            ]
        burials = merged.burials(None if stale else summary.burial_ids)
    if not burials and not stale:
        return summary
    try:
        findings = assess_selection(burials)
    except FieldsexError as error:
        summary.warnings.append(f"Flags and reports could not be refreshed. {error}")
        return summary
    touched = set(summary.burial_ids)
    summary.flags = sum(len(found.open_flags) for found in findings if found.burial.id in touched)
    if stale and (findings or (season.log.end() and (folder / _STAMP).exists())):
        _refresh(findings, folder, summary, progress)
        if len(summary.reports) == len(REPORTS):
            with suppress(OSError):  # without it the reports are only made once more
                (folder / _STAMP).write_bytes(_stamp(state, folder))
    return summary


def _own_references(season: Season) -> list[dict[str, str]]:
    """Their checksums, since one that is trained again changes the estimates and no record."""
    folders = [Path(site.reference) for site in season.sites() if site.reference and not lacks_reference(site)]
    return [
        read_card(name, folder).checksums
        for folder in folders
        for name in list_cards(folder)
        if name in REFERENCE_NAMES
    ]


def _stamp(state: str, folder: Path) -> bytes:
    return " ".join([state, *(hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in REPORTS)]).encode()


def _reports_show(state: str, folder: Path) -> bool:
    """In the second round of an evening every laptop has the same records, and need not wait for the same reports."""
    with suppress(OSError):
        return (folder / _STAMP).read_bytes() == _stamp(state, folder)
    return False


def snapshots_in(folder: Path | str) -> list[Path]:
    try:
        paths = sorted(Path(folder).iterdir())
    except OSError as error:
        raise FieldsexError(
            f"Cannot open the folder {folder}: {error.strerror}.", "Plug in the stick, or make the folder first."
        ) from error
    return [path for path in paths if path.suffix.lower() == snapshots.SUFFIX and not path.name.startswith(".")]


def merge(season: Season, folder: Path | str, dry_run: bool = False) -> SyncSummary:
    """Back up, take in every sound snapshot in one transaction, and leave this season's own."""
    summary = SyncSummary(dry_run)
    news: dict[tuple, Revision] = {}
    sizes: dict[Path, int] = {}  # of the snapshots that could be read
    for path in snapshots_in(folder):  # its own as well, which may hold what a restored backup lacks
        try:
            revisions, sizes[path] = snapshots.read(path, season)
        except FieldsexError as error:
            summary.warnings.append(f"Skipped: {error}")
            continue
        news |= {revision_order(revision): revision for revision in revisions}
    if news:
        season.back_up("before sync")
        _take_in(season, [news[key] for key in sorted(news)], summary)
    summary.conflicts = len(season.conflicts())
    if not dry_run:
        # A snapshot that could not be read may hold what this season lacks, so it stays, and the next name is used.
        names = (Path(folder, snapshots.file_name(season, attempt)) for attempt in count())
        own = next(path for path in names if path in sizes or not path.exists())
        is_first_refusal = own not in sizes and own.name != snapshots.file_name(season)
        try:
            if sizes.get(own) != season.log.end():
                snapshots.write(season, own)
        except FieldsexError as error:
            problem = f"{summary}\nBut this laptop's work is not in the folder. {error.problem}"
            raise FieldsexError(problem, f"{error.remedy} Then sync again.") from error
        summary.snapshot = own
        if is_first_refusal:
            raise FieldsexError(
                f"{summary}\nBut this laptop's earlier snapshot could not be read. It was left as it is, and the "
                "catalogue was not refreshed.",
                "If the disk is full, free some space. Then sync again.",
            )
    return summary


def _take_in(season: Season, revisions: list[Revision], summary: SyncSummary) -> None:
    before, twice = [header.id for header in season.headers()], season.log.numbers_given_twice(season.author)
    season.append(revisions)
    if numbers := sorted(set(season.log.numbers_given_twice(season.author)).difference(twice)):
        given = join_first_few(f"{season.laptop}{number}" for number in numbers)
        summary.warnings.append(
            f"Another laptop is a copy of this one, and both wrote {given} on a bag. No bone is lost: "
            "tell them apart by their burials. From this sync on, this laptop has letters of its own."
        )
        if not summary.dry_run:
            season.take_new_prefix()
    summary.warnings += _twins(season.headers(), set(before))
    known = set(season.standing(before))
    summary.burial_ids = season.standing(revision.owner for revision in revisions)
    summary.changes.update(laptop_prefix(laptop) for laptop, _ in {(r.laptop, r.change) for r in revisions})
    summary.changed_burials = len(known.intersection(summary.burial_ids))
    summary.new_burials = len(summary.burial_ids) - summary.changed_burials
    summary.removed_burials = len(before) - len(known)


def _twins(headers: list[Burial], before: set[str]) -> list[str]:
    """A word on burials that are now there twice because one laptop spelt the site otherwise, or gave none."""
    at: dict[str, list[Burial]] = defaultdict(list)
    for header in headers:
        at[header.label].append(header)
    found = defaultdict(list)
    for label, alike in at.items():
        for one, other in combinations(alike, 2):
            codes = one.site.code, other.site.code  # a blank comes first
            if codes[0].casefold() in ("", codes[1].casefold()) and not before.issuperset((one.id, other.id)):
                found[codes].append(label)
    return [
        f"The same labels are at site {other} and at {f'site {one}' if one else 'no site'}: {join_first_few(labels)}. If "
        "they are the same burials, they now count twice: delete one set, and record it under the other's site."
        for (one, other), labels in found.items()
    ]


def _refresh(findings: Findings, folder: Path, summary: SyncSummary, progress: Progress) -> None:
    for number, name in enumerate(REPORTS):
        if not may_replace(folder / name):
            summary.warnings.append(f"{name} has been changed by someone, so it was not refreshed. Rename or move it.")
            continue
        try:
            warnings = export(findings, folder / name, progress=track_stage(progress, number, len(REPORTS)))
            summary.warnings += [warning for warning in warnings if warning not in summary.warnings]
            summary.reports.append(folder / name)
        except FieldsexError as error:
            summary.warnings.append(f"{name} was not refreshed, but the records were synced. {error}")
        gc.collect()  # a report library's objects hold cycles, and with them the whole file
