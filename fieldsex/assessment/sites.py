"""Each site against the references: its offset, whether calibrating is safe, and what to tell the user."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from fieldsex.anatomy import MEASURES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.doubts import OTHER
from fieldsex.assessment.scoring import Scored, calibrated
from fieldsex.assessment.settings import references
from fieldsex.bayes.reference import NAMES
from fieldsex.bayes.site import SHARES, Offset, fit_offset
from fieldsex.burial import Condition, Site
from fieldsex.readings import Bools, Readings
from fieldsex.results import SiteFit, SiteSize, kind_of_bone, sex_word

NOTICEABLE = 3.0  # per cent: a smaller offset is not worth a message
FEW = 5  # people: an uncalibrated site with fewer is not examined
ONE_SEX_CAVEAT = (
    "Calibration cannot tell a group of one sex from a shift in size: "
    "if one sex is expected to dominate, state the expected share of men."
)


@dataclass(frozen=True)
class Survey:
    """What fitting sites needs to know of a batch."""

    batch: Batch
    scored: Mapping[Condition, Scored]  # uncalibrated
    steers: Bools  # for each group: a whole person, in a burial with no open flag

    def fit(self, site: Site) -> SiteFit:
        fitted = list(self._offsets(site))
        sizes = tuple(size for size, _ in fitted)
        misread = misread_condition(self.batch, site)
        advice = [_misread(site, misread)] if misread else []
        for size, offset in fitted:
            if site.calibrated and size.declined:
                advice.append(f"{_title(site)} is not calibrated for {kind_of_bone(size.reference)}: {size.declined}")
            elif not site.calibrated and abs(size.percent) > max(NOTICEABLE, 2 * size.percent_sd):
                advice.append(f"{_title(site)}: {_size(size)}. {size.declined or self._changes(site, offset)}")
        offsets = {size.reference: offset for size, offset in fitted if site.calibrated}
        used = _used(site, sizes) + "".join(_exceptions(offset) for offset in offsets.values() if offset.exceptions)
        return SiteFit(site, sizes, used, " ".join(advice), offsets, misread)

    def _offsets(self, site: Site) -> Iterator[tuple[SiteSize, Offset]]:
        groups = self.batch.sites[site][self.steers[self.batch.sites[site]]]
        for at, reference in enumerate(references(site.reference, site.region)):
            if reference.condition not in self.scored:
                continue
            people = groups[self.scored[reference.condition].count[groups, at] > 0]
            if len(people) >= (1 if site.calibrated else FEW):
                readings = reference.covered(self.batch.readings[reference.condition].of(people))
                records = [person and person.record for _, person, _, _ in (self.batch.groups[n] for n in people)]
                sex = np.array([{"M": 1.0, "F": -1.0}.get(record.known_sex if record else "", 0) for record in records])
                offset = fit_offset(reference, readings, sex, [self.batch.names[n] for n in people], site.prior_male)
                yield site_size(offset, readings), offset

    def _changes(self, site: Site, offset: Offset) -> str:
        condition, groups = offset.reference.condition, self.batch.sites[site]
        before = self.scored[condition]
        after = calibrated(self.batch, self.batch.readings[condition], before, {site: {offset.reference.name: offset}})
        groups = groups[after.calibrated[groups].any(axis=1)]
        old, new = (
            [sex_word(p, site.threshold)[0] for p in scored.p_male[groups].tolist()] for scored in (before, after)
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
    return next((fit for fit in fits.values() if fit.site == site), fits.get(site.code))


def site_size(offset: Offset, readings: Readings) -> SiteSize:
    reference, sex = offset.reference, offset.terms.sex
    power = np.array([max(MEASURES[key].power, 1) for key in reference.keys])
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
        own, other = (references(site.reference)[NAMES.index(name)] for name in (condition, OTHER[condition]))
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


def _used(site: Site, sizes: tuple[SiteSize, ...]) -> str:
    regional = any(site.region in reference.regions for reference in references(site.reference))
    facts = [f"region {site.region} (for calliper measurements of unburnt bone)" if regional else "no region"]
    if site.reference:
        facts.append(f"the references in {site.reference}")
    if site.prior_male != 0.5:
        facts.append(f"{site.prior_male:.0%} men expected")
    fitted = [size for size in sizes if site.calibrated and not size.declined]
    facts += [f"calibrated with {size.anchors} of known sex: {_size(size)}" for size in fitted] or ["not calibrated"]
    sentences = [f"{_title(site)}: {'; '.join(facts)}."]
    if any(size.reference != "unburnt" for size in fitted):
        sentences.append("For calcined bone and sections, the spread between sites is borrowed from callipers.")
    return " ".join(sentences + [ONE_SEX_CAVEAT] * bool(fitted))


def _exceptions(offset: Offset) -> str:
    return (
        f" The site is on the border of looking like one sex. So that nobody's known sex decides their own estimate, "
        f"{len(offset.exceptions)} of known sex {'are' if offset.one_sex else 'are not'} calibrated."
    )


def _misread(site: Site, condition: Condition) -> str:
    return f"{_title(site)} is read as {condition}, but its sizes fit {OTHER[condition]} bone far better. Check that."


def _size(size: SiteSize) -> str:
    who = "1 person looks" if size.people == 1 else f"{size.people} people look"
    doubt = f"(±{size.margin:.0f}%)"
    if abs(size.percent) < 1:
        return f"by {kind_of_bone(size.reference)}, {who} the same size as the reference {doubt}"
    way = "larger" if size.percent > 0 else "smaller"
    return f"by {kind_of_bone(size.reference)}, {who} {abs(size.percent):.0f}% {way} than the reference {doubt}"


def _title(site: Site) -> str:
    return f"Site {site.code}" if site.code else f"The site in {site.region}" if site.region else "The site"
