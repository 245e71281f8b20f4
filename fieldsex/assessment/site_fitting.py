"""Fit each site against the references: its offset in size, whether calibrating is safe, and what to tell the user."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

import numpy as np

from fieldsex.assessment.batch import Batch
from fieldsex.assessment.outlier_flags import OTHER_CONDITION
from fieldsex.assessment.scoring import ModelScores, Offsets, apply_calibration
from fieldsex.assessment.settings import load_references
from fieldsex.assessment.trait_scores import sum_pelvic_evidence
from fieldsex.messages import Message, site_sentences
from fieldsex.methods.normal_model.calibration import SiteOffset, fit_offsets
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.methods.normal_model.site_grid import MALE_PROPORTION_GRID, Anchors
from fieldsex.methods.readings import Bools, Floats, Ints
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site
from fieldsex.results import MIN_PEOPLE_TO_EXAMINE, SiteFit, SiteSize, choose_sex_word, describe_reference

_SIGN_OF_SEX = {"M": 1.0, "F": -1.0, "": 0.0}
_FIRM_LOG_ODDS = math.log(9)  # 90%
NOTICEABLE_PERCENT = 3.0  # per cent: a smaller offset is not worth a message


@dataclass(frozen=True)
class SiteFitter:
    """Fits the sites of one batch. Uncalibrated sites are fitted only if somebody asks about them."""

    batch: Batch
    scores: Mapping[Condition, ModelScores]  # uncalibrated
    contributes: Bools  # for each group: a whole person, in a burial with no open flag
    traits: Mapping[Condition, ModelScores]
    _offsets: dict[bool, Offsets] = field(default_factory=dict)
    _misread: dict[Site, Condition] = field(default_factory=dict)

    def find_offsets(self, calibrated: bool) -> Offsets:
        """Return the offsets of the calibrated sites, or else what the others would get if they were calibrated."""
        # Not a cached_property: in Python 3.11 a fit that is paused within one would block every other thread's fit.
        if calibrated not in self._offsets:
            sites = [site for site in self.batch.sites if site.calibrated == calibrated]
            self._offsets[calibrated] = self._fit_offsets(sites)
        return self._offsets[calibrated]

    @cached_property
    def _if_calibrated(self) -> dict[Condition, tuple[Floats, Floats, Bools]]:
        """Each group's P(male) without and with the unused offsets, and whether one applies to it."""
        found = {}
        for condition, before in self.scores.items():
            after = apply_calibration(self.batch, self.batch.readings[condition], before, self.find_offsets(False))
            found[condition] = before.p_male, after.p_male, after.calibrated
        return found

    def find_misread(self, site: Site) -> Condition:
        """Return the condition that the site's sizes contradict, or a blank."""
        if site not in self._misread:
            self._misread[site] = _find_misread_condition(self.batch, site)
        return self._misread[site]

    def fit(self, site: Site, growth: Mapping[Hashable, Floats]) -> SiteFit:
        """Describe one site, with warnings where its size or its condition stands out."""
        found = self.find_offsets(site.calibrated).get(site, {})
        fitted = [
            (measure_site_size(offset), offset)
            for offset in found.values()
            if len(offset.scores) >= (1 if site.calibrated else MIN_PEOPLE_TO_EXAMINE)
        ]
        sizes = tuple(size for size, _ in fitted)
        misread = self.find_misread(site)
        title = site_sentences.site_title(site.code, site.region)
        warnings = [site_sentences.wrong_condition(title, misread, OTHER_CONDITION[misread])] if misread else []
        for size, offset in fitted:
            if site.calibrated and size.declined:
                bone = describe_reference(size.reference)
                warnings.append(site_sentences.calibration_declined(title, bone, size.declined))
            elif not site.calibrated and abs(size.percent) > max(NOTICEABLE_PERCENT, 2 * size.percent_sd):
                consequence = size.declined or self._describe_changes(site, offset)
                warnings.append(site_sentences.unusual_size(title, _describe_size(size), consequence))
        offsets = found if site.calibrated else {}
        settings = tuple(_describe_settings(site, sizes, offsets))
        return SiteFit(site, sizes, settings, tuple(_list_remarks(offsets)), tuple(warnings), offsets, growth, misread)

    def _fit_offsets(self, sites: Sequence[Site]) -> Offsets:
        """Sites inform each other when they have the same references, region and expected share of men."""
        alike: dict[tuple[str, str, float], dict[Site, Ints]] = defaultdict(dict)
        for site in sites:
            alike[site.reference, site.region, site.prior_male][site] = self.batch.sites[site]
        offsets: dict[Site, dict[str, SiteOffset]] = defaultdict(dict)
        for (folder, region, prior_male), related in alike.items():
            for reference in load_references(folder, region):
                scores = self.scores.get(reference.condition)
                if not scores or reference.name not in scores.by_model:
                    continue
                is_measured = scores.by_model[reference.name].counts > 0
                measured = ((site, groups[is_measured[groups]]) for site, groups in related.items())
                contributors = {site: groups[self.contributes[groups]] for site, groups in measured if len(groups)}
                counts = [len(own) for own in contributors.values()]
                if sum(counts) < 2:  # one person has nobody to learn from
                    continue
                people = np.concatenate(list(contributors.values()))
                anchors = Anchors(self._anchors.sex[people], self._anchors.pelvis[people])
                readings = reference.covered(self.batch.readings[reference.condition]).of(people)
                names = [self.batch.names[number] for number in people.tolist()]
                fitted = fit_offsets(reference, readings, counts, anchors, names, prior_male)
                for site, offset in zip(contributors, fitted, strict=True):
                    offsets[site][reference.name] = offset
        return offsets

    @cached_property
    def _anchors(self) -> Anchors:
        """What is known of each group's sex apart from its size."""
        signs = [
            _SIGN_OF_SEX[group.person.record.known_sex] if group.person and group.person.record else 0.0
            for group in self.batch.groups
        ]
        return Anchors(np.array(signs), sum_pelvic_evidence(self.batch, self.traits.values()))

    def _describe_changes(self, site: Site, offset: SiteOffset) -> Message:
        """Say what turning calibration on would do to the site's calls."""
        before, after, applies = self._if_calibrated[offset.reference.condition]
        groups = self.batch.sites[site][applies[self.batch.sites[site]]]
        old, new = (
            [choose_sex_word(p, site.threshold)[0] for p in p_male[groups].tolist()] for p_male in (before, after)
        )
        changed = sum(first != second for first, second in zip(old, new, strict=True))
        men, women = ((old.count(letter), new.count(letter)) for letter in "MF")
        return site_sentences.calibration_would_change(changed, len(old), men, women)


