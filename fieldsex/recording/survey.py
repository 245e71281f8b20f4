"""Reading and assessing burials for the notebook. The statistics are imported here, after the first screen is up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from fieldsex.bulk import in_bulk
from fieldsex.burial import Burial, Site
from fieldsex.errors import FieldsexError
from fieldsex.results import Assessment, SiteFit
from fieldsex.season import Conflict, Season

CHUNK = 12  # burials: few enough that a key pressed meanwhile is not kept waiting


@dataclass
class Surveyed:
    tick: int  # the notebook's, when the work began
    assessments: list[Assessment] = field(default_factory=list)
    conflicts: dict[str, list[Conflict]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    fits: dict[str, SiteFit] | None = None  # by site code, where the whole season was assessed


def read_burials(season: Season, ids: Sequence[str], fits: Mapping[str, SiteFit], tick: int) -> Surveyed:
    """A site that is not in `fits` is left uncalibrated."""
    from fieldsex.assessment import assess
    from fieldsex.commingling.parting import part
    from fieldsex.reports.selection import with_references_at_hand

    found, burials = Surveyed(tick), []
    for burial_id in ids:
        burials.append(season.burial(burial_id))
        found.conflicts[burial_id] = season.conflicts(burial_id)
    for site, group in groupby(with_references_at_hand(burials), lambda burial: burial.site):
        own = list(group)
        try:
            found.assessments += assess(own, sites={site.code: fits.get(site.code) or _unfitted(site)})
        except FieldsexError as error:  # such as a setting from a newer version: recording goes on
            found.faults[site.code] = str(error)
            partings = zip(own, map(part, own), strict=True)
            found.assessments += [Assessment(burial, (), who.mni, who.counts, who.flags) for burial, who in partings]
    return found


def read_season(
    path: Path, ids: Sequence[str], fits: Mapping[str, SiteFit], tick: int, rest: Callable[[], None]
) -> Iterator[Surveyed]:
    rest()
    with Season.open(path) as season:
        for start in range(0, len(ids), CHUNK):
            rest()
            yield read_burials(season, season.standing(ids[start : start + CHUNK]), fits, tick)


def fit_season(
    sites: Sequence[Site], burials: Sequence[Burial], tick: int, rest: Callable[[], None]
) -> Iterator[Surveyed]:
    """All the burials at once, exactly as a report assesses them, because sites inform each other's calibration."""
    from fieldsex.assessment import assess

    rest()
    fits = {site.code: _unfitted(site) for site in sites}
    try:
        with in_bulk():
            findings = assess(burials)
            fits |= findings.sites
        yield Surveyed(tick, list(findings), fits=fits)
    except FieldsexError as error:
        yield Surveyed(tick, faults=dict.fromkeys(fits, str(error)), fits=fits)


def warm_up(rest: Callable[[], None]) -> Iterator[Surveyed]:
    """Load what the first entry would otherwise wait for."""
    from fieldsex.published import patella_stack, runtime

    rest()
    runtime.shipped(patella_stack.NAME, patella_stack.FILE)
    yield from ()


def _unfitted(site: Site) -> SiteFit:
    return SiteFit(site, (), "", "")
