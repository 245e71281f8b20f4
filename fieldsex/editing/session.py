"""An open season with what has been worked out so far. The app reads from it, and writes only through it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from fieldsex.editing.background_jobs import (
    Job,
    JobResult,
    assess_burials,
    assess_in_batches,
    fit_season,
    read_and_fit_season,
)
from fieldsex.records.burial import Burial
from fieldsex.records.fields import list_child_types
from fieldsex.records.site import Site
from fieldsex.results import Assessment, SiteFit
from fieldsex.storage import Change, Conflict, Season


class EditSession:
    """Use it only in the thread that opened the season. Slow work is handed out as jobs, and comes back to `accept`."""

    def __init__(self, season: Season) -> None:
        self.season = season
        self.version = 0  # counts changes, so that a result which began before one is known to be stale
        self.reload()

    def reload(self) -> None:
        """Read the sites and the list of burials again, and forget all that was worked out."""
        self.version += 1
        self.reloaded_version = self.version
        self.sites = {site.code: site for site in self.season.sites()}
        self.site_conflicts = self.season.site_conflicts()
        self.site_errors: dict[str, str] = {}  # by site code: why its people cannot be estimated
        self.fits: dict[str, SiteFit] = {}  # by site code
        # These four are by burial id, and hold only the burials that have been read.
        self.assessments: dict[str, Assessment] = {}
        self.conflicts: dict[str, list[Conflict]] = {}
        self.search_words: dict[str, str] = {}
        self._changed_versions: dict[str, int] = {}
        self._fitted_version = 0
        self.burials_read = 0  # by the job that first reads the season
        self._log_end = self.season.log.find_last_arrival()
        self._read_headers()

    def _read_headers(self) -> None:
        """A header is a burial without its fragments and other child records."""
        self.headers = {header.id: header for header in self.season.headers()}
        for deleted_id in self.assessments.keys() - self.headers.keys():
            del self.assessments[deleted_id]

    def _is_changed_elsewhere(self) -> bool:
        return self.season.log.find_last_arrival() != self._log_end

    def reload_if_changed(self) -> bool:
        """Reload if another program has written to the season, and say whether one has."""
        if is_changed := self._is_changed_elsewhere():
            self.reload()
        return is_changed

    def assess(self, burial_id: str) -> Assessment:
        """Return the burial's assessment, working it out now if need be."""
        self.assess_missing([burial_id])
        return self.assessments[burial_id]

    def assess_missing(self, burial_ids: Iterable[str]) -> None:
        if missing := [burial_id for burial_id in burial_ids if burial_id not in self.assessments]:
            self.accept(assess_burials(self.season, missing, self.fits, self.version))

    def count_unsettled(self, burial_id: str) -> int:
        """Count the open flags and conflicts of a burial that has been assessed."""
        return len(self.assessments[burial_id].open_flags) + len(self.conflicts[burial_id])

    def advise_on_site(self, code: str) -> str:
        """Return what the user should hear about a site, or a blank."""
        fit = self.fits.get(code)
        return self.site_errors.get(code) or (" ".join([*fit.site.unsettled, fit.advice]).strip() if fit else "")

    @property
    def is_fitted(self) -> bool:
        """Whether the fits include the latest changes. A change at one site can move the calibration of all."""
        return self._fitted_version == self.version

    def is_provisional(self, site: Site) -> bool:
        """Say whether the site's estimates wait for a calibration that includes the latest changes."""
        return site.calibrated and not self.is_fitted

    def make_reading_job(self) -> Job | None:
        """Return a job that assesses the burials that have not been read yet, if any. The first also fits them."""
        missing = [burial_id for burial_id in self.headers if burial_id not in self.assessments]
        if missing and not self._fitted_version:
            sites = list(self.sites.values())
            return partial(read_and_fit_season, self.season.make_opener(), list(self.headers), sites, self.version)
        if missing:
            return partial(assess_in_batches, self.season.make_opener(), missing, dict(self.fits), self.version)
        return None

    def make_fitting_job(self) -> Job:
        """Return a job that fits the season, once every burial has been read. Sites with an error are left out."""
        usable = (header for header in self.headers.values() if header.site.code not in self.site_errors)
        burials = [self.assessments[header.id].burial for header in usable]
        return partial(fit_season, list(self.sites.values()), burials, self.version)

    def accept(self, result: JobResult) -> None:
        """Keep a job's result, except for what has changed since the job began."""
        if result.version < self.reloaded_version:
            return
        for assessment in result.assessments:
            burial_id = assessment.burial.id
            is_stale = self._changed_versions.get(burial_id, 0) > result.version or burial_id not in self.headers
            # Screens point at the very records that they show, so only a fit, after which they redraw, replaces them.
            is_second_copy = burial_id in self.assessments and not result.fits
            if not is_stale and not is_second_copy:
                self.assessments[burial_id] = assessment
                if burial_id in result.conflicts:
                    self.conflicts[burial_id] = result.conflicts[burial_id]
        self.burials_read = result.burials_read or self.burials_read
        self.site_errors |= result.site_errors
        if result.fits is not None:
            self.fits, self._fitted_version = result.fits, result.version

    def save(self, before: Burial | None, after: Burial, summary: str) -> Burial:
        """Save an edit, or with no `before` a new burial. Return the burial as it is stored."""
        was_changed_elsewhere = self._is_changed_elsewhere()
        saved = self.season.save(before, after, summary)
        if was_changed_elsewhere:
            self.reload()
        else:
            self._forget(saved.id, before is None or _strip_children(before) != _strip_children(saved))
        return saved

    def save_site(self, site: Site) -> None:
        self.season.save_site(site)
        self.reload()

    def apply(self, operation: Callable[[Season], Change | None]) -> Change | None:
        """Run an operation of the season: undo, redo, delete, restore or settle."""
        was_changed_elsewhere = self._is_changed_elsewhere()
        change = operation(self.season)
        if change and (was_changed_elsewhere or not change.burial_id):
            self.reload()
        elif change:
            self._forget(change.burial_id, is_header_changed=True)
        return change

    def _forget(self, burial_id: str, is_header_changed: bool) -> None:
        """Drop what was worked out for a changed burial, or everything if it is deleted or its site has changed."""
        old = self.headers.get(burial_id)
        if is_header_changed:
            self._read_headers()
        new = self.headers.get(burial_id)
        if not new or self.sites.get(new.site.code) != new.site or (old and old.site != new.site):
            self.reload()
            return
        self.version += 1
        self._log_end = self.season.log.find_last_arrival()
        self._changed_versions[burial_id] = self.version
        self.assessments.pop(burial_id, None)
        self.search_words.pop(burial_id, None)


def _strip_children(burial: Burial) -> Burial:
    return replace(burial, **dict.fromkeys(list_child_types(Burial), ()))  # type: ignore[arg-type]
