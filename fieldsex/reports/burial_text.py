"""What the catalogue says of one burial, part by part."""

from collections.abc import Sequence
from typing import Any

from fieldsex.formatting import capitalise, format_count
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.registry import find_title, load_methods
from fieldsex.records.burial import CONDITION_OF_RITE, Burial, Individual, Weights, list_places, natural_order
from fieldsex.records.fields import list_child_types, list_fields
from fieldsex.reports.bones_text import describe_measured_bones, describe_unmeasured_bones, order_head_to_foot
from fieldsex.reports.content import Aside, Content, Strong, TextCell, TextColumn, TextTable, describe_other_fields
from fieldsex.reports.phrases import (
    describe_confirmations,
    find_usual_condition,
    format_final_sex,
    format_number,
    format_sex_result,
)
from fieldsex.reports.weights import BODY_REGIONS, SIEVE_FRACTIONS, WeightSum, sum_burial_weights, sum_weights
from fieldsex.results import (
    BASIS_NAMES,
    MIXED,
    NOT_ASSESSABLE,
    Assessment,
    Estimate,
    RangeEstimate,
    list_recorded_sexes,
)

KEY_TO_ENTRIES = (
    "Each entry gives the context, the weights of cremated bone, the MNI and its evidence, the individuals, the "
    "bones from head to foot, and any flags. A person's sex is given with its basis; the metric estimate and the "
    "published methods rest on the measurements alone. L is left and R right, and a number in square brackets is a "
    "fragment's. Shares of the sieve fractions are of their total, and those of the regions are of the identified bone."
)
# These have wording of their own. Any other declared field, or kind of record, is printed under its label.
_WORDED_BURIAL_FIELDS = {"label", "rite", "area", "deposit", "disturbance", "date", "recorder", "grave_goods", "notes"}
_WORDED_INDIVIDUAL_FIELDS = {"label", "age", "sex", "morphology", "molecular", "grave_goods", "conclusion", "note"}
_WORDED_WEIGHT_FIELDS = {"spit", *SIEVE_FRACTIONS, *BODY_REGIONS, "longest_fragment"}
_WORDED_RECORDS = {"fragments", "individuals", "weights", "dismissals"}


def summarise_burial(assessment: Assessment) -> str:
    """Return the facts that stand beside an entry's title: "F? (estimate) · cremation · MNI 1"."""
    burial = assessment.burial
    condition = "" if burial.rite in CONDITION_OF_RITE else find_usual_condition(burial)
    people = [estimate for estimate in assessment.estimates if estimate.individual]
    sex = format_final_sex(people[0]) if assessment.mni == len(people) == 1 else ""
    return capitalise(" · ".join(filter(None, (sex, burial.rite, condition, f"MNI {assessment.mni}"))))


def describe_burial(assessment: Assessment) -> dict[str, list[Content]]:
    """Return the parts of a burial's entry by their labels, leaving out those with nothing to say."""
    burial = assessment.burial
    burial_type: type = type(burial)
    parts: dict[str, Sequence[Content]] = {
        "Context": [_describe_context(burial)],
        "Grave goods": [burial.grave_goods.strip()],
        "Notes": [burial.notes.strip()],
        "Weights (g)": _describe_weights(burial),
        "MNI": [_describe_mni(assessment)],
        "Individuals": _describe_individuals(assessment),
        "Bone by bone": _tabulate_unpooled_bones(assessment),
        "Measured": describe_measured_bones(assessment),
        "Unmeasured": describe_unmeasured_bones(assessment),
        **{
            capitalise(name.replace("_", " ")): _tabulate_records(getattr(burial, name))
            for name in list_child_types(burial_type)
            if name not in _WORDED_RECORDS
        },
        "Flags": _tabulate_flags(assessment),
    }
    return {label: list(filter(None, contents)) for label, contents in parts.items() if any(contents)}


def _describe_context(burial: Burial) -> str:
    facts = [burial.area, burial.deposit, burial.disturbance, *describe_other_fields(burial, _WORDED_BURIAL_FIELDS)]
    if burial.date or burial.recorder:
        recorder = f"by {burial.recorder}" if burial.recorder else ""
        facts.append(" ".join(filter(None, ("recorded", burial.date, recorder))))
    return " · ".join(filter(None, facts))


