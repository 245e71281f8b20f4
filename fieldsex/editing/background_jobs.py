"""Slow work for an EditSession: reading and assessing burials, and fitting the season.

A job is a generator of results that runs in another thread. It calls `pause` wherever it can wait for the user.
The statistics are imported inside the functions, so that the first screen does not wait for them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.results import Assessment, SiteFit
from fieldsex.storage import Conflict, Season

_BURIALS_AT_A_TIME = 10  # few enough that a key pressed meanwhile is not kept waiting
_BURIALS_BETWEEN_REPORTS = 500

Pause = Callable[[], None]


@dataclass
class JobResult:
    version: int  # of the session when the work began
    assessments: list[Assessment] = field(default_factory=list)
    conflicts: dict[str, list[Conflict]] = field(default_factory=dict)  # by burial id
    site_errors: dict[str, str] = field(default_factory=dict)  # by site code
    fits: dict[str, SiteFit] | None = None  # by site code, where the whole season was assessed
    burials_read: int = 0  # so far, while the season is first read


Job = Callable[[Pause], Iterator[JobResult]]


def assess_burials(season: Season, ids: Sequence[str], fits: Mapping[str, SiteFit], version: int) -> JobResult:
    """Read these burials and assess them under the given fits. A site that has none is left uncalibrated."""
    from fieldsex.assessment import assess
    from fieldsex.commingling.individuals import assign_individuals
    from fieldsex.reports.selection import replace_missing_references

    result = JobResult(version, conflicts={burial_id: season.conflicts(burial_id) for burial_id in ids})
    burials = replace_missing_references([season.burial(burial_id) for burial_id in ids])
    for site, group in groupby(burials, lambda burial: burial.site):
        at_site = list(group)
        try:
            result.assessments += assess(at_site, sites={site.code: fits.get(site.code) or _make_empty_fit(site)})
        except FieldsexError as error:  # such as a setting from a newer version. People are still counted
            result.site_errors[site.code] = str(error)
            for burial in at_site:
                people = assign_individuals(burial)
                result.assessments.append(Assessment(burial, (), people.mni, people.counts, people.flags))
    return result


def assess_in_batches(
    open_season: Callable[[], Season], ids: Sequence[str], fits: Mapping[str, SiteFit], version: int, pause: Pause
) -> Iterator[JobResult]:
    """Do what `assess_burials` does, a few burials at a time, on the job's own connection to the season."""
    with open_season() as season:
        for start in range(0, len(ids), _BURIALS_AT_A_TIME):
            pause()
            yield assess_burials(
                season, season.find_present_ids(ids[start : start + _BURIALS_AT_A_TIME]), fits, version
            )


def read_and_fit_season(
    open_season: Callable[[], Season], ids: Sequence[str], sites: Sequence[Site], version: int, pause: Pause
) -> Iterator[JobResult]:
    """Read every burial and then fit the season, so that each burial is assessed only once.

    Burials at a site whose settings cannot be used are left for `assess_in_batches`.
    """
    from fieldsex.assessment.settings import validate_site
    from fieldsex.reports.selection import replace_missing_references

    burials: list[Burial] = []
    conflicts: dict[str, list[Conflict]] = {}
    with open_season() as season:
        for start in range(0, len(ids), _BURIALS_BETWEEN_REPORTS):
            present_ids = season.find_present_ids(ids[start : start + _BURIALS_BETWEEN_REPORTS])
            for burial in season.burials(present_ids, progress=lambda *_: pause()):
                burials.append(burial)
                conflicts[burial.id] = season.conflicts(burial.id) if burial.unsettled else []
            yield JobResult(version, burials_read=len(burials))
    burials, errors = list(replace_missing_references(burials)), {}
    for site in {burial.site for burial in burials}:
        try:
            validate_site(site)
        except FieldsexError as error:
            errors[site.code] = str(error)
    for result in fit_season(sites, [burial for burial in burials if burial.site.code not in errors], version, pause):
        yield replace(result, conflicts=conflicts, site_errors=result.site_errors | errors)


def fit_season(sites: Sequence[Site], burials: Sequence[Burial], version: int, pause: Pause) -> Iterator[JobResult]:
    """Assess all the burials at once, exactly as a report does, because sites inform each other's calibration."""
    from fieldsex.assessment import assess

    pause()
    fits = {site.code: _make_empty_fit(site) for site in sites}
    try:
        findings = assess(burials, progress=lambda *_: pause())
        fits |= findings.sites
        yield JobResult(version, list(findings), fits=fits)
    except FieldsexError as error:
        yield JobResult(version, site_errors=dict.fromkeys(fits, str(error)), fits=fits)


def warm_up_methods(pause: Pause) -> Iterator[JobResult]:
    """Load what the first entry would otherwise wait for."""
    from fieldsex.methods.registry import load_methods

    for method in load_methods().values():
        if method.warm_up:
            pause()
            method.warm_up()
    yield from ()


def _make_empty_fit(site: Site) -> SiteFit:
    return SiteFit(site, ())
