"""The sheets of the catalogue's workbook and CSV: each record as it is, with what was found beside it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.importers.catalogue.columns import CELLS, FORMAT, SHEETS, outline_cells
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.methods.registry import list_methods, load_methods
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, list_places
from fieldsex.records.site import Site
from fieldsex.records.weight_sums import WeightSum, compute_total_weight
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.people import round_probability
from fieldsex.reports.phrases import describe_confirmations, format_sex_result
from fieldsex.results import Assessment, Estimate

Cells = Sequence[object]

_SEX_ATTRIBUTES = ("final_sex", "final_sex_basis", "sex")
_BOOKKEEPING = ("source", "fold", "implied", "fragment_order", "order", "id", FORMAT)


class CatalogueSheet(NamedTuple):
    """One sheet. Each of its rows has the record's cells, as `SHEETS` lists them, and then the results'."""

    name: str
    build_rows: Callable[[Assessment], Iterator[Cells]]
    results: Sequence[str] = ()  # the names of the result columns
    results_after: str = "burial"  # the record's column after which they are shown

    @property
    def row_headers(self) -> list[str]:
        """The headers in the order of a row's cells."""
        return [*SHEETS[self.name], *(RESULT_PREFIX + name for name in self.results)]

    @property
    def shown_headers(self) -> list[str]:
        """The same headers as a reader sees them: what names a record first, and the bookkeeping last."""
        own = SHEETS[self.name]
        first = [header for header in ("site", "burial", "fragment") if header in own]
        last = [header for header in own if header.startswith(("site_", "scan_"))]
        last += [header for header in _BOOKKEEPING if header in own]
        shown = first + [header for header in own if header not in first + last]
        split = shown.index(self.results_after) + 1
        return shown[:split] + self.row_headers[len(own) :] + shown[split:] + last


def list_catalogue_sheets(calibration: CalibrationNotes) -> list[CatalogueSheet]:
    """Return a sheet for each kind of record. A kind that has no results needs no code here."""
    burial_results = ("mni", "mni_evidence", *_SEX_ATTRIBUTES, "open_flags", "total_g", "calibration")
    individual_results = (
        *(*_SEX_ATTRIBUTES, "p_male", "estimate", "method", "age", "condition"),
        *("n_measurements", "references", "calibrated", "notes"),
        *(f"{method.name}_{key}" for method in list_methods() for key in ("sex", "p_male")),
        "published_notes",
    )
    measurement_results = ("unit", "side", "condition", "individual", "implausible")
    with_results = [
        CatalogueSheet("burials", partial(_build_burial_rows, calibration), burial_results, "rite"),
        CatalogueSheet("individuals", _build_individual_rows, individual_results, "note"),
        CatalogueSheet("fragments", _build_fragment_rows, ("individual", "alone"), "note"),
        CatalogueSheet("measurements", _build_measurement_rows, measurement_results, "status"),
        CatalogueSheet("weights", _build_weight_rows, ("total_g",), "from_2_to_5_g"),
        CatalogueSheet("flags", _build_flag_rows, ("kind", "state", "fragments", "message")),
    ]
    by_name = {sheet.name: sheet for sheet in with_results}
    return [by_name.get(name) or CatalogueSheet(name, partial(_build_plain_rows, name)) for name in SHEETS]


def _build_plain_rows(attribute: str, assessment: Assessment) -> Iterator[Cells]:
    """Yield a row for each record in this attribute of the burial."""
    burial = assessment.burial
    for order, record in enumerate(getattr(burial, attribute), 1):
        yield [burial.site.code, burial.label, *CELLS[type(record)](record), order]


def _build_burial_rows(calibration: CalibrationNotes, assessment: Assessment) -> Iterator[Cells]:
    burial = assessment.burial
    people = [estimate for estimate in assessment.estimates if estimate.individual]
    yield [
        *CELLS[Site](burial.site),
        *CELLS[Burial](burial),
        assessment.mni,
        "; ".join(evidence.what for evidence in assessment.counts),
        *("; ".join(getattr(person, attribute) for person in people) for attribute in _SEX_ATTRIBUTES),
        len(assessment.open_flags),
        _keep_if_complete(compute_total_weight(burial.weights)),
        calibration.describe_once(burial.site),
    ]


