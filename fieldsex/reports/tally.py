"""Counting people by age and sex, for the reports and the app alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from fieldsex.commingling.mni import build_pieces, count_minimum_number
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.results import AMBIGUOUS, BASIS_NAMES, MIXED, NOT_ASSESSABLE, RESULT_WORDS, Assessment, Estimate, SexBasis

SEX_GROUPS = {"male": RESULT_WORDS[:3], "female": RESULT_WORDS[4:7], "unsexed": (AMBIGUOUS, MIXED, NOT_ASSESSABLE)}


@dataclass
class Tally:
    """Each person counts once, by their final sex."""

    burials: int = 0
    mni: int = 0
    open_flags: int = 0
    bases: Counter[SexBasis] = field(default_factory=Counter)  # people by the basis of their final sex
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
        """A sentence on what the people's sexes rest on."""
        if self.bases["estimate"] == self.count():
            return "Sex is the estimate from the bones: no other evidence is recorded."
        people = self.bases - Counter[SexBasis]({"estimate": self.count(MIXED, NOT_ASSESSABLE)})
        used = ", ".join(f"{name} {people[basis]:,}" for basis, name in BASIS_NAMES.items() if people[basis])
        return f"People by the basis of their sex: {used}."


def count_people(assessments: Iterable[Assessment]) -> Tally:
    total = Tally()
    for assessment in assessments:
        total.burials += 1
        total.mni += assessment.mni
        total.open_flags += len(assessment.open_flags)
        for age, final_sex, basis, metric in _people(assessment):
            total.people[age, final_sex] += 1
            total.bases[basis] += 1
            total.metric[metric] += 1
    return total


def _people(assessment: Assessment) -> Iterator[tuple[str, str, SexBasis, str]]:
    """(age, final sex, its basis, metric estimate) of each individual, then of those whom only the MNI shows."""
    named = [one for one in assessment.estimates if one.individual and (one.fragments or one.record)]
    for estimate in named:
        yield estimate.age, estimate.final_sex, estimate.final_sex_basis, estimate.sex
    if assessment.mni > len(named):
        word = MIXED if any(estimate.sex == MIXED for estimate in assessment.estimates) else NOT_ASSESSABLE
        for age in _unnamed_ages(assessment, named):
            yield age, word, "estimate", word


def _unnamed_ages(assessment: Assessment, named: list[Estimate]) -> list[str]:
    """The ages of the people in the MNI who are left when each named individual has taken the place that fits best."""
    named_spans = sorted((_span(estimate.age) for estimate in named), key=lambda span: span[1] - span[0])
    spans = [_span(count.age) for count in assessment.counts for _ in range(count.people)]
    for own in named_spans:  # the most exact first
        if fitting := [span for span in spans if overlap([own, span])] or spans:
            spans.remove(own if own in fitting else max(fitting, key=lambda span: (span[1], -span[0])))
    unnamed = assessment.mni - len(named)
    spans = (spans + [ANY_AGE] * unnamed)[:unnamed]
    # The MNI may count a child's bone together with bones of no age. Someone with no age is scored as an adult.
    known = [ADULT if span == ANY_AGE else span for span in named_spans] + [span for span in spans if span != ANY_AGE]
    for span in _loose_spans(assessment, named):
        if ANY_AGE in spans and not any(overlap([span, other]) for other in known):
            spans[spans.index(ANY_AGE)] = span
    return list(map(format_age_classes, spans))


def _loose_spans(assessment: Assessment, named: list[Estimate]) -> list[Span]:
    """An age for each person whom the aged bones that belong to no individual call for."""
    owned = {fragment for estimate in named for fragment in estimate.fragments}
    loose = tuple(one for one in assessment.burial.fragments if one not in owned and not one.species)
    aged = [piece for piece in build_pieces(replace(assessment.burial, fragments=loose)) if piece.age != ANY_AGE]
    people, counts = count_minimum_number(aged)
    if people == 1:
        return [overlap(piece.age for piece in aged) or ANY_AGE]
    return [_span(count.age) for count in counts for _ in range(count.people)]


def _span(age: str) -> Span:
    """The classes of an age as `age_name` gives it."""
    youngest, oldest = (age_span(name) or ANY_AGE for name in (age.split(" to ")[0], age.split(" to ")[-1]))
    return youngest[0], oldest[1]


def _age_order(age: str) -> tuple[int, int]:
    if not age:
        return ADULT[1] + 1, 0
    youngest, oldest = _span(age)
    return oldest, -youngest
