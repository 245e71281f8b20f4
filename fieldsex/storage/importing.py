"""An import: finding each burial of a file in the season, and one step that holds all that is new."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from fieldsex.formatting import format_count, join_first_few
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.storage.burial_index import BurialIndex, BurialName, site_owner
from fieldsex.storage.descriptions import title
from fieldsex.storage.differences import name_of, tidy
from fieldsex.storage.drafts import Draft, Step
from fieldsex.storage.matching import Match
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision
from fieldsex.storage.stored_fields import BURIAL, SITE, burial_seed, is_uuid, to_validated_fields

_NOUNS = {kind: kind for kind in ("site", "burial", "individual", "fragment", "measurement")}
_NOUNS |= {"weights": "weighing", "dismissal": "dismissed flag"}
_FILE_AND_ROW = re.compile(r"(.+\.[A-Za-z]{3,4})\b.*:\d+")


@dataclass(frozen=True, slots=True)
class ImportSummary:
    """`tally` counts the records added, by kind, and the values of known records by what became of them."""

    tally: Counter[str]
    dry_run: bool
    remarks: tuple[str, ...] = ()

    @property
    def changed(self) -> bool:
        return any(self.tally[outcome] for outcome in (*_NOUNS, "filled", "updated", "conflict"))

    def __str__(self) -> str:
        tally = self.tally
        lines = [] if self.changed else ["Nothing new: the season is unchanged."]
        if added := [format_count(tally[kind], noun) for kind, noun in _NOUNS.items() if tally[kind]]:
            lines.append(f"{'Would add' if self.dry_run else 'Added'} {', '.join(added)}.")
        for outcome, did, would, noun, rest in (
            ("filled", "Filled in", "Would fill in", "blank field", ""),
            ("updated", "Replaced", "Would replace", "value", ""),
            ("conflict", "Raised", "Would raise", "conflict", " with the season's values, for `fieldsex check`"),
            ("corrected", "Kept", "Would keep", "correction", " made in the season"),
            ("deleted", "Left out", "Would leave out", "record", " deleted in the season"),
        ):
            if tally[outcome]:
                lines.append(f"{would if self.dry_run else did} {format_count(tally[outcome], noun)}{rest}.")
        return "\n".join([*lines, *self.remarks])


class Import:
    def __init__(self, register: BurialIndex, step: Step, update: bool, source: str) -> None:
        """`source` is the summary of any earlier import of the same file, or blank."""
        self.register, self.step, self.update, self.source = register, step, update, source
        self._left_out: list[str] = []
        self.tally: Counter[str] = Counter()
        self._former = register.former_names()
        self._drafted: dict[BurialName, list[Revision]] = defaultdict(list)  # several files may speak of one burial
        self._made: dict[BurialName, str] = {}  # the owners of new burials
        self._ids: dict[str, BurialName] = {}

    def run(self, burials: Sequence[Burial], dry_run: bool, progress: Progress) -> ImportSummary:
        burials, remarks = _at_known_sites(burials, self.register, self._former)
        for site in dict.fromkeys(burial.site for burial in burials):
            self._site(replace(site, code=tidy(site.code)))
        for done, burial in enumerate(burials, 1):
            self._keep(*self._best(burial))
            if progress and (done % 50 == 0 or done == len(burials)):
                progress(done, len(burials))
        earlier = _files(name.label for name in self.register.present())
        if earlier and (new := _files(name.label for name in self._made) - earlier):
            remarks.append(
                f"With no burial column, the rows of {join_first_few(sorted(new))} are new burials. If that is "
                f"{join_first_few(sorted(earlier), between=' or ')} under another name, they now count twice: undo in the app."
            )
        if left_out := self._left_out + self._burials_left_out():
            remarks.append(
                f"No longer in the file, but still in the season: {join_first_few(left_out, between='; ')}. "
                "Delete in the app any that was a mistake, or that now stands under another name."
            )
        return ImportSummary(self.tally, dry_run, tuple(remarks))

    def _burials_left_out(self) -> list[str]:
        names = dict.fromkeys(self.register.names.get(owner) for owner in self.register.log.imported_as(self.source))
        return [str(name) for name in names if name and not name.ended and name not in self._drafted]

    def _keep(self, name: BurialName, match: Match) -> None:
        self._drafted[name] += self.step.add(match.draft)
        self.tally += match.tally
        if not name.ended:
            self._left_out += [f"{name}, {title(match.ledger, record)}" for record in match.left_out]

    def _site(self, site: Site) -> None:
        if site != Site(site.code):
            name = BurialName(site.code, "")
            ledger = MergedState(self.register.site_ledger(site.code).revisions + self._drafted[name])
            match = Match(Draft(ledger, [site_owner(site.code)]), self.update)
            match.record(SITE, to_validated_fields(site, f"Site {site.code}"))
            self._keep(name, match)

    def _best(self, burial: Burial) -> tuple[BurialName, Match]:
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

    def _ledger(self, name: BurialName) -> MergedState:
        held = self.register.ledger(name) if name in self.register.owners else MergedState(())
        return MergedState(held.revisions + self._drafted[name]) if self._drafted.get(name) else held

    def _match(self, burial: Burial, name: BurialName, own_id: str) -> Match:
        owners = self.register.owners.get(name) or ([self._made[name]] if name in self._made else [])
        seed = next(self._seeds(name_of(burial), name))
        match = Match(Draft(self._ledger(name), owners or [own_id or seed]), self.update)
        match.burial(burial, seed, self.source)
        return match

    def _seeds(self, in_file: BurialName, name: BurialName) -> Iterator[str]:
        """Ids that every laptop makes of a site and label, but for those of burials since renamed or deleted."""
        for n in count():
            seed = burial_seed(in_file.site, in_file.label, n)
            holder = self.register.names.get(seed, name)
            if holder == name or not self.register.ledger(holder).entries:
                yield seed


def _files(labels: Iterable[str]) -> set[str]:
    """The tables after which burials are named, as in "graves.csv:7"."""
    return {found[1] for found in map(_FILE_AND_ROW.fullmatch, labels) if found}


def _at_known_sites(
    burials: Sequence[Burial], register: BurialIndex, had: Container[BurialName]
) -> tuple[list[Burial], list[str]]:
    """A table's NARDE is the season's Narde.

    A burial with no site is at the only one that has its label, or that the season has.
    """
    labels: dict[str, set[str]] = defaultdict(set, {code: set() for code in register.sites})
    for name in register.present():
        labels[name.site].add(name.label)

    def site_of(name: BurialName) -> str:
        if name.site:
            codes = [] if name.site in labels else [code for code in labels if code.casefold() == name.site.casefold()]
        else:
            codes = [code for code in labels if name.label in labels[code]] or list(labels)
        return codes[0] if len(codes) == 1 and name not in had else name.site

    placed, moved = [], Counter[tuple[str, str]]()
    for burial in burials:
        name = name_of(burial)
        if not is_uuid(burial.id) and (code := site_of(name)) != name.site:
            burial = replace(burial, site=replace(burial.site, code=code))
            moved[name.site, code] += 1
        placed.append(burial)
    return placed, [
        f"{format_count(n, 'burial')} {f'of site {given}' if given else 'with no site'} in the file: taken as site {code}."
        for (given, code), n in moved.items()
        if code
    ]
