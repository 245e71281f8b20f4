"""`assess`: the one way from burials to results, which the app, the commands and the reports all use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from fieldsex.assessment.age_and_stature import add_ages_and_statures, measure_growth
from fieldsex.assessment.batch import Batch, build_batch, list_sites
from fieldsex.assessment.estimates import apply_dismissals, build_assessments, estimate_people
from fieldsex.assessment.group_results import iterate_results
from fieldsex.assessment.headline import build_headline, score_sizes
from fieldsex.assessment.outlier_flags import flag_atypical_groups, flag_mismatches, flag_misread_condition
from fieldsex.assessment.result_entries import build_entry
from fieldsex.assessment.scoring import ModelScores, Offsets, score_groups
from fieldsex.assessment.settings import validate_site
from fieldsex.assessment.site_fitting import SiteFitter, index_by_code
from fieldsex.assessment.trait_scores import score_traits
from fieldsex.commingling.mismatch import Mismatch
from fieldsex.errors import FieldsexError
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import ATYPICAL
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.readings import Bools, Readings
from fieldsex.methods.registry import list_headline_names
from fieldsex.progress import Progress, pause_garbage_collection, report_at_checkpoints, track_stage, with_checkpoints
from fieldsex.records.burial import Burial, Condition
from fieldsex.records.site import Site
from fieldsex.results import Assessment, Flag, SiteFit, find_site_fit, format_sex_with_probability

if TYPE_CHECKING:
    import pandas as pd

FlaggedMismatches = list[tuple[Mismatch, Flag]]
FitSites = Callable[[], Mapping[str, SiteFit]]


class Findings(tuple[Assessment, ...]):
    """The assessments, in the order of the burials."""

    _fit_sites: FitSites

    def __new__(cls, found: Iterable[Assessment], fit_sites: FitSites = dict) -> Self:
        findings = super().__new__(cls, found)
        findings._fit_sites = fit_sites
        return findings

    @cached_property
    def sites(self) -> Mapping[str, SiteFit]:
        """Each site against the references, by its code."""
        sites = self._fit_sites()
        del self._fit_sites  # which may hold all the working of the assessment
        return sites

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas table with a row for each estimate, and the fields of `fieldsex sex --json` as columns.

        A nested field gives a column for each part, such as `published.crisp.p_male`. Flags, parts and notes are lists.
        """
        import pandas as pd

        return pd.json_normalize([build_entry(one, estimate) for one in self for estimate in one.estimates])


@pause_garbage_collection()
def assess(
    burials: Iterable[Burial],
    *,
    method: str = HEADLINE_METHOD,
    threshold: float | None = None,
    prior_male: float | None = None,
    region: str | None = None,
    calibrate: bool | None = None,
    reference: str | Path | None = None,
    sites: Mapping[str, SiteFit] | None = None,
    progress: Progress = None,
) -> Findings:
    """Count, check and sex the people of each burial, under its site's settings unless a keyword overrides them.

    `method` names the headline. To assess a few burials as part of a larger season, pass that season's
    `Findings.sites` as `sites`; the sites are then not fitted again. `progress` is called with (done, total) every few
    milliseconds, and may wait or raise an exception to pause or stop the work.
    """
    if method not in (names := list_headline_names()):
        raise FieldsexError(f"There is no method called {method!r}.", f"Use one of: {', '.join(names)}.")
    given = {"threshold": threshold, "prior_male": prior_male, "region": region, "calibrated": calibrate}
    given["reference"] = None if reference is None else str(reference)
    burials = override_settings(burials, {name: value for name, value in given.items() if value is not None})
    with report_at_checkpoints(progress) as progress:
        first_half, second_half = (track_stage(progress, number, 2) for number in range(2))
        findings = Findings(*_assess_batch(build_batch(burials, progress=first_half), method, sites, second_half))
        second_half(1, 1)
    return findings


def _assess_batch(
    batch: Batch, method: str, sites: Mapping[str, SiteFit] | None, report: Callable[[int, int], None]
) -> tuple[Iterable[Assessment], FitSites]:
    """Score the groups, flag the outliers, fit the sites, score again with their offsets, and put it all together."""
    scores = {condition: score_groups(batch, condition, readings) for condition, readings in batch.readings.items()}
    traits = {condition: score_traits(batch, condition, rows) for condition, rows in batch.screened.scores.items()}
    report(1, 5)

    flags: dict[int, list[Flag]] = defaultdict(list, batch.screened.flags)
    mismatches = {condition: list(flag_mismatches(batch, condition)) for condition in scores}
    for condition in scores:
        _add_atypical_flags(flags, flag_atypical_groups(batch, condition, scores[condition]), mismatches[condition])
    report(2, 5)

    fitter = SiteFitter(batch, scores, _choose_contributors(batch, flags, mismatches.values()), traits)
    fits = {site: fit for site in batch.sites if (fit := find_site_fit(site, sites))} if sites else {}
    if sites is None:
        offsets = fitter.find_offsets(calibrated=True)
    else:
        offsets = {site: fit.offsets for site, fit in fits.items() if site.calibrated}
    growth = {site: fit.growth for site, fit in fits.items()}
    growth |= measure_growth(batch, (site for site in batch.sites if site not in fits))
    for group, flag in _flag_misread_sites(batch, scores, fitter, fits):
        flags[group].append(flag)
    report(3, 5)

    final = {
        condition: build_headline(batch, condition, scores.get(condition), traits.get(condition), offsets)
        for condition in scores | traits
    }
    for condition, found in mismatches.items():
        for group, flag in _add_with_and_without(batch, condition, found, final[condition].scores, offsets):
            flags[group].append(flag)
    report(4, 5)

    estimates = estimate_people(batch, iterate_results(batch, final, method), flags, method)
    add_ages_and_statures(batch, estimates, growth)

    def fit_sites() -> Mapping[str, SiteFit]:
        return index_by_code(fits.get(site) or fitter.fit(site, growth[site]) for site in with_checkpoints(batch.sites))

    assessments = build_assessments(batch, estimates, flags)
    if sites is None and all(site.calibrated for site in batch.sites):
        return assessments, partial(dict, fit_sites())  # they are fitted already, and so the batch need not be kept
    return assessments, fit_sites


