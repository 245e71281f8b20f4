"""Everyone in a burial's MNI, with or without a record. Every total and every list of people starts here."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from fieldsex.age_classes import classify_age, classify_person, find_age_at_death
from fieldsex.anatomy.skeleton import Bone
from fieldsex.commingling.mni import build_pieces, count_minimum_number
from fieldsex.commingling.presence import map_bone_states
from fieldsex.parsing.ages import ADULT, ANY_AGE, AgeInterval, Span, age_span, format_age_classes, overlap
from fieldsex.progress import checkpoint, with_checkpoints
from fieldsex.records.burial import Burial, Individual
from fieldsex.records.inventory import compute_completeness
from fieldsex.records.owners import list_lesions, list_teeth, select_owned
from fieldsex.results import EVIDENCE_NAMES, MIXED, NOT_ASSESSABLE, Assessment, Estimate, SexBasis

# The results' columns in the workbook's `people` and in SQLite's `person`, with the type of each.
PERSON_RESULTS: dict[str, type] = {
    **{"final_sex": str, "final_sex_basis": str, "sex_estimate": str, "p_male": float},
    **{f"p_male_{name}": float for name in EVIDENCE_NAMES},
    **{"age_class": str, "age_at_death": str, "age_basis": str, "age_years": float, "age_low": float},
    **{"age_high": float, "stature_cm": float, "stature_low": float, "stature_high": float, "stature_basis": str},
    "completeness": float,
}


class CountedPerson(NamedTuple):
    """One person. Someone whom only the MNI shows has no `estimate`."""

    burial: Burial
    estimate: Estimate | None
    age: str  # a broad class, as in `Estimate.age`
    final_sex: str
    basis: SexBasis
    estimated_sex: str  # from the bones alone

    @property
    def label(self) -> str:
        return self.estimate.individual if self.estimate else ""

    @property
    def record(self) -> Individual | None:
        return (self.estimate.record or Individual(self.label)) if self.estimate else None

    @property
    def age_class(self) -> str:
        """The class in their site's scheme."""
        scheme = self.burial.site.age_classes
        if self.estimate:
            return classify_person(self.estimate, scheme)
        return classify_age(AgeInterval.from_classes(parse_age_classes(self.age)) if self.age else None, scheme)

    @property
    def is_ticked(self) -> bool:
        """Whether an inventory records any of their bones."""
        inventories = select_owned(self.burial, self.burial.inventories, self.label) if self.label else ()
        return any(inventory.bones for inventory in inventories)

    def map_bones(self) -> dict[Bone, str]:
        """Return the state of each of their recorded bones. Mixed fragments are nobody's, but ticks are theirs."""
        if self.estimate is None:
            return {}
        checkpoint()
        return map_bone_states(self.burial, self.label, () if self.estimated_sex == MIXED else self.estimate.fragments)

    def compute_completeness(self) -> float | None:
        """Return the share of their skeleton that is there, or None if their bones were not ticked."""
        return compute_completeness(self.map_bones()) if self.is_ticked else None


def list_everyone(assessments: Iterable[Assessment]) -> list[CountedPerson]:
    return [person for assessment in with_checkpoints(assessments) for person in list_people(assessment)]


def list_people(assessment: Assessment) -> list[CountedPerson]:
    """Return as many people as the MNI: the individuals, and then those whom only the MNI shows."""
    burial = assessment.burial
    named = [estimate for estimate in assessment.estimates if assessment.mni and _is_person(burial, estimate)]
    people = [CountedPerson(burial, one, one.age, one.final_sex, one.final_sex_basis, one.sex) for one in named]
    if assessment.mni > len(named):
        word = MIXED if any(estimate.sex == MIXED for estimate in assessment.estimates) else NOT_ASSESSABLE
        ages = _find_unnamed_ages(assessment, named)
        people += [CountedPerson(burial, None, age, word, "estimate", word) for age in ages]
    return people