def _describe_weights(burial: Burial) -> list[Content]:
    """Tabulate each spit, the burial's totals, and the shares of the sieve fractions and of the body's regions."""
    if not burial.weights:
        return []
    groups = [*([name] for name in SIEVE_FRACTIONS), list(SIEVE_FRACTIONS), *([name] for name in BODY_REGIONS)]
    titles = (*SIEVE_FRACTIONS.values(), "Total", *BODY_REGIONS.values(), "Longest")
    spits = sorted(burial.weights, key=lambda weights: natural_order(weights.spit))
    rows = [
        _format_weights(spit.spit or "whole", [sum_weights([spit], names) for names in groups], [spit])
        for spit in spits
    ]
    sums = [sum_burial_weights(burial, names) for names in groups]
    totals = [_format_weights("all", sums, spits)] if len(rows) > 1 else []
    shares = [*_format_shares(sums[: len(SIEVE_FRACTIONS)]), "", *_format_shares(sums[-len(BODY_REGIONS) :]), ""]
    if any(shares):
        totals.append([Aside(cell) for cell in ("share", *shares)])
    notes = []
    if any("–" in row[1:-1] for row in rows):
        notes.append("– not weighed.")
        if any(total.grams is not None and not total.complete for total in sums):
            notes.append("≥ at least.")
        if any(shares):
            notes.append("Shares are of what was weighed.")
    columns = [TextColumn("Spit"), *(TextColumn(title, "numbers") for title in titles)]
    others = [
        f"{f'Spit {spit.spit}' if spit.spit else 'Whole burial'}: {details}"
        for spit in spits
        if (details := "; ".join(describe_other_fields(spit, _WORDED_WEIGHT_FIELDS)))
    ]
    return [TextTable(columns, rows, totals, note=" ".join(notes)), *others]


def _format_weights(name: str, sums: list[WeightSum], spits: list[Weights]) -> list[str]:
    longest = max((spit.longest_fragment for spit in spits if spit.longest_fragment is not None), default=None)
    return [name, *map(_format_grams, sums), "–" if longest is None else f"{longest:.0f} mm"]


def _format_shares(sums: list[WeightSum]) -> list[str]:
    """Return each sum as a share of them all, or blanks if fewer than two were weighed."""
    weighed = [total.grams for total in sums if total.grams is not None]
    whole = sum(weighed) if len(weighed) > 1 else 0
    return [f"{total.grams / whole:.0%}" if whole and total.grams is not None else "" for total in sums]


def _format_grams(total: WeightSum) -> str:
    if total.grams is None:
        return "–"
    one_decimal_is_enough = total.grams >= 10 or round(total.grams, 1) == total.grams
    number = f"{total.grams:.1f}" if one_decimal_is_enough else format_number(total.grams)
    return number if total.complete else f"≥{number}"


def _describe_mni(assessment: Assessment) -> str:
    if assessment.mni == 0:
        return "No identified human bone is recorded."
    if assessment.mni == 1:
        return "One person: no landmark or age calls for a second."
    evidence = []
    for count in assessment.counts:
        places = ", ".join(list_places(count.fragments))
        where = f" [{places}]" if places and count.people > 1 else ""
        who = f"{count.people} {count.age or 'of any age'}, from " if len(assessment.counts) > 1 else ""
        evidence.append(f"{who}{count.what}{where}")
    return f"At least {assessment.mni} people: {'; '.join(evidence)}."


def _describe_individuals(assessment: Assessment) -> list[Content]:
    estimates = [estimate for estimate in assessment.estimates if estimate.fragments or estimate.record]
    if not estimates:
        return []
    columns = [TextColumn(title) for title in ("Ind.", "Age", "Sex", "Metric estimate", "Published methods")]
    contents: list[Content] = [TextTable(columns, [_describe_person(estimate) for estimate in estimates])]
    for estimate in estimates:
        details = [
            _format_range("age", estimate.age_estimate, "years"),
            _format_range("stature", estimate.stature_cm, "cm"),
        ]
        if record := estimate.record:
            details += [*describe_other_fields(record, _WORDED_INDIVIDUAL_FIELDS), record.note]
        if any(details):
            contents.append(f"Individual {estimate.individual}: {'; '.join(filter(None, details))}")
    return contents


def _format_range(name: str, result: RangeEstimate | None, unit: str) -> str:
    if result is None:
        return ""
    best, low, high = (f"{round(value, 1):g}" for value in (result.estimate, result.low, result.high))
    return f"{name} {best} {unit} ({low} to {high}; {result.basis})"