def index_by_code(fits: Iterable[SiteFit]) -> dict[str, SiteFit]:
    """Key fits by their site's code. Where one code stands under several settings, the later ones are numbered."""
    found: dict[str, SiteFit] = {}
    for fit in fits:
        codes = chain([fit.site.code], (f"{fit.site.code} ({number})" for number in count(2)))
        found[next(code for code in codes if code not in found)] = fit
    return found


def measure_site_size(offset: SiteOffset) -> SiteSize:
    """Turn an offset into per cent, over the measurements that the site's people have."""
    reference, sex = offset.reference, offset.terms.sex
    linear = offset.linear_weights
    mean, covariance = offset.moments()
    declined = (
        site_sentences.looks_like_one_sex(bool(sex.any() or offset.terms.pelvis.any())) if offset.one_sex else None
    )
    return SiteSize(
        reference.name,
        len(offset.scores),
        int(np.count_nonzero(sex)),
        100 * math.expm1(linear @ mean),
        100 * math.sqrt(linear @ covariance @ linear),
        float(offset.posterior.sum(axis=0) @ MALE_PROPORTION_GRID),
        declined,
        tuple(offset.scores.tolist()),
        float(offset.weights @ mean),
        float(np.sqrt(offset.terms.variance.mean())),
    )


def _find_misread_condition(batch: Batch, site: Site) -> Condition:
    """Return a condition in which three or more of the site's people fit the other one far better, or a blank."""
    groups = batch.sites[site]
    if len(groups) < 3:
        return ""
    for condition, readings in batch.readings.items():
        own, other = (
            load_references(site.reference)[REFERENCE_NAMES.index(name)]
            for name in (condition, OTHER_CONDITION[condition])
        )
        rows = readings if len(groups) == readings.people else readings.of(groups)
        both = rows.where(((own.columns >= 0) & (other.columns >= 0))[rows.key])
        people = np.count_nonzero(both.counts())
        # Long bones do not come whole from a pyre, so a site that has them is unburnt whatever its size.
        if people >= 3 and (condition == "calcined" or len(both.key) > 0.8 * len(rows.key)):
            counts = np.bincount(both.key)  # of each measurement
            keys, logs = np.flatnonzero(counts), np.bincount(both.key, np.log(both.value))
            own_mean, other_mean = (reference.mean[reference.columns[keys]] for reference in (own, other))
            gap = other_mean - own_mean
            share_of_gap = (logs[keys] - counts[keys] * own_mean) @ gap / (counts[keys] @ gap**2)
            if share_of_gap > 0.6 + 0.6 / math.sqrt(people):
                return condition
    return ""


def _describe_settings(site: Site, sizes: Sequence[SiteSize], offsets: Mapping[str, SiteOffset]) -> Iterator[Message]:
    is_regional = any(site.region in reference.regions for reference in load_references(site.reference))
    yield site_sentences.region_used(site.region) if is_regional else site_sentences.no_region()
    if site.reference:
        yield site_sentences.own_references(site.reference)
    if site.prior_male != 0.5:
        yield site_sentences.men_expected(site.prior_male)
    fitted = [size for size in sizes if site.calibrated and not size.declined]
    for size in fitted:
        bone = describe_reference(size.reference)
        yield site_sentences.calibrated(bone, size.people, size.anchors, size.percent, size.margin)
    applied = [offset for offset in offsets.values() if not offset.one_sex]
    by_pelvis = (np.count_nonzero((abs(one.terms.pelvis) > _FIRM_LOG_ODDS) & (one.terms.sex == 0)) for one in applied)
    if people := max(by_pelvis, default=0):
        yield site_sentences.anchored_by_pelvis(int(people))
    if other_sites := max((offset.other_sites for offset in applied), default=0):
        yield site_sentences.other_sites_used(other_sites, also=bool(fitted))
    if site.calibrated and not offsets:
        yield site_sentences.too_few_to_calibrate()
    elif not applied:
        yield site_sentences.not_calibrated()


def _list_remarks(offsets: Mapping[str, SiteOffset]) -> Iterator[Message]:
    if any(name not in ("unburnt", "skull") and not offset.one_sex for name, offset in offsets.items()):
        yield site_sentences.spread_borrowed()
    for offset in offsets.values():
        if offset.exceptions:
            yield site_sentences.borderline_one_sex(len(offset.exceptions), are_calibrated=offset.one_sex)


def _describe_size(size: SiteSize) -> Message:
    bone = describe_reference(size.reference)
    return site_sentences.size_against_reference(bone, size.people, size.percent, size.margin)
