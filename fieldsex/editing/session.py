"""An open season with what is known of its burials so far: what the app shows, and the one way it writes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from fieldsex.editing.background_jobs import JobResult, fit_season, read_burials, read_season
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.results import Assessment, SiteFit
from fieldsex.storage import Change, Conflict, Season

Job = Callable[[Callable[[], None]], Iterator[JobResult]]  # it calls its argument wherever it can wait


class EditSession:
    """For the thread that opened the season. Slow work is handed out as jobs, whose results come back to `take`."""

    def __init__(self, season: Season) -> None:
        self.season = season
        self.tick = 0  # counts changes, so that a result which began before one is known to be stale
        self.reload()

    def reload(self) -> None:
        """Forget all that was worked out."""
        self.tick += 1
        self._end, self.reloaded = self.season.log.end(), self.tick
        self.sites = {site.code: site for site in self.season.sites()}
        self.assessed: dict[str, Assessment] = {}
        self.conflicts: dict[str, list[Conflict]] = {"": self.season.site_conflicts()}  # by burial
        self.fits: dict[str, SiteFit] = {}
        self.faults: dict[str, str] = {}  # why a site's people cannot be estimated
        self._changed: dict[str, int] = {}  # when each burial last changed
        self._fitted_at = 0  # the tick at which the latest fit of the season began
        self._list()

    def _list(self) -> None:
        self.headers = {header.id: header for header in self.season.headers()}
        self.assessed = {burial_id: found for burial_id, found in self.assessed.items() if burial_id in self.headers}

    def catch_up(self) -> bool:
        """Reload if another program has written to the season."""
        behind = self.season.log.end() != self._end
        if behind:
            self.reload()
        return behind

    def assessment(self, burial_id: str) -> Assessment:
        self.look_at([burial_id])
        return self.assessed[burial_id]

    def look_at(self, ids: Iterable[str]) -> None:
        if missing := [burial_id for burial_id in ids if burial_id not in self.assessed]:
            self.take(read_burials(self.season, missing, self.fits, self.tick))

    def unsettled(self, burial_id: str) -> int:
        """The open flags and conflicts of a burial that has been assessed."""
        return len(self.assessed[burial_id].open_flags) + len(self.conflicts[burial_id])

    def advice(self, code: str) -> str:
        """What the user should hear of a site, once it has been fitted."""
        fit = self.fits.get(code)
        return self.faults.get(code) or (" ".join([*fit.site.unsettled, fit.advice]).strip() if fit else "")

    @property
    def is_fitted(self) -> bool:
        """Whether the fit includes the latest changes. A change at one site can move the calibration of all."""
        return self._fitted_at == self.tick

    def is_provisional(self, site: Site) -> bool:
        """Whether its estimates wait for a calibration that includes the latest changes."""
        return site.calibrated and not self.is_fitted

    def reading_job(self) -> Job | None:
        """Read the burials that have not been read yet, if there are any."""
        missing = [burial_id for burial_id in self.headers if burial_id not in self.assessed]
        return partial(read_season, self.season.path, missing, dict(self.fits), self.tick) if missing else None

    def fitting_job(self) -> Job:
        """Fit the season, once every burial has been read. Sites whose settings cannot be used are left out."""
        burials = [self.assessed[i].burial for i, one in self.headers.items() if one.site.code not in self.faults]
        return partial(fit_season, list(self.sites.values()), burials, self.tick)

    def take(self, found: JobResult) -> None:
        if found.tick < self.reloaded:
            return
        for assessment in found.assessments:
            burial_id = assessment.burial.id
            wanted = found.fits or burial_id not in self.assessed  # what is on the screen keeps its very objects
            if wanted and self._changed.get(burial_id, 0) <= found.tick and burial_id in self.headers:
                self.assessed[burial_id] = assessment
                if burial_id in found.conflicts:
                    self.conflicts[burial_id] = found.conflicts[burial_id]
        self.faults |= found.faults
        if found.fits is not None:
            self.fits, self._fitted_at = found.fits, found.tick

    def save(self, before: Burial | None, after: Burial, summary: str) -> Burial:
        alone = self.season.log.end() == self._end
        saved = self.season.save(before, after, summary)
        self._wrote(saved.id if alone else "", before is None or _header(before) != _header(saved))
        return saved

    def save_site(self, site: Site) -> None:
        self.season.save_site(site)
        self.reload()

    def change(self, make: Callable[[Season], Change | None]) -> Change | None:
        """Undo, redo, delete, restore or settle."""
        alone = self.season.log.end() == self._end
        if change := make(self.season):
            self._wrote(change.burial_id if alone else "", True)
        return change

    def _wrote(self, burial_id: str, listing: bool) -> None:
        """With no burial, anything may have changed."""
        former = self.headers.get(burial_id)
        if listing and burial_id:
            self._list()
        now = self.headers.get(burial_id)
        if not now or self.sites.get(now.site.code) != now.site or (former and former.site != now.site):
            self.reload()
            return
        self.tick += 1
        self._end = self.season.log.end()
        self._changed[burial_id] = self.tick
        self.assessed.pop(burial_id, None)


def _header(burial: Burial) -> Burial:
    return replace(burial, fragments=(), individuals=(), weights=(), dismissals=())
