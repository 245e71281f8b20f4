"""The rows of the catalogue's workbook and CSV: each record as it is, with what was found beside it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.importers.catalogue.columns import CELLS, SHEETS, outline_cells
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights, list_places
from fieldsex.records.site import Site
from fieldsex.reports.phrases import (
    caveats,
    describe_confirmations,
    find_implausible_values,
    format_sex_result,
    map_fragment_owners,
)
from fieldsex.reports.weights import SIEVE_FRACTIONS, WeightSum, sum_burial_weights, sum_weights
from fieldsex.results import METHODS, Assessment, Estimate

Row = list[Any]
_PUBLISHED = METHODS[1:]
_SEXES = ("final_sex", "final_sex_basis", "sex")
_LAST = ("source", "fold", "implied", "fragment_order", "order", "id")  # bookkeeping


class Listing(NamedTuple):
    """A row is the sheet's own columns and then its `results`. These are shown after the column `after`."""

    rows: Callable[[Assessment], Iterator[Row]]
    results: Sequence[str]
    after: str


def _burials(assessment: Assessment) -> Iterator[Row]:
    """Without the last column, the calibration, which only the whole findings know."""
    burial = assessment.burial
    people = [one for one in assessment.estimates if one.individual]
    sexes = ["; ".join(getattr(one, field) for one in people) for field in _SEXES]
    evidence = "; ".join(count.what for count in assessment.counts)
    found = (
        assessment.mni,
        evidence,
        *sexes,
        len(assessment.open_flags),
        _whole(sum_burial_weights(burial, SIEVE_FRACTIONS)),
    )
    yield [*CELLS[Site](burial.site), *CELLS[Burial](burial), *found]


def _individuals(assessment: Assessment) -> Iterator[Row]:
    burial = assessment.burial
    places = {individual.label: place for place, individual in enumerate(burial.individuals, 1)}
    for estimate in assessment.estimates:
        if estimate.record or estimate.fragments:
            own = CELLS[Individual](estimate.record or Individual(estimate.individual))
            implied, place = "" if estimate.record else "yes", places.get(estimate.individual)
            yield [burial.site.code, burial.label, *own, implied, place, *_estimate(estimate)]


def _estimate(estimate: Estimate) -> Row:
    row: Row = [estimate.final_sex, estimate.final_sex_basis]
    row += [
        estimate.sex,
        _probability(estimate.p_male),
        format_sex_result(estimate.sex, estimate.p_male),
        estimate.method,
    ]
    row += [estimate.age, estimate.condition, estimate.n_measurements, ", ".join(estimate.references)]
    row += ["yes" if estimate.calibrated else "", "; ".join(estimate.notes)]
    for method in _PUBLISHED:
        answer = estimate.published.get(method)
        row += [answer.sex, _probability(answer.p_male)] if answer else ["", None]
    said = (f"{method}: {caveats(answer)}" for method, answer in estimate.published.items() if caveats(answer))
    return [*row, "; ".join(said)]


def _probability(p_male: float | None) -> float | None:
    """Never 0 or 1."""
    return None if p_male is None else min(max(round(p_male, 4), 0.0001), 0.9999)


def _fragments(assessment: Assessment) -> Iterator[Row]:
    burial, whose = assessment.burial, map_fragment_owners(assessment)
    alone = {
        id(fragment): format_sex_result(part.sex, part.p_male)
        for estimate in assessment.estimates
        if estimate.p_male is None
        for part in estimate.parts
        for fragment in part.fragments
    }
    for place, fragment in enumerate(burial.fragments, 1):
        own = (*CELLS[Fragment](fragment), *CELLS[Scan](fragment.scan), *outline_cells(fragment.scan))
        yield [burial.site.code, burial.label, *own, place, whose.get(id(fragment)), alone.get(id(fragment))]


def _measurements(assessment: Assessment) -> Iterator[Row]:
    burial, whose, implausible = assessment.burial, map_fragment_owners(assessment), find_implausible_values(assessment)
    for holder, fragment in enumerate(burial.fragments, 1):
        for place, take in enumerate(fragment.measurements, 1):
            yield [
                *(burial.site.code, burial.label, fragment.number, *CELLS[Measurement](take), holder, place),
                *(
                    MEASUREMENT_TYPES[take.key].unit,
                    fragment.side,
                    burial.condition_of(fragment),
                    whose.get(id(fragment)),
                ),
                "yes" if id(take) in implausible else "",
            ]


def _weights(assessment: Assessment) -> Iterator[Row]:
    burial = assessment.burial
    for place, weights in enumerate(burial.weights, 1):
        yield [
            burial.site.code,
            burial.label,
            *CELLS[Weights](weights),
            place,
            _whole(sum_weights([weights], SIEVE_FRACTIONS)),
        ]


def _whole(total: WeightSum) -> float | None:
    return total.grams if total.complete else None


def _flags(assessment: Assessment) -> Iterator[Row]:
    """Each flag, and each dismissal once: also one whose flag is no longer raised."""
    burial = assessment.burial
    unlisted = {id(dismissal): (place, dismissal) for place, dismissal in enumerate(burial.dismissals, 1)}

    def row(place: int | None, dismissal: Dismissal | None, *found: str) -> Row:
        return [burial.site.code, burial.label, *CELLS[Dismissal](dismissal), place, *found]

    for kind, sentences in (("conflict", burial.unsettled), ("site", burial.site.unsettled)):
        yield from (row(None, None, kind, "open", "", said) for said in sentences)
    for flag in assessment.flags:
        place, dismissal = unlisted.pop(id(flag.dismissal), (None, None))
        state = "dismissed" if flag.dismissal else "open"
        yield row(place, dismissal, flag.kind, state, ", ".join(list_places(flag.fragments)), flag.message)
    for place, dismissal in unlisted.values():
        yield row(place, dismissal, dismissal.kind, "no longer raised", "", "")
    for fragment, said in describe_confirmations(burial):
        yield row(None, None, "", "confirmed", fragment.number, said)


_ESTIMATE = (
    *_SEXES,
    *("p_male", "estimate", "method", "age", "condition", "n_measurements", "references", "calibrated", "notes"),
    *(f"{method}_{part}" for method in _PUBLISHED for part in ("sex", "p_male")),
    "published_notes",
)
LISTINGS = {
    "burials": Listing(_burials, ("mni", "mni_evidence", *_SEXES, "open_flags", "total_g", "calibration"), "rite"),
    "individuals": Listing(_individuals, _ESTIMATE, "note"),
    "fragments": Listing(_fragments, ("individual", "alone"), "note"),
    "measurements": Listing(_measurements, ("unit", "side", "condition", "individual", "implausible"), "status"),
    "weights": Listing(_weights, ("total_g",), "from_2_to_5_g"),
    "flags": Listing(_flags, ("kind", "state", "fragments", "message"), "burial"),
}


def columns(sheet: str) -> list[str]:
    """As a listing's rows have them."""
    return [*SHEETS[sheet], *(RESULT_PREFIX + name for name in LISTINGS[sheet].results)]


def as_shown(sheet: str) -> list[str]:
    """The same columns, with what names a record first and the bookkeeping last."""
    every, own = columns(sheet), SHEETS[sheet]
    first = [name for name in ("site", "burial", "fragment") if name in own]
    last = [name for name in own if name.startswith(("site_", "scan_"))] + [name for name in _LAST if name in own]
    shown = first + [name for name in own if name not in first + last]
    split = shown.index(LISTINGS[sheet].after) + 1
    return shown[:split] + every[len(own) :] + shown[split:] + last
