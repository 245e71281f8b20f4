"""Counting people by age and sex, for the reports and the app alike."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from fieldsex.formatting import format_count
from fieldsex.parsing.ages import ADULT
from fieldsex.reports.people import list_people, parse_age_classes
from fieldsex.results import AMBIGUOUS, BASIS_NAMES, MIXED, NOT_ASSESSABLE, RESULT_WORDS, Assessment, SexBasis

SEX_GROUPS = {"male": RESULT_WORDS[:3], "female": RESULT_WORDS[4:7], "unsexed": (AMBIGUOUS, MIXED, NOT_ASSESSABLE)}


@dataclass
class Tally:
    """Each person counts once, by their final sex."""

    burials: int = 0
    mni: int = 0
    open_flags: int = 0
    bases: Counter[SexBasis] = field(default_factory=Counter)  # people by the basis of their final sex
    people: Counter[tuple[str, str]] = field(default_factory=Counter)  # by age (blank: unknown) and word for sex
    metric: Counter[str] = field(default_factory=Counter)  # the same people by the estimate from the bones alone

    def count(self, *words: str, age: str | None = None) -> int:
        """Count the people with any of these words for sex, or everyone: `count(*SEX_GROUPS["male"])`."""
        return sum(
            people
            for (own_age, word), people in self.people.items()
            if age in (None, own_age) and (not words or word in words)
        )

    @property
    def ages(self) -> list[str]:
        """The ages that occur, from the youngest, with the unknown last."""
        return sorted({age for age, _ in self.people}, key=_order_by_age)

    @property
    def basis(self) -> str:
        """A sentence on what the people's sexes rest on."""
        if self.bases["estimate"] == self.count():
            return "Sex is the estimate from the bones: no other evidence is recorded."
        people = self.bases - Counter[SexBasis]({"estimate": self.count(MIXED, NOT_ASSESSABLE)})
        used = ", ".join(f"{name} {people[basis]:,}" for basis, name in BASIS_NAMES.items() if people[basis])
        ambiguous = f" These include {self.count(AMBIGUOUS):,} ambiguous." if self.count(AMBIGUOUS) else ""
        return f"Sex is from: {used}.{ambiguous}"

    def describe(self) -> str:
        """Return the totals in a line, and `basis` in a second if anyone is counted."""
        counts = {name: self.count(*SEX_GROUPS[name]) for name in ("male", "female")}
        counts |= {word: self.count(word) for word in SEX_GROUPS["unsexed"]}
        people = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "nobody"
        burials = format_count(self.burials, "burial")
        if self.count() not in (0, self.burials):
            burials += f", {format_count(self.count(), 'person', 'people')}"
        totals = f"{burials}: {people}; {format_count(self.open_flags, 'flag')}."
        return f"{totals}\n{self.basis}" if self.mni else totals


def count_people(assessments: Iterable[Assessment]) -> Tally:
    tally = Tally()
    for assessment in assessments:
        tally.burials += 1
        tally.mni += assessment.mni
        tally.open_flags += len(assessment.open_flags)
        for person in list_people(assessment):
            tally.people[person.age, person.final_sex] += 1
            tally.bases[person.basis] += 1
            tally.metric[person.estimated_sex] += 1
    return tally


def _order_by_age(age: str) -> tuple[int, int]:
    if not age:
        return ADULT[1] + 1, 0
    youngest, oldest = parse_age_classes(age)
    return oldest, -youngest
