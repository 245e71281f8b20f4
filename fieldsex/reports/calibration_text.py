"""What a result says about its calibration, the same in every format."""

from collections.abc import Mapping

from fieldsex.messages.declaration import reword_for_print
from fieldsex.messages.site_sentences import one_sex_caveat
from fieldsex.records.site import Site
from fieldsex.results import SiteFit, find_site_fit

_HOW_TO_STATE_ONE_SEX = "Use --prior-male, or the site's settings in the app: 0.95 for men, 0.05 for women."
_MOST_SITES_IN_BRIEF = 5


def advise_on_one_sex(sites: Mapping[str, SiteFit]) -> list[str]:
    """Return a paragraph on how to state a group of one sex, if a site has calibration on and no share stated."""
    is_needed = any(fit.site.calibrated and fit.site.prior_male == Site().prior_male for fit in sites.values())
    return [f"{one_sex_caveat()} {_HOW_TO_STATE_ONE_SEX}"] if is_needed else []


def state_calibration_caveat(sites: Mapping[str, SiteFit]) -> list[str]:
    """Return what calibration assumes, for the reader of a report, who has no options to set."""
    return [reword_for_print(one_sex_caveat())] if any(fit.site.calibrated for fit in sites.values()) else []


def describe_sites_briefly(sites: Mapping[str, SiteFit]) -> list[str]:
    """Return what was assumed for the first few sites, and all the advice."""
    fits = sites.values()
    assumed = [fit.description for fit in fits if fit.site.region or (fit.site.calibrated and fit.sizes)]
    if len(assumed) > _MOST_SITES_IN_BRIEF:
        left_out = len(assumed) - _MOST_SITES_IN_BRIEF + 1
        assumed[-left_out:] = [f"What was assumed for {left_out:,} more sites is in the output of -o and --json."]
    return [*assumed, *(fit.advice for fit in fits if fit.advice), *advise_on_one_sex(sites)]


class CalibrationNotes:
    """Each site's whole account in one text, for a JSON field or a cell."""

    def __init__(self, sites: Mapping[str, SiteFit]) -> None:
        self._sites = sites
        self._notes: dict[Site, str] = {}

    def describe(self, site: Site) -> str:
        if site not in self._notes:
            fit = find_site_fit(site, self._sites)
            sentences = [fit.description, fit.advice, *advise_on_one_sex({site.code: fit})] if fit else []
            self._notes[site] = " ".join(filter(None, sentences))
        return self._notes[site]

    def describe_once(self, site: Site) -> str:
        """Return the text the first time and a blank after that: a sheet has it only in the site's first row."""
        return "" if site in self._notes else self.describe(site)