def _describe_person(estimate: Estimate) -> list[TextCell]:
    """Return a person's row. Bones that are assigned to nobody have a row too, with no age or sex."""
    results = [_describe_metric_estimate(estimate), _describe_published_results(estimate)]
    if not estimate.individual:
        return ["–", "–", "–", *results]
    record = estimate.record or Individual(estimate.individual)
    age = [estimate.age or record.age or "–"]
    if estimate.age and record.age.casefold() not in ("", estimate.age):
        age.append(Aside(record.age))
    return [estimate.individual, age, _describe_sex(estimate, record), *results]


def _describe_sex(estimate: Estimate, record: Individual) -> list[str]:
    """Return the final sex, its basis, and each other line of evidence."""
    lines: list[str] = [Strong(estimate.final_sex)]
    if estimate.final_sex not in (MIXED, NOT_ASSESSABLE):
        lines.append(Aside(f"by {BASIS_NAMES[estimate.final_sex_basis]}"))
    recorded = list_recorded_sexes(record)
    others = {BASIS_NAMES[basis]: sex for basis, sex in recorded.items() if basis != estimate.final_sex_basis}
    others["grave goods"] = record.grave_goods
    return lines + [Aside(f"{name}\xa0{sex}") for name, sex in others.items() if sex]


def _describe_metric_estimate(estimate: Estimate) -> list[str]:
    lines = [format_sex_result(estimate.sex, estimate.p_male)]
    if estimate.method != HEADLINE_METHOD:
        lines.append(Aside(find_title(estimate.method)))
    elif estimate.p_male is not None:
        lines.append(Aside(f"{format_count(estimate.n_measurements, 'measurement')}, {estimate.condition}"))
    if notes := [*estimate.notes, "calibrated"] if estimate.calibrated else estimate.notes:
        lines.append(Aside("; ".join(notes)))
    return lines


def _describe_published_results(estimate: Estimate) -> list[str]:
    lines: list[str] = []
    for method, result in estimate.published.items():
        unbroken = format_sex_result(result.sex, result.p_male).replace(" ", "\xa0")
        lines.append(f"{find_title(method)}: {unbroken}")
        if remark := load_methods()[method].describe(result):
            lines.append(Aside(remark))
    return lines or ["–"]


def _tabulate_unpooled_bones(assessment: Assessment) -> list[Content]:
    """List the estimate of each bone that could not be pooled with a person's others."""
    parts = [part for estimate in assessment.estimates for part in estimate.parts]
    parts.sort(key=lambda part: order_head_to_foot(part.fragments[0]))
    rows = [(part.name, format_sex_result(part.sex, part.p_male)) for part in parts]
    return [TextTable([TextColumn(), TextColumn()], rows, is_list=True)] if rows else []


def _tabulate_records(records: Sequence[Any]) -> list[Content]:
    """Tabulate records of any one kind, with a column for each declared field that one of them fills in."""
    if not records:
        return []
    record_type: type = type(records[0])
    fields = [
        field
        for field in list_fields(record_type).values()
        if not field.internal and any(getattr(record, field.name) != field.default for record in records)
    ]
    columns = [
        TextColumn(f"{field.label} ({field.scale.unit})" if field.scale.unit else field.label) for field in fields
    ]
    rows = [[field.format(getattr(record, field.name)) for field in fields] for record in records]
    return [TextTable(columns, rows)] if fields else []


def _tabulate_flags(assessment: Assessment) -> list[Content]:
    burial = assessment.burial
    rows = [("Disputed", conflict) for conflict in burial.unsettled]
    rows += [("Site", conflict) for conflict in burial.site.unsettled]
    for flag in sorted(assessment.flags, key=lambda flag: flag.dismissal is not None):
        text = f"{flag.kind.label.capitalize()}. {flag.message}"
        if flag.dismissal:
            by = f" by {flag.dismissal.by}" if flag.dismissal.by else ""
            rows.append(("Dismissed", f"{text}\nDismissed{by}: {flag.dismissal.reason or 'no reason is given.'}"))
        else:
            rows.append(("Open", text))
    rows += [("Confirmed", sentence) for _, sentence in describe_confirmations(burial)]
    return [TextTable([TextColumn(), TextColumn()], [(Strong(state), text) for state, text in rows])] if rows else []
