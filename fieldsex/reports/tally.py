"""Counting people by age and sex, for the reports and the app alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from fieldsex.anatomy.ages import ADULT, ANY_AGE, age_span
from fieldsex.results import AMBIGUOUS, MIXED, NOT_ASSESSABLE, WORDS, Assessment

GROUPS = {"male": WORDS[:3], "female": WORDS[4:7], "unsexed": (AMBIGUOUS, MIXED, NOT_ASSESSABLE)}


@dataclass
class Tally:
    """Each person counts once: by the osteologist's conclusion where there is one, else by the metric estimate."""

    burials: int = 0
    mni: int = 0
    open_flags: int = 0
    concluded: int = 0  # people counted by a conclusion
    people: Counter[tuple[str, str]] = field(default_factory=Counter)  # by age (blank: unknown) and one of WORDS
    metric: Counter[str] = field(default_factory=Counter)  # the same people by the metric estimate alone

    def count(self, *words: str, age: str | None = None) -> int:
        """People with any of these words, or with none given all: `count(*GROUPS["male"])`."""
        return sum(n for (a, word), n in self.people.items() if age in (None, a) and (not words or word in words))

    @property
    def ages(self) -> list[str]:
        """Those that occur, from the youngest, with the unknown last."""
        return sorted({age for age, _ in self.people}, key=_age_order)

    @property
    def basis(self) -> str:
        if not self.concluded:
            return "Sex is the metric estimate: no conclusion of the osteologist's is recorded."
        return (
            f"Sex is the osteologist's conclusion where one is recorded ({self.concluded:,} of {self.count():,}), "
            "and otherwise the metric estimate."
        )


def tally(assessments: Iterable[Assessment]) -> Tally:
    total = Tally()
    for assessment in assessments:
        total.burials += 1
        total.mni += assessment.mni
        total.open_flags += len(assessment.open_flags)
        for age, metric, conclusion in _people(assessment):
            total.people[age, (conclusion if conclusion in WORDS else AMBIGUOUS) if conclusion else metric] += 1
            total.metric[metric] += 1
            total.concluded += bool(conclusion)
    return total


def _people(assessment: Assessment) -> Iterator[tuple[str, str, str]]:
    """(age, metric estimate, conclusion) of each individual, then of those whom only the MNI shows."""
    left, ages = assessment.mni, Counter[str]()
    for count in assessment.counts:
        ages[count.age] += count.people
    for estimate in assessment.estimates:
        conclusion = estimate.record.conclusion if estimate.record else ""
        if estimate.individual and (estimate.fragments or estimate.record):
            left -= 1
            counted_as = next((age for age in (estimate.age, "") if ages[age] > 0), estimate.age or "adult")
            ages[counted_as] -= 1
            yield estimate.age, estimate.sex, conclusion
    word = MIXED if any(estimate.sex == MIXED for estimate in assessment.estimates) else NOT_ASSESSABLE
    known = sorted(ages.elements(), key=_age_order)
    for place in range(left):
        yield known[place] if len(known) == left else "", word, ""


def _age_order(age: str) -> tuple[int, int]:
    if not age:
        return ADULT[1] + 1, 0
    youngest, oldest = age_span(age) or age_span(age.split(" to ")[-1]) or ANY_AGE
    return oldest, -youngest
