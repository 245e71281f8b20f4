"""Burials in, assessments out: the one entry that the app, a batch and a report all use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import overload

import numpy as np

from fieldsex.assessment.batch import Batch, batch_of
from fieldsex.assessment.doubts import atypical_flags, mismatch_flags, misread_flag
from fieldsex.assessment.estimates import answers, assessments, decided
from fieldsex.assessment.scoring import Offsets, Scored, calibrated, score
from fieldsex.assessment.settings import checked
from fieldsex.assessment.sites import Survey, by_code, fit_of, misread_condition
from fieldsex.bulk import in_bulk
from fieldsex.burial import Burial, Condition, Site
from fieldsex.commingling.mismatch import Mismatch
from fieldsex.errors import FieldsexError
from fieldsex.readings import Bools
from fieldsex.results import METHODS, Assessment, Flag, SiteFit, verdict


class Findings(Sequence[Assessment]):
    """The assessments, in the order of the burials."""

    def __init__(self, found: Iterable[Assessment], fit_sites: Callable[[], Mapping[str, SiteFit]]) -> None:
        self._found, self._fit_sites = tuple(found), fit_sites

    @cached_property
    def sites(self) -> Mapping[str, SiteFit]:
        """Each site against the references, by its code."""
        sites = self._fit_sites()
        del self._fit_sites  # which holds all the working of the assessment
        return sites

    @overload
    def __getitem__(self, place: int) -> Assessment: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Assessment]: ...
    def __getitem__(self, place: int | slice) -> Assessment | Sequence[Assessment]:
        return self._found[place]

    def __iter__(self) -> Iterator[Assessment]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)


@in_bulk()
def assess(
    burials: Iterable[Burial],
    *,
    method: str = "fieldsex",
    threshold: float | None = None,
    prior_male: float | None = None,
    region: str | None = None,
    calibrate: bool | None = None,
    reference: str | Path | None = None,
    sites: Mapping[str, SiteFit] | None = None,
) -> Findings:
    """Count, check and sex the people of each burial, under its site's settings unless a keyword overrides them.

    `method` names the headline. To assess a few burials as part of a larger season, pass that season's
    `Findings.sites` as `sites`; the sites are then not fitted again.
    """
    if method not in METHODS:
        raise FieldsexError(f"There is no method called {method!r}.", f"Use one of: {', '.join(METHODS)}.")
    given = {"threshold": threshold, "prior_male": prior_male, "region": region, "calibrated": calibrate}
    given["reference"] = None if reference is None else str(reference)
    batch = batch_of(_under(burials, {name: value for name, value in given.items() if value is not None}))
    scored = {condition: score(batch, condition, readings) for condition, readings in batch.readings.items()}

    flags: dict[int, list[Flag]] = defaultdict(list, batch.screened.flags)
    strangers = {condition: list(mismatch_flags(batch, condition)) for condition in scored}
    for condition in scored:
        explained = {mismatch.person for mismatch, _ in strangers[condition]}
        explained |= {group for group, found in flags.items() if any(flag.kind == "atypical" for flag in found)}
        for group, flag in atypical_flags(batch, condition, scored[condition]):
            flags[group] += [flag] * (group not in explained)

    survey = Survey(batch, scored, _steering(batch, flags, strangers.values()))
    if sites is None:
        fits = {site: survey.fit(site) for site in batch.sites if site.calibrated}
    else:
        fits = {site: fit for site in batch.sites if (fit := fit_of(site, sites))}
    offsets = {site: fit.offsets for site, fit in fits.items() if site.calibrated}
    for site, groups in batch.sites.items():
        if misread := fits[site].misread if site in fits else misread_condition(batch, site):
            for group in groups[scored[misread].count[groups].any(axis=1)].tolist() if misread in scored else ():
                flags[group].append(misread_flag(batch, group, misread))

    final = {
        condition: calibrated(batch, batch.readings[condition], scored[condition], offsets) for condition in scored
    }
    for condition, found in strangers.items():
        for group, flag in _with_and_without(batch, condition, found, final[condition], offsets):
            flags[group].append(flag)
    return Findings(
        assessments(batch, answers(batch, final, method), flags, method),
        lambda: by_code(fits.get(site) or survey.fit(site) for site in batch.sites),
    )


def _under(burials: Iterable[Burial], settings: Mapping[str, object]) -> list[Burial]:
    """The burials, with these settings in their sites."""
    checked(replace(Site(), **settings))  # type: ignore[arg-type]
    burials = list(burials)
    sites = {site: checked(replace(site, **settings)) for site in {burial.site for burial in burials}}  # type: ignore[arg-type]
    changed = {old: new for old, new in sites.items() if old != new}
    return [replace(burial, site=changed.get(burial.site, burial.site)) for burial in burials] if changed else burials


def _steering(batch: Batch, flags: Mapping[int, list[Flag]], strangers: Iterable[list[tuple[Mismatch, Flag]]]) -> Bools:
    """The groups that may steer a calibration: whole people in burials that are neither mixed nor openly flagged."""
    raised = [(batch.groups[group].burial, flag) for group, found in flags.items() for flag in found]
    raised += [(batch.groups[mismatch.person].burial, flag) for found in strangers for mismatch, flag in found]
    doubted = set()
    for group in batch.groups:
        raised += [(group.burial, flag) for flag in group.person.flags] if group.person else []
        doubted.update([group.burial] if group.person and group.person.mixed else [])
    doubted.update(burial for burial, flag in raised if not decided(batch.burials[burial], [flag])[0].dismissal)
    return np.array([group.pooled and group.burial not in doubted for group in batch.groups], dtype=bool)


def _with_and_without(
    batch: Batch, condition: Condition, found: list[tuple[Mismatch, Flag]], scored: Scored, offsets: Offsets
) -> Iterator[tuple[int, Flag]]:
    """Add to each mismatch the person's estimate with and without the suspect fragment."""
    readings, p_with = batch.readings[condition], scored.p_male
    while found:
        now = {mismatch.person: (mismatch, flag) for mismatch, flag in found}  # one of each person's at a time
        found = [pair for pair in found if now[pair[0].person][0] is not pair[0]]
        suspects = [mismatch.fragments[0] for mismatch, _ in now.values()]
        rest = readings.where(np.isin(readings.person, list(now)) & ~np.isin(readings.fragment, suspects))
        p_without = calibrated(batch, rest, score(batch, condition, rest), offsets).p_male
        for group, (_, flag) in now.items():
            threshold = batch.burials[batch.groups[group].burial].site.threshold
            both = [verdict(None if np.isnan(p[group]) else float(p[group]), threshold) for p in (p_with, p_without)]
            yield group, replace(flag, message=f"{flag.message} With it: {both[0]}. Without it: {both[1]}.")
