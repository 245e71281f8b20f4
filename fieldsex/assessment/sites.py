"""Each site against the references: its offset, whether calibrating is safe, and what to tell the user."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.outlier_flags import OTHER
from fieldsex.assessment.scoring import Offsets, Scored, calibrated
from fieldsex.assessment.settings import load_references
from fieldsex.methods.normal_model.calibration import SiteOffset, fit_offsets
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.normal_model.site_grid import SHARES
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site
from fieldsex.results import SiteFit, SiteSize, choose_sex_word, describe_reference

NOTICEABLE = 3.0  # per cent: a smaller offset is not worth a message
MIN_PEOPLE_TO_EXAMINE = 5  # people: an uncalibrated site with fewer is not examined
ONE_SEX_CAVEAT = (
    "Calibration assumes that both sexes were buried here, in about the expected shares. "
    "For a group of one sex, such as a monastery or a war grave, state the expected share of men."
)


@dataclass(frozen=True)
class Survey:
    """What fitting sites needs to know of a batch."""

    batch: Batch
    scored: Mapping[Condition, Scored]  # uncalibrated
    steers: Bools  # for each group: a whole person, in a burial with no open flag

    @cached_property
    def offsets(self) -> Offsets:
        """Of the calibrated sites."""
        return self._fit_offsets([site for site in self.batch.sites if site.calibrated])

    @cached_property
    def _unused_offsets(self) -> Offsets:
        """What the other sites would get if they were calibrated."""
        return self._fit_offsets([site for site in self.batch.sites if not site.calibrated])

    @cached_property
    def _if_calibrated(self) -> dict[Condition, tuple[Floats, Floats, Bools]]:
        """Each group's P(male) without and with the unused offsets, and whether one applies to it."""
        found = {}
        for condition, before in self.scored.items():
            after = calibrated(self.batch, self.batch.readings[condition], before, self._unused_offsets)
            found[condition] = before.p_male, after.p_male, after.calibrated.sum(axis=1) > 0
        return found

    def fit(self, site: Site) -> SiteFit:
        found = (self.offsets if site.calibrated else self._unused_offsets).get(site, {})
        fitted = [
            (site_size(offset, self._readings(offset.reference, self._steering(site, offset.reference))), offset)
            for offset in found.values()
            if len(offset.scores) >= (1 if site.calibrated else MIN_PEOPLE_TO_EXAMINE)
        ]
        sizes = tuple(size for size, _ in fitted)
        misread = misread_condition(self.batch, site)
        advice = [_misread(site, misread)] if misread else []
        for size, offset in fitted:
            if site.calibrated and size.declined:
                advice.append(
                    f"{_title(site)} is not calibrated for {describe_reference(size.reference)}: {size.declined}"
                )
            elif not site.calibrated and abs(size.percent) > max(NOTICEABLE, 2 * size.percent_sd):
                advice.append(f"{_title(site)}: {_size(size)}. {size.declined or self._changes(site, offset)}")
        offsets = found if site.calibrated else {}
        return SiteFit(site, sizes, _used(site, sizes, offsets), " ".join(advice), offsets, misread)

    def _fit_offsets(self, sites: Sequence[Site]) -> Offsets:
        """Sites inform each other when they have the same references, region and expected share of men."""
        alike = defaultdict(list)
        for site in sites:
            alike[site.reference, site.region, site.prior_male].append(site)
        offsets: dict[Site, dict[str, SiteOffset]] = defaultdict(dict)
        for (folder, region, prior_male), related in alike.items():
            for at, reference in enumerate(load_references(folder, region)):
                if reference.condition not in self.scored:
                    continue
                measured = self.scored[reference.condition].count[:, at] > 0
                if not measured.any():
                    continue
                steering = {
                    site: self._steering(site, reference) for site in related if measured[self.batch.sites[site]].any()
                }
                if sum(counts := [len(own) for own in steering.values()]) > 1:  # one person has nobody to learn from
                    people = np.concatenate(list(steering.values()))
                    sex, names = np.array([self._known_sex(n) for n in people]), [self.batch.names[n] for n in people]
                    fitted = fit_offsets(reference, self._readings(reference, people), counts, sex, names, prior_male)
                    for site, offset in zip(steering, fitted, strict=True):
                        offsets[site][reference.name] = offset
        return offsets

    def _steering(self, site: Site, reference: Reference) -> Ints:
        groups = self.batch.sites[site]
        return groups[
            self.steers[groups]
            & (self.scored[reference.condition].count[groups, REFERENCE_NAMES.index(reference.name)] > 0)
        ]

    def _readings(self, reference: Reference, people: Ints) -> Readings:
        return reference.covered(self.batch.readings[reference.condition].of(people))

    def _known_sex(self, group: int) -> float:
        person = self.batch.groups[group].person
        return {"M": 1.0, "F": -1.0}.get(person.record.known_sex if person and person.record else "", 0.0)

    def _changes(self, site: Site, offset: SiteOffset) -> str:
        before, after, applies = self._if_calibrated[offset.reference.condition]
        groups = self.batch.sites[site][applies[self.batch.sites[site]]]
        old, new = (
            [choose_sex_word(p, site.threshold)[0] for p in p_male[groups].tolist()] for p_male in (before, after)
        )
        counts = " and ".join(
            f"{name} from {old.count(letter)} to {new.count(letter)}" for letter, name in (("M", "men"), ("F", "women"))
        )
        changed = sum(first != second for first, second in zip(old, new, strict=True))
        return f"Turning calibration on would change {changed} of {len(old)} calls: {counts}."


