"""An import: finding each burial of a file in the season, and one step that holds all that is new."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from fieldsex.burial import Burial, Site
from fieldsex.season.drafts import Draft, Step
from fieldsex.season.editing import name_of, tidy
from fieldsex.season.fields import BURIAL, SITE, checked, new_id
from fieldsex.season.ledger import Ledger
from fieldsex.season.matching import Match, is_uuid
from fieldsex.season.register import Name, Register, site_owner
from fieldsex.season.revisions import Revision
from fieldsex.words import counted

_NOUNS = {kind: kind for kind in ("site", "burial", "individual", "fragment", "measurement")}
_NOUNS |= {"weights": "weighing", "dismissal": "dismissed flag"}


@dataclass(frozen=True, slots=True)
class ImportSummary:
    """`tally` counts the records added, by kind, and the values of known records by what became of them."""

    tally: Counter[str]
    dry_run: bool

    @property
    def changed(self) -> bool:
        return any(self.tally[outcome] for outcome in (*_NOUNS, "filled", "updated", "conflict"))

    def __str__(self) -> str:
        tally = self.tally
        lines = [] if self.changed else ["Nothing new: the season is unchanged."]
        if added := [counted(tally[kind], noun) for kind, noun in _NOUNS.items() if tally[kind]]:
            lines.append(f"{'Would add' if self.dry_run else 'Added'} {', '.join(added)}.")
        for outcome, did, would, noun, rest in (
            ("filled", "Filled in", "Would fill in", "blank field", ""),
            ("updated", "Replaced", "Would replace", "value", ""),
            ("conflict", "Raised", "Would raise", "conflict", " with the season's values, for `fieldsex check`"),
            ("corrected", "Kept", "Would keep", "correction", " made in the season"),
            ("deleted", "Left out", "Would leave out", "record", " deleted in the season"),
        ):
            if tally[outcome]:
                lines.append(f"{would if self.dry_run else did} {counted(tally[outcome], noun)}{rest}.")
        return "\n".join(lines)


class Import:
    def __init__(self, register: Register, step: Step, update: bool) -> None:
        self.register, self.step, self.update = register, step, update
        self.tally: Counter[str] = Counter()
        self._former = register.former_names()
        self._drafted: dict[Name, list[Revision]] = defaultdict(list)  # several files may speak of one burial
        self._made: dict[Name, str] = {}  # the owners of new burials
        self._ids: dict[str, Name] = {}

    def run(
        self, burials: Sequence[Burial], dry_run: bool, progress: Callable[[int, int], None] | None
    ) -> ImportSummary:
        for site in dict.fromkeys(burial.site for burial in burials):
            self._site(replace(site, code=tidy(site.code)))
        for done, burial in enumerate(burials, 1):
            self._keep(*self._best(burial))
            if progress and (done % 50 == 0 or done == len(burials)):
                progress(done, len(burials))
        return ImportSummary(self.tally, dry_run)

    def _keep(self, name: Name, match: Match) -> None:
        self._drafted[name] += self.step.add(match.draft)
        self.tally += match.tally

    def _site(self, site: Site) -> None:
        if site != Site(site.code):
            name = Name(site.code, "")
            ledger = Ledger(self.register.site_ledger(site.code).revisions + self._drafted[name])
            match = Match(Draft(ledger, [site_owner(site.code)]), self.update)
            match.record(SITE, checked(site, f"Site {site.code}"))
            self._keep(name, match)

    def _best(self, burial: Burial) -> tuple[Name, Match]:
        """The burial with the catalogue's id, else a renamed or deleted one that has these bones, else the label's."""
        name, names = name_of(burial), self.register.names
        # A burial copied in Excel and given another label is another burial.
        own_id = burial.id if is_uuid(burial.id) and self._ids.setdefault(burial.id, name) == name else ""
        if own_id in names and self._ledger(names[own_id]).entries:
            return names[own_id], self._match(burial, names[own_id], own_id)
        best = name, self._match(burial, name, own_id)
        for other in sorted(set(self._former.get(name, ())) - {name}):
            match = self._match(burial, other, own_id)
            is_new = not best[1].ledger.entries
            if match.recognised > best[1].recognised or (is_new and not burial.fragments and match.ledger.entries):
                best = other, match
        if BURIAL not in best[1].ledger.entries:
            self._made[name] = best[1].draft.owners[0]
        return best

    def _ledger(self, name: Name) -> Ledger:
        held = self.register.ledger(name) if name in self.register.owners else Ledger(())
        return Ledger(held.revisions + self._drafted[name]) if self._drafted.get(name) else held

    def _match(self, burial: Burial, name: Name, own_id: str) -> Match:
        owners = self.register.owners.get(name) or ([self._made[name]] if name in self._made else [])
        seed = next(self._seeds(name_of(burial), name))
        match = Match(Draft(self._ledger(name), owners or [own_id or seed]), self.update)
        match.burial(burial, seed)
        return match

    def _seeds(self, in_file: Name, name: Name) -> Iterator[str]:
        """Ids that every laptop makes of a site and label, but for those of burials since renamed or deleted."""
        for n in count():
            seed = new_id(BURIAL, in_file.site, in_file.label, str(n))
            holder = self.register.names.get(seed, name)
            if holder == name or not self.register.ledger(holder).entries:
                yield seed
