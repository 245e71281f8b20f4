"""Reading and assessing burials for the notebook. The statistics are imported here, after the first screen is up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.progress import pause_garbage_collection
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.results import Assessment, SiteFit
from fieldsex.storage import Conflict, Season

CHUNK = 12  # burials: few enough that a key pressed meanwhile is not kept waiting


@dataclass
class JobResult:
    tick: int  # the notebook's, when the work began
    assessments: list[Assessment] = field(default_factory=list)
    conflicts: dict[str, list[Conflict]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    fits: dict[str, SiteFit] | None = None  # by site code, where the whole season was assessed


def read_burials(season: Season, ids: Sequence[str], fits: Mapping[str, SiteFit], tick: int) -> JobResult:
    """A site that is not in `fits` is left uncalibrated."""
    from fieldsex.assessment import assess
    from fieldsex.commingling.individuals import assign_individuals
    from fieldsex.reports.selection import replace_missing_references

    found, burials = JobResult(tick), []
    for burial_id in ids:
        burials.append(season.burial(burial_id))
        found.conflicts[burial_id] = season.conflicts(burial_id)
    for site, group in groupby(replace_missing_references(burials), lambda burial: burial.site):
        own = list(group)
        try:
            found.assessments += assess(own, sites={site.code: fits.get(site.code) or _unfitted(site)})
        except FieldsexError as error:  # such as a setting from a newer version: recording goes on
            found.faults[site.code] = str(error)
            partings = zip(own, map(assign_individuals, own), strict=True)
            found.assessments += [Assessment(burial, (), who.mni, who.counts, who.flags) for burial, who in partings]
    return found


def read_season(
    path: Path, ids: Sequence[str], fits: Mapping[str, SiteFit], tick: int, rest: Callable[[], None]
) -> Iterator[JobResult]:
    rest()
    with Season.open(path) as season:
        for start in range(0, len(ids), CHUNK):
            rest()
            yield read_burials(season, season.standing(ids[start : start + CHUNK]), fits, tick)


def fit_season(
    sites: Sequence[Site], burials: Sequence[Burial], tick: int, rest: Callable[[], None]
) -> Iterator[JobResult]:
    """All the burials at once, exactly as a report assesses them, because sites inform each other's calibration."""
    from fieldsex.assessment import assess

    rest()
    fits = {site.code: _unfitted(site) for site in sites}
    try:
        with pause_garbage_collection():
            findings = assess(burials)
            fits |= findings.sites
        yield JobResult(tick, list(findings), fits=fits)
    except FieldsexError as error:
        yield JobResult(tick, faults=dict.fromkeys(fits, str(error)), fits=fits)


def warm_up(rest: Callable[[], None]) -> Iterator[JobResult]:
    """Load what the first entry would otherwise wait for."""
    from fieldsex.methods import onnx_runtime as runtime
    from fieldsex.methods.sex import patella_stack

    rest()
    runtime.load_shipped_graph(patella_stack.NAME, patella_stack.FILE)
    yield from ()


def _unfitted(site: Site) -> SiteFit:
    return SiteFit(site, (), "", "")
