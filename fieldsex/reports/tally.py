"""Counting people by age and sex, for the reports and the app alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from fieldsex.commingling.mni import build_pieces, count_minimum_number
from fieldsex.formatting import format_count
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
        """Count the people with any of these words for sex, or everyone: `count(*GROUPS["male"])`."""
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
        return f"People by the basis of their sex: {used}."

    def describe(self) -> str:
        """Return the totals in a line, and `basis` in a second if anyone is counted."""
        counts = {name: self.count(*SEX_GROUPS[name]) for name in ("male", "female")}
        counts |= {word: self.count(word) for word in SEX_GROUPS["unsexed"]}
        people = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "nobody"
        totals = f"{format_count(self.burials, 'burial')}: {people}; {format_count(self.open_flags, 'flag')}."
        return f"{totals}\n{self.basis}" if self.mni else totals


def count_people(assessments: Iterable[Assessment]) -> Tally:
    tally = Tally()
    for assessment in assessments:
        tally.burials += 1
        tally.mni += assessment.mni
        tally.open_flags += len(assessment.open_flags)
        for age, final_sex, basis, metric in _list_people(assessment):
            tally.people[age, final_sex] += 1
            tally.bases[basis] += 1
            tally.metric[metric] += 1
    return tally


def _list_people(assessment: Assessment) -> Iterator[tuple[str, str, SexBasis, str]]:
    """Yield (age, final sex, its basis, metric estimate) of each individual, then of those whom only the MNI shows."""
    named = [one for one in assessment.estimates if one.individual and (one.fragments or one.record)]
    for estimate in named:
        yield estimate.age, estimate.final_sex, estimate.final_sex_basis, estimate.sex
    if assessment.mni > len(named):
        word = MIXED if any(estimate.sex == MIXED for estimate in assessment.estimates) else NOT_ASSESSABLE
        for age in _find_unnamed_ages(assessment, named):
            yield age, word, "estimate", word


def _find_unnamed_ages(assessment: Assessment, named: list[Estimate]) -> list[str]:
    """Return the ages of the people in the MNI who have no record.

    Each named individual first takes the place in the MNI whose age fits theirs best.
    """
    named_spans = sorted((_parse_age_classes(estimate.age) for estimate in named), key=lambda span: span[1] - span[0])
    spans = [_parse_age_classes(count.age) for count in assessment.counts for _ in range(count.people)]
    for own in named_spans:  # the most exact first
        if fitting := [span for span in spans if overlap([own, span])] or spans:
            spans.remove(own if own in fitting else max(fitting, key=lambda span: (span[1], -span[0])))
    unnamed = assessment.mni - len(named)
    spans = (spans + [ANY_AGE] * unnamed)[:unnamed]
    # The MNI may count a child's bone together with bones of no age. Someone with no age is scored as an adult.
    known = [ADULT if span == ANY_AGE else span for span in named_spans] + [span for span in spans if span != ANY_AGE]
    for span in _find_loose_bone_ages(assessment, named):
        if ANY_AGE in spans and not any(overlap([span, other]) for other in known):
            spans[spans.index(ANY_AGE)] = span
    return list(map(format_age_classes, spans))


def _find_loose_bone_ages(assessment: Assessment, named: list[Estimate]) -> list[Span]:
    """Return an age for each person needed to account for the bones that have an age but no individual."""
    owned = {fragment for estimate in named for fragment in estimate.fragments}
    loose = tuple(one for one in assessment.burial.fragments if one not in owned and not one.species)
    aged = [piece for piece in build_pieces(replace(assessment.burial, fragments=loose)) if piece.age != ANY_AGE]
    people, counts = count_minimum_number(aged)
    if people == 1:
        return [overlap(piece.age for piece in aged) or ANY_AGE]
    return [_parse_age_classes(count.age) for count in counts for _ in range(count.people)]


def _parse_age_classes(age: str) -> Span:
    """Return the classes of an age as `age_name` gives it."""
    youngest, oldest = (age_span(name) or ANY_AGE for name in (age.split(" to ")[0], age.split(" to ")[-1]))
    return youngest[0], oldest[1]


def _order_by_age(age: str) -> tuple[int, int]:
    if not age:
        return ADULT[1] + 1, 0
    youngest, oldest = _parse_age_classes(age)
    return oldest, -youngest
