"""Merge this season with other laptops through a shared folder, then rewrite the PDF and Excel catalogues there."""

import hashlib
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from fieldsex import __version__
from fieldsex.assessment import Findings
from fieldsex.errors import FieldsexError
from fieldsex.methods.cards import list_cards, read_card
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.progress import (
    Progress,
    collect_garbage_after,
    pause_garbage_collection,
    return_freed_memory,
    split_progress,
)
from fieldsex.reports import export
from fieldsex.reports.overwriting import may_replace
from fieldsex.reports.phrases import format_site_name
from fieldsex.reports.selection import assess_selection, lacks_reference
from fieldsex.storage import Season
from fieldsex.storage.snapshot_merge import SyncSummary, merge

REPORTS = ("fieldsex-catalogue.pdf", "fieldsex-catalogue.xlsx")
_STAMP = ".fieldsex-catalogue"  # says which records the reports were made from


@pause_garbage_collection()
def sync(
    season: Season,
    folder: Path | str,
    dry_run: bool = False,
    progress: Progress = None,
    on_safe: Callable[[SyncSummary], object] | None = None,
) -> SyncSummary:
    """Merge, then refresh the catalogue. A report that cannot be written is a warning, and the merge stands.

    `on_safe` is called between the two, when the records are in the folder and only the slower reports remain.
    `progress` may raise FieldsexError to stop. Once the merge is done, that too is only a warning.
    """
    folder = Path(folder)
    merging, reading, assessing, reporting = split_progress(progress, 6, 3, 8, 83)
    with Season.open_in_memory(season) if dry_run else nullcontext(season) as merged:
        summary = merge(merged, folder, dry_run, merging)
        inputs = f"{__version__} {merged.log.compute_fingerprint()} {_list_reference_checksums(merged)}"
        needs_reports = not dry_run and not _are_reports_current(inputs, folder) and _has_references(merged, summary)
        if needs_reports and on_safe:
            on_safe(summary)
        try:
            return_freed_memory()  # the merge's
            burials = merged.burials(None if needs_reports else summary.burial_ids, reading)
            merged.free_memory()
            if not burials and not needs_reports:
                return summary
            findings = assess_selection(burials, progress=assessing)
        except FieldsexError as error:
            summary.warnings.append(f"The records were synced, but flags and reports were not refreshed. {error}")
            return summary
    touched = set(summary.burial_ids)
    summary.flags = sum(len(found.open_flags) for found in findings if found.burial.id in touched)
    were_all_deleted = not findings and season.log.find_last_arrival() and (folder / _STAMP).exists()
    if needs_reports and (findings or were_all_deleted):
        _write_reports(findings, folder, summary, reporting)
        if len(summary.reports) == len(REPORTS):
            with suppress(OSError):  # if this fails, the next sync merely writes the reports again
                (folder / _STAMP).write_bytes(_make_stamp(inputs, folder))
    return summary


def _has_references(season: Season, summary: SyncSummary) -> bool:
    """Say whether every site's own reference is here, and warn if not: this laptop would print other estimates."""
    lacking = list(filter(lacks_reference, season.sites()))
    summary.warnings += [
        f"{format_site_name(site)} uses the reference {site.reference}, which is not on this laptop, "
        "so the catalogue was not refreshed. Copy that folder here, or sync last on a laptop that has it."
        for site in lacking
    ]
    return not lacking


def _list_reference_checksums(season: Season) -> list[dict[str, str]]:
    """Return the checksums of the sites' own references, since training again changes estimates and no record."""
    folders = [Path(site.reference) for site in season.sites() if site.reference and not lacks_reference(site)]
    return [
        read_card(name, folder).checksums for folder in folders for name in list_cards(folder) if name in MODEL_NAMES
    ]


def _make_stamp(inputs: str, folder: Path) -> bytes:
    checksums = []
    for name in REPORTS:
        with (folder / name).open("rb") as file:
            checksums.append(hashlib.file_digest(file, "sha256").hexdigest())
    return " ".join([inputs, *checksums]).encode()


def _are_reports_current(inputs: str, folder: Path) -> bool:
    """Say whether the folder's reports are unchanged since they were written from these very inputs."""
    with suppress(OSError):
        return (folder / _STAMP).read_bytes() == _make_stamp(inputs, folder)
    return False


def _write_reports(findings: Findings, folder: Path, summary: SyncSummary, progress: Progress) -> None:
    for name, advance in zip(REPORTS, split_progress(progress, 3, 1), strict=True):
        if not may_replace(folder / name):
            summary.warnings.append(f"{name} has been changed by someone, so it was not refreshed. Rename or move it.")
            continue
        try:
            advance(0, 1)  # a sync that was stopped does not start the next report
            with collect_garbage_after():  # a report library's objects hold cycles
                warnings = export(findings, folder / name, progress=advance)
            summary.warnings += [warning for warning in warnings if warning not in summary.warnings]
            summary.reports.append(folder / name)
        except FieldsexError as error:
            summary.warnings.append(f"{name} was not refreshed, but the records were synced. {error}")
