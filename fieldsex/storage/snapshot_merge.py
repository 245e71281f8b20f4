"""Merge the snapshots in a folder into the season, and leave this laptop's own there."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count, join_first_few
from fieldsex.progress import Progress, postpone_ctrl_c
from fieldsex.records.burial import Burial
from fieldsex.storage import snapshots
from fieldsex.storage.laptop import find_bag_prefix
from fieldsex.storage.revisions import Revision, revision_order
from fieldsex.storage.season import Season


@dataclass
class SyncSummary:
    """What a sync did, or with `dry_run` would do."""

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
        """Say what came in and what was written, without the warnings."""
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


def list_snapshots(folder: Path | str) -> list[Path]:
    try:
        paths = sorted(Path(folder).iterdir())
    except OSError as error:
        raise FieldsexError(
            f"Cannot open the folder {folder}: {error.strerror}.", "Plug in the stick, or make the folder first."
        ) from error
    return [path for path in paths if path.suffix.lower() == snapshots.SUFFIX and not path.name.startswith(".")]


def merge(season: Season, folder: Path | str, dry_run: bool = False, progress: Progress = None) -> SyncSummary:
    """Back up, take in every sound snapshot in one transaction, and leave this season's own.

    `progress` is called only before anything is changed, so it may raise an exception to stop.
    """
    summary = SyncSummary(dry_run)
    new_revisions: dict[tuple, Revision] = {}
    sizes: dict[Path, int] = {}  # of the snapshots that could be read
    paths = list_snapshots(folder)  # its own as well, which may hold what a restored backup lacks
    for done, path in enumerate(paths):
        if progress:
            progress(done, len(paths) + 1)
        try:
            revisions, sizes[path] = snapshots.read(path, season)
        except FieldsexError as error:
            summary.warnings.append(f"Skipped: {error}")
            continue
        new_revisions |= {revision_order(revision): revision for revision in revisions}
    if progress:
        progress(len(paths), len(paths) + 1)
    if new_revisions:
        season.back_up("before sync")
        with postpone_ctrl_c():  # a laptop that turns out to be a clone is found out only once
            _append_revisions(season, [new_revisions[key] for key in sorted(new_revisions)], summary)
    summary.conflicts = len(season.conflicts())
    if not dry_run:
        # A snapshot that could not be read may hold what this season lacks, so it stays, and the next name is used.
        names = (Path(folder, snapshots.make_file_name(season, attempt)) for attempt in count())
        own = next(path for path in names if path in sizes or not path.exists())
        is_first_refusal = own not in sizes and own.name != snapshots.make_file_name(season)
        try:
            if sizes.get(own) != season.log.find_last_arrival():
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


def _append_revisions(season: Season, revisions: list[Revision], summary: SyncSummary) -> None:
    before, twice = [header.id for header in season.headers()], season.log.find_numbers_given_twice(season.author)
    season.append(revisions)
    if numbers := sorted(set(season.log.find_numbers_given_twice(season.author)).difference(twice)):
        given = join_first_few(f"{season.laptop}{number}" for number in numbers)
        summary.warnings.append(
            f"Another laptop is a copy of this one, and both wrote {given} on a bag. No bone is lost: "
            "tell them apart by their burials. From this sync on, this laptop has letters of its own."
        )
        if not summary.dry_run:
            season.take_new_prefix()
    summary.warnings += _warn_of_doubled_burials(season.headers(), set(before))
    known = set(season.find_present_ids(before))
    summary.burial_ids = season.find_present_ids(revision.owner for revision in revisions)
    summary.changes.update(find_bag_prefix(laptop) for laptop, _ in {(r.laptop, r.change) for r in revisions})
    summary.changed_burials = len(known.intersection(summary.burial_ids))
    summary.new_burials = len(summary.burial_ids) - summary.changed_burials
    summary.removed_burials = len(before) - len(known)


def _warn_of_doubled_burials(headers: list[Burial], before: set[str]) -> list[str]:
    """Name the burials that are now there twice because one laptop spelt the site otherwise, or gave none."""
    at: dict[str, list[Burial]] = defaultdict(list)
    for header in headers:
        at[header.label].append(header)
    found = defaultdict(list)
    for label, alike in at.items():
        earlier: dict[str, list[Burial]] = defaultdict(list)  # by site code in lower case. A blank comes first
        for other in alike:
            code = other.site.code.casefold()
            for one in earlier[""] + (earlier[code] if code else []):
                if not before.issuperset((one.id, other.id)):
                    found[one.site.code, other.site.code].append(label)
            earlier[code].append(other)
    return [
        f"The same labels are at site {other} and at {f'site {one}' if one else 'no site'}: "
        f"{join_first_few(labels)}. If they are the same burials, they now count twice: delete one set, and record it "
        "under the other's site."
        for (one, other), labels in found.items()
    ]