def build_person_results(person: CountedPerson) -> dict[str, object]:
    """Return those of `PERSON_RESULTS` that the person has."""
    results: dict[str, object] = {
        "final_sex": person.final_sex,
        "final_sex_basis": person.basis,
        "sex_estimate": person.estimated_sex,
        "age_class": person.age_class,
    }
    if (estimate := person.estimate) is None:
        return results
    if estimate.p_male is not None:
        results["p_male"] = round_probability(estimate.p_male)
    results |= {f"p_male_{line.name}": round_probability(line.p_male) for line in estimate.evidence}
    if age := find_age_at_death(estimate):
        results |= {"age_at_death": age.text, "age_basis": age.basis}
        if age.middle is not None:
            years = {"age_years": age.middle, "age_low": age.years.low, "age_high": age.years.high}
            results |= {name: round(value, 2) for name, value in years.items()}
    if stature := estimate.stature_cm:
        lengths = {"stature_cm": stature.estimate, "stature_low": stature.low, "stature_high": stature.high}
        results |= {name: round(value, 1) for name, value in lengths.items()} | {"stature_basis": stature.basis}
    if (completeness := person.compute_completeness()) is not None:
        results["completeness"] = round(completeness, 2)
    return results


def round_probability(p_male: float | None) -> float | None:
    """Round to four places, but never to 0 or 1."""
    return None if p_male is None else min(max(round(p_male, 4), 0.0001), 0.9999)


def _is_person(burial: Burial, estimate: Estimate) -> bool:
    """Say whether anything is recorded of them. A burial with only stray bone has an estimate too."""
    if not (label := estimate.individual):
        return False
    return bool(
        estimate.fragments
        or estimate.record
        or select_owned(burial, burial.inventories, label)
        or list_teeth(burial, label)
        or list_lesions(burial, label)
    )


def _find_unnamed_ages(assessment: Assessment, named: list[Estimate]) -> list[str]:
    """Return the ages of the people in the MNI who have no record.

    Each named individual first takes the place in the MNI whose age fits theirs best.
    """
    named_spans = sorted((parse_age_classes(estimate.age) for estimate in named), key=lambda span: span[1] - span[0])
    spans = [parse_age_classes(count.age) for count in assessment.counts for _ in range(count.people)]
    for own in named_spans:  # the most exact first
        if fitting := [span for span in spans if overlap([own, span])] or spans:
            spans.remove(own if own in fitting else max(fitting, key=lambda span: (span[1], -span[0])))
    unnamed = assessment.mni - len(named)
    spans = (spans + [ANY_AGE] * unnamed)[:unnamed]
    # The MNI may count a child's bone together with bones of no age. Someone with no age is scored as an adult.
    known = [ADULT if span == ANY_AGE else span for span in named_spans] + [span for span in spans if span != ANY_AGE]
    for span in _find_loose_bone_ages(assessment, named) if ANY_AGE in spans else ():
        if ANY_AGE in spans and not any(overlap([span, other]) for other in known):
            spans[spans.index(ANY_AGE)] = span
    return list(map(format_age_classes, spans))


def _find_loose_bone_ages(assessment: Assessment, named: list[Estimate]) -> list[Span]:
    """Return an age for each person needed to account for the bones that have an age but no individual."""
    from fieldsex.commingling.estimated_ages import estimate_piece_age  # it loads numpy, which the app starts without

    owned = {fragment for estimate in named for fragment in estimate.fragments}
    loose = tuple(one for one in assessment.burial.fragments if one not in owned and not one.species)
    burial = replace(assessment.burial, fragments=loose, inventories=(), teeth=())
    pieces = (estimate_piece_age(burial, piece) for piece in build_pieces(burial))
    aged = [piece for piece in pieces if piece.age != ANY_AGE]
    people, counts = count_minimum_number(aged)
    if people == 1:
        return [overlap(piece.age for piece in aged) or ANY_AGE]
    return [parse_age_classes(count.age) for count in counts for _ in range(count.people)]


def parse_age_classes(age: str) -> Span:
    """Return the classes of an age as `format_age_classes` gives it."""
    youngest, oldest = (age_span(name) or ANY_AGE for name in (age.split(" to ")[0], age.split(" to ")[-1]))
    return youngest[0], oldest[1]