def by_code(fits: Iterable[SiteFit]) -> dict[str, SiteFit]:
    """Where one code stands under several settings, as in a table with regions and no sites, the later are numbered."""
    found: dict[str, SiteFit] = {}
    for fit in fits:
        codes = chain([fit.site.code], (f"{fit.site.code} ({number})" for number in count(2)))
        found[next(code for code in codes if code not in found)] = fit
    return found


def fit_of(site: Site, fits: Mapping[str, SiteFit]) -> SiteFit | None:
    """The one of `by_code` that is this site's."""
    named = fits.get(site.code)
    if named and named.site == site:
        return named
    return next((fit for fit in fits.values() if fit.site == site), named)


def site_size(offset: SiteOffset, readings: Readings) -> SiteSize:
    reference, sex = offset.reference, offset.terms.sex
    power = np.array([max(MEASUREMENT_TYPES[key].power, 1) for key in reference.keys])
    linear = np.bincount(reference.columns[readings.key], minlength=len(power)) / len(readings.key) / power
    mean, covariance = offset.moments()
    declined = ""
    if offset.one_sex:
        anchors = np.count_nonzero(sex)
        cause = "The known sexes and the spread" if anchors else "The narrow spread"
        declined = (
            f"{cause} of these people suggest{'' if anchors else 's'} one sex, which calibration would mistake for a "
            "shift in size. If that is expected, state the expected share of men."
        )
    return SiteSize(
        reference.name,
        readings.people,
        int(np.count_nonzero(sex)),
        100 * math.expm1(linear @ mean),
        100 * math.sqrt(linear @ covariance @ linear),
        float(offset.posterior.sum(axis=0) @ SHARES),
        declined,
        tuple(offset.scores.tolist()),
        float(offset.lean @ mean),
        float(np.sqrt(offset.terms.variance.mean())),
    )


def misread_condition(batch: Batch, site: Site) -> Condition:
    """The condition of which the site has three or more people whose sizes fit the other condition far better."""
    groups = batch.sites[site]
    if len(groups) < 3:
        return ""
    for condition, readings in batch.readings.items():
        own, other = (
            load_references(site.reference)[REFERENCE_NAMES.index(name)] for name in (condition, OTHER[condition])
        )
        rows = readings.of(groups)
        both = own.covered(other.covered(rows))
        people = np.count_nonzero(both.counts())
        # Long bones do not come whole from a pyre, so a site that has them is unburnt whatever its size.
        if people >= 3 and (condition == "calcined" or len(both.key) > 0.8 * len(rows.key)):
            home, away = (reference.mean[reference.columns[both.key]] for reference in (own, other))
            way_there = np.sum((np.log(both.value) - home) * (away - home)) / np.sum((away - home) ** 2)
            if way_there > 0.6 + 0.6 / math.sqrt(people):
                return condition
    return ""


def _used(site: Site, sizes: tuple[SiteSize, ...], offsets: Mapping[str, SiteOffset]) -> str:
    regional = any(site.region in reference.regions for reference in load_references(site.reference))
    facts = [f"region {site.region} (for calliper measurements of unburnt bone)" if regional else "no region"]
    if site.reference:
        facts.append(f"the references in {site.reference}")
    if site.prior_male != 0.5:
        facts.append(f"{site.prior_male:.0%} men expected")
    fitted = [size for size in sizes if site.calibrated and not size.declined]
    applied = {name: offset for name, offset in offsets.items() if not offset.one_sex}
    facts += [f"calibrated with {size.anchors} of known sex: {_size(size)}" for size in fitted]
    if others := max((offset.other_sites for offset in applied.values()), default=0):
        facts.append(f"calibration {'also ' if fitted else ''}draws on {others} other site{'s' if others > 1 else ''}")
    if not applied:
        too_few = site.calibrated and not offsets
        facts.append("not calibrated, since that takes two people who can be scored" if too_few else "not calibrated")
    sentences = [f"{_title(site)}: {'; '.join(facts)}."]
    if any(name != "unburnt" for name in applied):
        sentences.append("For calcined bone and sections, the spread between sites is borrowed from callipers.")
    sentences += [_exceptions(offset) for offset in offsets.values() if offset.exceptions]
    if applied:
        sentences.append(ONE_SEX_CAVEAT)
    return " ".join(sentences)


def _exceptions(offset: SiteOffset) -> str:
    return (
        f"The site is on the border of looking like one sex. So that nobody's known sex decides their own estimate, "
        f"{len(offset.exceptions)} of known sex {'are' if offset.one_sex else 'are not'} calibrated."
    )


def _misread(site: Site, condition: Condition) -> str:
    return f"{_title(site)} is read as {condition}, but its sizes fit {OTHER[condition]} bone far better. Check that."


def _size(size: SiteSize) -> str:
    who = "1 person looks" if size.people == 1 else f"{size.people} people look"
    doubt = f"(±{size.margin:.0f}%)"
    if abs(size.percent) < 1:
        return f"by {describe_reference(size.reference)}, {who} the same size as the reference {doubt}"
    way = "larger" if size.percent > 0 else "smaller"
    return f"by {describe_reference(size.reference)}, {who} {abs(size.percent):.0f}% {way} than the reference {doubt}"


def _title(site: Site) -> str:
    return f"Site {site.code}" if site.code else f"The site in {site.region}" if site.region else "The site"