def _build_individual_rows(assessment: Assessment) -> Iterator[Cells]:
    burial = assessment.burial
    orders = {individual.label: order for order, individual in enumerate(burial.individuals, 1)}
    for estimate in assessment.estimates:
        if estimate.record or estimate.fragments:
            record = CELLS[Individual](estimate.record or Individual(estimate.individual))
            implied, order = "" if estimate.record else "yes", orders.get(estimate.individual)
            yield [burial.site.code, burial.label, *record, implied, order, *_build_estimate_cells(estimate)]


def _build_estimate_cells(estimate: Estimate) -> Cells:
    cells: list[object] = [
        *(estimate.final_sex, estimate.final_sex_basis, estimate.sex, round_probability(estimate.p_male)),
        *(format_sex_result(estimate.sex, estimate.p_male), estimate.method, estimate.age, estimate.condition),
        *(estimate.n_measurements, ", ".join(estimate.references)),
        *("yes" if estimate.calibrated else "", "; ".join(estimate.notes)),
    ]
    for method in list_methods():
        result = estimate.published.get(method.name)
        cells += [result.sex, round_probability(result.p_male)] if result else ["", None]
    remarks = {name: load_methods()[name].describe(result) for name, result in estimate.published.items()}
    return [*cells, "; ".join(f"{name}: {remark}" for name, remark in remarks.items() if remark)]


def _build_fragment_rows(assessment: Assessment) -> Iterator[Cells]:
    burial, owners = assessment.burial, assessment.map_owners()
    estimated_alone = {
        fragment: format_sex_result(part.sex, part.p_male)
        for estimate in assessment.estimates
        if estimate.p_male is None
        for part in estimate.parts
        for fragment in part.fragments
    }
    for order, fragment in enumerate(burial.fragments, 1):
        record = (*CELLS[Fragment](fragment), *CELLS[Scan](fragment.scan), *outline_cells(fragment.scan))
        alone = estimated_alone.get(fragment) if estimated_alone else None
        yield [burial.site.code, burial.label, *record, order, owners.get(fragment), alone]


def _build_measurement_rows(assessment: Assessment) -> Iterator[Cells]:
    burial, owners, implausible = assessment.burial, assessment.map_owners(), assessment.find_implausible_values()
    for fragment_order, fragment in enumerate(burial.fragments, 1):
        if not fragment.measurements:
            continue
        bone = fragment.side, burial.condition_of(fragment), owners.get(fragment)
        for order, take in enumerate(fragment.measurements, 1):
            kind = MEASUREMENT_TYPES[take.key]
            yield [
                *(burial.site.code, burial.label, fragment.number, *CELLS[Measurement](take), fragment_order, order),
                "" if kind.is_score else kind.unit,
                *bone,
                "yes" if implausible and (fragment, take) in implausible else "",
            ]


def _build_weight_rows(assessment: Assessment) -> Iterator[Cells]:
    for cells, weights in zip(_build_plain_rows("weights", assessment), assessment.burial.weights, strict=True):
        yield [*cells, _keep_if_complete(compute_total_weight([weights]))]


def _build_flag_rows(assessment: Assessment) -> Iterator[Cells]:
    """Yield a row for each conflict, flag and confirmed value, and for each dismissal whose flag is gone."""
    burial = assessment.burial
    unlisted = dict(enumerate(burial.dismissals, 1))

    def build_row(order: int | None, *results: str) -> Cells:
        dismissal = unlisted.pop(order) if order else None
        return [burial.site.code, burial.label, *CELLS[Dismissal](dismissal), order, *results]

    for kind, sentences in (("conflict", burial.unsettled), ("site", burial.site.unsettled)):
        yield from (build_row(None, kind, "open", "", sentence) for sentence in sentences)
    for flag in assessment.flags:
        order = next((order for order, dismissal in unlisted.items() if dismissal == flag.dismissal), None)
        state = "dismissed" if flag.dismissal else "open"
        yield build_row(order, flag.kind, state, ", ".join(list_places(flag.fragments)), flag.message)
    for order, dismissal in list(unlisted.items()):
        yield build_row(order, dismissal.kind, "no longer raised", "", "")
    for fragment, sentence in describe_confirmations(burial):
        yield build_row(None, "", "confirmed", fragment.number, sentence)


def _keep_if_complete(total: WeightSum) -> float | None:
    return total.grams if total.complete else None
