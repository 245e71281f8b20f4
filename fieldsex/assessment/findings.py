"""Burials in, assessments out: the one entry that the app, a batch and a report all use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from fieldsex.assessment.batch import Batch, build_batch
from fieldsex.assessment.estimates import answers, apply_dismissals, assessments
from fieldsex.assessment.outlier_flags import atypical_flags, mismatch_flags, misread_flag
from fieldsex.assessment.scoring import Offsets, Scored, calibrated, score
from fieldsex.assessment.settings import validate_site
from fieldsex.assessment.sites import Survey, by_code, fit_of, misread_condition
from fieldsex.commingling.mismatch import Mismatch
from fieldsex.errors import FieldsexError
from fieldsex.methods.readings import Bools
from fieldsex.progress import pause_garbage_collection
from fieldsex.records.burial import Burial, Condition
from fieldsex.records.site import Site
from fieldsex.results import METHODS, Assessment, Flag, SiteFit, format_sex_with_probability

Strangers = list[tuple[Mismatch, Flag]]


class Findings(tuple[Assessment, ...]):
    """The assessments, in the order of the burials."""

    _fit_sites: Callable[[], Mapping[str, SiteFit]]

    def __new__(cls, found: Iterable[Assessment], fit_sites: Callable[[], Mapping[str, SiteFit]] = dict) -> Self:
        findings = super().__new__(cls, found)
        findings._fit_sites = fit_sites
        return findings

    @cached_property
    def sites(self) -> Mapping[str, SiteFit]:
        """Each site against the references, by its code."""
        sites = self._fit_sites()
        del self._fit_sites  # which holds all the working of the assessment
        return sites


@pause_garbage_collection()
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
    batch = build_batch(override_settings(burials, {name: value for name, value in given.items() if value is not None}))
    scored = {condition: score(batch, condition, readings) for condition, readings in batch.readings.items()}

    flags: dict[int, list[Flag]] = defaultdict(list, batch.screened.flags)
    strangers = {condition: list(mismatch_flags(batch, condition)) for condition in scored}
    for condition in scored:
        _add_atypical(flags, atypical_flags(batch, condition, scored[condition]), strangers[condition])

    survey = Survey(batch, scored, _steering(batch, flags, strangers.values()))
    fits = {site: fit for site in batch.sites if (fit := fit_of(site, sites))} if sites else {}
    offsets = survey.offsets if sites is None else {site: fit.offsets for site, fit in fits.items() if site.calibrated}
    for group, flag in _misread(batch, scored, fits):
        flags[group].append(flag)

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


def override_settings(burials: Iterable[Burial], settings: Mapping[str, object]) -> list[Burial]:
    """The burials, with these settings in their sites."""
    validate_site(replace(Site(), **settings))  # type: ignore[arg-type]
    burials = list(burials)
    sites = {site: validate_site(replace(site, **settings)) for site in {burial.site for burial in burials}}  # type: ignore[arg-type]
    changed = {old: new for old, new in sites.items() if old != new}
    return [replace(burial, site=changed.get(burial.site, burial.site)) for burial in burials] if changed else burials


def _add_atypical(flags: dict[int, list[Flag]], atypical: Iterable[tuple[int, Flag]], strangers: Strangers) -> None:
    """But not to a group whose oddness a stranger's bone, or another such flag, already explains."""
    explained = {mismatch.person for mismatch, _ in strangers}
    explained |= {group for group, found in flags.items() if any(flag.kind == "atypical" for flag in found)}
    for group, flag in atypical:
        if group not in explained:
            flags[group].append(flag)


def _steering(batch: Batch, flags: Mapping[int, list[Flag]], strangers: Iterable[Strangers]) -> Bools:
    """The groups that may steer a calibration: whole people in burials that are neither mixed nor openly flagged.

    A `sex_conflict` does not count: the people whom size gets wrong are the anchors that a calibration needs most.
    """
    raised = [(batch.groups[group].burial, flag) for group, found in flags.items() for flag in found]
    raised += [(batch.groups[mismatch.person].burial, flag) for found in strangers for mismatch, flag in found]
    raised += [(group.burial, flag) for group in batch.groups if group.person for flag in group.person.flags]
    raised = [(burial, flag) for burial, flag in raised if flag.kind != "sex_conflict"]
    doubted = {group.burial for group in batch.groups if group.person and group.person.mixed}
    doubted.update(
        burial for burial, flag in raised if not apply_dismissals(batch.burials[burial], [flag])[0].dismissal
    )
    return np.array([group.pooled and group.burial not in doubted for group in batch.groups], dtype=bool)


def _misread(
    batch: Batch, scored: Mapping[Condition, Scored], fits: Mapping[Site, SiteFit]
) -> Iterator[tuple[int, Flag]]:
    """A flag for each group that is scored in a condition which its site's sizes contradict."""
    for site, groups in batch.sites.items():
        condition = fits[site].misread if site in fits else misread_condition(batch, site)
        if condition in scored:
            for group in groups[scored[condition].count[groups].any(axis=1)].tolist():
                yield group, misread_flag(batch, group, condition)


def _with_and_without(
    batch: Batch, condition: Condition, found: Strangers, scored: Scored, offsets: Offsets
) -> Iterator[tuple[int, Flag]]:
    """Add to each mismatch the person's estimate with and without the suspect fragment. A person has at most one."""
    if not found:
        return
    readings = batch.readings[condition]
    people, suspects = [mismatch.person for mismatch, _ in found], [mismatch.fragments[0] for mismatch, _ in found]
    rest = readings.where(np.isin(readings.person, people) & ~np.isin(readings.fragment, suspects))
    p_with, p_without = scored.p_male, calibrated(batch, rest, score(batch, condition, rest), offsets).p_male
    for group, (_, flag) in zip(people, found, strict=True):
        threshold = batch.burials[batch.groups[group].burial].site.threshold
        both = [
            format_sex_with_probability(None if np.isnan(p[group]) else float(p[group]), threshold)
            for p in (p_with, p_without)
        ]
        yield group, replace(flag, message=f"{flag.message} With it: {both[0]}. Without it: {both[1]}.")