def override_settings(burials: Iterable[Burial], settings: Mapping[str, object]) -> list[Burial]:
    """Return the burials with these settings in their sites, which are checked."""
    burials = list(burials)
    sites = {site: site for site in list_sites(burials)}
    if settings:
        validate_site(replace(Site(), **settings))  # type: ignore[arg-type]
        sites = {site: replace(site, **settings) for site in sites}  # type: ignore[arg-type]
    sites = {old: validate_site(new) for old, new in sites.items()}
    changed = {old: new for old, new in sites.items() if old != new}
    return [replace(burial, site=changed.get(burial.site, burial.site)) for burial in burials] if changed else burials


def _add_atypical_flags(
    flags: dict[int, list[Flag]], atypical: Iterable[tuple[int, Flag]], mismatches: FlaggedMismatches
) -> None:
    """Add the flags, except to a group whose oddness a stranger's bone or another such flag already explains."""
    explained = {mismatch.person for mismatch, _ in mismatches}
    explained |= {group for group, found in flags.items() if any(flag.kind == ATYPICAL for flag in found)}
    for group, flag in atypical:
        if group not in explained:
            flags[group].append(flag)


def _choose_contributors(
    batch: Batch, flags: Mapping[int, list[Flag]], mismatches: Iterable[FlaggedMismatches]
) -> Bools:
    """Say which groups may inform a calibration: whole people in burials that are neither mixed nor openly flagged.

    A `sex_conflict` is raised later, and so does not count. The people whom size gets wrong are the ones of known sex
    that a calibration needs most.
    """
    raised = [(batch.groups[group].burial, flag) for group, found in flags.items() for flag in found]
    raised += [(batch.groups[mismatch.person].burial, flag) for found in mismatches for mismatch, flag in found]
    people = [group.person for group in batch.groups if group.person and (group.person.flags or group.person.mixed)]
    people = [person for person, _ in groupby(people)]  # each once, though they may have many groups
    raised += [(person.burial, flag) for person in people for flag in person.flags]
    doubted = {person.burial for person in people if person.mixed}
    doubted.update(
        burial for burial, flag in raised if not apply_dismissals(batch.burials[burial], [flag])[0].dismissal
    )
    return np.array([group.pooled and group.burial not in doubted for group in batch.groups], dtype=bool)


def _flag_misread_sites(
    batch: Batch, scores: Mapping[Condition, ModelScores], fitter: SiteFitter, fits: Mapping[Site, SiteFit]
) -> Iterator[tuple[int, Flag]]:
    """Yield a flag for each group that is scored in a condition which its site's sizes contradict."""
    for site, groups in batch.sites.items():
        condition = fits[site].misread if site in fits else fitter.find_misread(site)
        if condition in scores:
            for group in groups[scores[condition].counts[groups] > 0].tolist():
                yield group, flag_misread_condition(batch, group, condition)


def _add_with_and_without(
    batch: Batch,
    condition: Condition,
    found: FlaggedMismatches,
    scores: ModelScores,
    offsets: Offsets,
) -> Iterator[tuple[int, Flag]]:
    """Add to each mismatch the person's estimate with and without the suspect fragment. A person has at most one."""
    if not found:
        return
    readings = batch.readings[condition]
    people, suspects = [mismatch.person for mismatch, _ in found], [mismatch.fragments[0] for mismatch, _ in found]

    def drop_suspects(rows: Readings) -> Readings:
        return rows.where(np.isin(rows.person, people) & ~np.isin(rows.fragment, suspects))

    without = score_sizes(batch, condition, drop_suspects(readings), offsets)
    if adult_scores := batch.screened.scores.get(condition):
        without = without.joined(score_traits(batch, condition, drop_suspects(adult_scores)))
    p_with, p_without = scores.p_male, without.p_male
    for group, (_, flag) in zip(people, found, strict=True):
        threshold = batch.burials[batch.groups[group].burial].site.threshold
        both = [
            format_sex_with_probability(None if np.isnan(p[group]) else float(p[group]), threshold)
            for p in (p_with, p_without)
        ]
        yield group, replace(flag, message=flag.message.followed_by(flag_sentences.with_and_without(*both)))
