"""Choosing what of a season to export, and where."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fieldsex.assessment import Findings, assess
from fieldsex.assessment.settings import load_references
from fieldsex.errors import FieldsexError
from fieldsex.formatting import join_first_few
from fieldsex.progress import Progress, split_progress
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.reports.file_kinds import check_suffix, find_paper_size
from fieldsex.reports.phrases import format_site_name


def check_output(out: Path, season: Path, paper: str) -> None:
    """Refuse a path or a paper size that an export cannot use, before any work is done."""
    if out.exists() and season.exists() and out.samefile(season):
        raise FieldsexError(f"{out} is the season file itself.", "Choose another name for the export.")
    check_suffix(out)
    find_paper_size(paper)


def lacks_reference(site: Site) -> bool:
    """Say whether the site's own reference cannot be read on this laptop."""
    try:
        load_references(site.reference)
    except FieldsexError:
        return True
    return False


def replace_missing_references(burials: Sequence[Burial]) -> Sequence[Burial]:
    """Return the burials with the shipped references, and a warning, where their site's own is not on this laptop."""
    lacking = {
        site: replace(site, reference="", unsettled=(*site.unsettled, _describe_missing_reference(site)))
        for site in filter(lacks_reference, {burial.site for burial in burials})
    }
    return [replace(one, site=lacking[one.site]) if one.site in lacking else one for one in burials]


def warn_of_missing_references(burials: Sequence[Burial]) -> list[str]:
    """Return a warning for each site whose own reference is not on this laptop."""
    sites = filter(lacks_reference, dict.fromkeys(burial.site for burial in burials))
    return [f"{format_site_name(site)}: {_describe_missing_reference(site)}" for site in sites]


def _describe_missing_reference(site: Site) -> str:
    return (
        f"Its own reference ({site.reference}) is not on this laptop, so these estimates are from the references "
        "that come with fieldsex, and differ from those of a laptop that has it."
    )


def assess_selection(
    burials: Sequence[Burial], label: str | None = None, site: str | None = None, progress: Progress = None
) -> Findings:
    """Assess every burial, one site's, or one alone. The whole season calibrates each."""
    season = replace_missing_references(burials)
    chosen = select_burials(season, label, site)
    if len(chosen) == len(season):
        return assess(chosen, progress=progress)
    fitting, assessing = split_progress(progress, len(season), len(chosen))
    return assess(chosen, sites=assess(season, progress=fitting).sites, progress=assessing)


def select_burials(burials: Sequence[Burial], label: str | None = None, site: str | None = None) -> Sequence[Burial]:
    """Return every burial, one site's, or the one with this label. An error says what there is to choose from."""
    if site is not None:
        codes = dict.fromkeys(burial.site.code for burial in burials)
        if site not in codes:
            raise FieldsexError(f"There is no site {site!r}.", f"The sites are: {_quote_names(list(codes))}.")
        burials = [burial for burial in burials if burial.site.code == site]
    if label is None:
        return burials
    chosen = [burial for burial in burials if burial.label == label]
    if not chosen:
        similar = [
            burial.label for burial in burials if burial.label.casefold().lstrip("0") == label.casefold().lstrip("0")
        ]
        known = f"The burials are: {_quote_names([burial.label for burial in burials])}."
        raise FieldsexError(
            f"There is no burial {label!r}{'' if site is None else f' at site {site}'}.",
            f"Did you mean {similar[0]!r}?" if similar else known,
        )
    if len(codes := dict.fromkeys(burial.site.code for burial in chosen)) > 1:
        raise FieldsexError(
            f"Burial {label!r} is at {len(codes)} sites: {_quote_names(list(codes))}.", "Choose with --site."
        )
    return chosen


def _quote_names(names: Sequence[str]) -> str:
    return join_first_few(map(repr, names), 12) or "none"
