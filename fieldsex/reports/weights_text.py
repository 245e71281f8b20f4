"""A cremation's weights by spit, with one row of totals and the shares."""

from collections.abc import Sequence

from fieldsex.records.burial import natural_order
from fieldsex.records.cremation import Weights
from fieldsex.records.weight_sums import (
    BODY_REGIONS,
    SIEVE_FRACTIONS,
    WeightSum,
    compute_total_weight,
    split_whole_and_spits,
    sum_burial_weights,
)
from fieldsex.reports.content import Aside, Content, Strong, TextColumn, TextTable, describe_other_fields
from fieldsex.reports.phrases import format_number

_WORDED_FIELDS = {"spit", *SIEVE_FRACTIONS, *BODY_REGIONS, "longest_fragment", "total", "under_2", "unidentified"}
_LEAST_SIEVED_SHARE = 0.95  # of the total: sieving loses a little dust
_GROUPS = (SIEVE_FRACTIONS, BODY_REGIONS)
_TITLES = (*SIEVE_FRACTIONS.values(), "Total", *BODY_REGIONS.values(), "Longest")


def describe_weights(weights: Sequence[Weights]) -> list[Content]:
    """Tabulate the spits and the total. A weight given for the whole burial takes the place of its spits' sum."""
    if not weights:
        return []
    spits = sorted(split_whole_and_spits(weights)[1], key=lambda row: natural_order(row.spit))
    rows = [[spit.spit, *_format_weights([spit])] for spit in spits]
    total_row: list[str] = [Strong("All"), *_format_weights(weights)]
    fractions, regions = ([sum_burial_weights(weights, [name]) for name in names] for names in _GROUPS)
    is_partial = _is_partly_sieved(weights)
    shares = [*([""] * len(fractions) if is_partial else _format_shares(fractions)), "", *_format_shares(regions), ""]
    share_rows: list[list[str]] = [[Aside(cell) for cell in ("share", *shares)]] if any(shares) else []
    cells = [cell for row in (*rows, total_row) for cell in row[1:-1]]
    notes = _describe_identified_share(weights)
    if is_partial:
        notes.append("The sieve fractions do not cover the whole burial, so their shares are not given.")
    if "–" in cells:
        notes.append("– not weighed.")
    if any(cell.startswith("≥") for cell in cells):
        notes.append("≥ at least.")
    if "–" in cells and share_rows:
        notes.append("Shares are of what was weighed.")
    columns = [TextColumn("Spit"), *(TextColumn(title, "numbers") for title in _TITLES)]
    body, totals = (rows, [total_row, *share_rows]) if rows else ([total_row], share_rows)
    others = [
        f"{f'Spit {row.spit}' if row.spit else 'Whole burial'}: {details}"
        for row in weights
        if (details := "; ".join(describe_other_fields(row, _WORDED_FIELDS)))
    ]
    return [TextTable(columns, body, totals, note=" ".join(notes)), *others]


def _is_partly_sieved(weights: Sequence[Weights]) -> bool:
    """Say whether the fractions are of different amounts of bone, or fall short of a total that was weighed whole."""
    whole, _ = split_whole_and_spits(weights)
    weighed = [name for name in SIEVE_FRACTIONS if sum_burial_weights(weights, [name]).grams is not None]
    given_for_whole = {any(getattr(row, name) is not None for row in whole) for name in weighed}
    sieved, total = sum_burial_weights(weights, SIEVE_FRACTIONS).grams, compute_total_weight(weights).grams
    return len(given_for_whole) > 1 or bool(sieved and total and sieved < _LEAST_SIEVED_SHARE * total)


def _describe_identified_share(weights: Sequence[Weights]) -> list[str]:
    total, identified = compute_total_weight(weights), sum_burial_weights(weights, BODY_REGIONS)
    sentences = []
    if identified.grams is not None:
        share = f", {identified.grams / total.grams:.0%} of the total" if total.grams and total.complete else ""
        sentences.append(f"Identified: {_format_grams(WeightSum(identified.grams, True))}\xa0g{share}.")
    for name, words in (("unidentified", "Unidentified"), ("under_2", "Residue under 2 mm, not in the total")):
        if (weighed := sum_burial_weights(weights, [name])).grams is not None:
            sentences.append(f"{words}: {_format_grams(weighed)}\xa0g.")
    return sentences


def _format_weights(weights: Sequence[Weights]) -> list[str]:
    """Return the cells under `_TITLES` for these rows together."""
    fractions, regions = ([sum_burial_weights(weights, [name]) for name in names] for names in _GROUPS)
    longest = max((row.longest_fragment for row in weights if row.longest_fragment is not None), default=None)
    if len(weights) > 1 and _is_partly_sieved(weights):  # what is added up from the spits is then a lower bound
        whole, _ = split_whole_and_spits(weights)
        fractions = [
            total._replace(complete=sum_burial_weights(whole, [name]).complete)
            for name, total in zip(SIEVE_FRACTIONS, fractions, strict=True)
        ]
    sums = (*fractions, compute_total_weight(weights), *regions)
    return [*map(_format_grams, sums), "–" if longest is None else f"{longest:.0f} mm"]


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
