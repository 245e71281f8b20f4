"""What a result says about its calibration, the same in every format."""

from collections.abc import Mapping

from fieldsex.messages.site_sentences import one_sex_caveat
from fieldsex.records.site import Site
from fieldsex.results import SiteFit, find_site_fit

HOW_TO_STATE_ONE_SEX = (
    "The expected share of men is one of the site's settings in the app, and the option --prior-male of "
    "the sex command: for example 0.95 for a group of men, or 0.05 for a group of women."
)


def describe_calibration(fit: SiteFit) -> str:
    """Without the advice on groups of one sex, which a report gives once."""
    return fit.description


def advise_on_one_sex(sites: Mapping[str, SiteFit]) -> list[str]:
    """What calibration cannot know and how to say it, if any of these sites has calibration on."""
    is_calibrated = any(fit.site.calibrated for fit in sites.values())
    return [f"{one_sex_caveat()} {HOW_TO_STATE_ONE_SEX}"] if is_calibrated else []


class CalibrationNotes:
    """Each site's whole account in one text, for a field or a cell."""

    def __init__(self, sites: Mapping[str, SiteFit]) -> None:
        self._sites = sites
        self._notes: dict[Site, str] = {}

    def of(self, site: Site) -> str:
        if site not in self._notes:
            fit = find_site_fit(site, self._sites)
            sentences = [describe_calibration(fit), fit.advice, *advise_on_one_sex({site.code: fit})] if fit else []
            self._notes[site] = " ".join(filter(None, sentences))
        return self._notes[site]

    def once(self, site: Site) -> str:
        """The text the first time that a site is asked for, and then blank: a sheet has it in the site's first row."""
        return "" if site in self._notes else self.of(site)
