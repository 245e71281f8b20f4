"""Proposed sortings and ranked pairs, as tables and as JSON."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldsex.assessment.ranked_pairs import Pair
from fieldsex.assessment.sorting import Sorting
from fieldsex.formatting import format_count
from fieldsex.records.burial import Burial, Fragment, natural_order
from fieldsex.results import format_probability


class SortingTable(NamedTuple):
    heading: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]


def tabulate_sortings(sortings: Sequence[Sorting], pairs: Sequence[Pair]) -> list[SortingTable]:
    """Return a table for each burial, and one for the pairs if there are any."""
    tables = [_tabulate_sorting(sorting) for sorting in sortings]
    if pairs:
        headers = "Burial", "Bone", "Rank", "Partner", "The sizes are"
        tables.append(SortingTable("Left-right pairs", headers, [_format_pair(pair) for pair in pairs]))
    return tables


def convert_sortings(sortings: Sequence[Sorting], pairs: Sequence[Pair]) -> dict[str, object]:
    """Return the same as one JSON object."""
    return {"burials": list(map(_convert_sorting, sortings)), "pairs": list(map(_convert_pair, pairs))}


def _tabulate_sorting(sorting: Sorting) -> SortingTable:
    rows: list[tuple[str, ...]] = []
    for (fragment, label, probability), likeliest in zip(sorting.placements, sorting.likeliest, strict=True):
        if fragment.individual:
            certainty = "as recorded"
        elif label:
            certainty = format_probability(probability)
        else:
            certainty = f"{format_probability(probability)} for {likeliest}" if likeliest else ""
        rows.append((label or ("stray" if fragment.stray else "unassigned"), fragment.name, certainty))
    rows.sort(key=lambda row: (row[0] not in sorting.individuals, natural_order(row[0])))
    heading = f"Burial {_name_burial(sorting.burial)}: {format_count(len(sorting.individuals), 'individual')}"
    if len(sorting.individuals) > 1:
        heading += ". There may be more: the probabilities assume about that many."
    return SortingTable("\n".join((heading, *sorting.notes)), ("Individual", "Fragment", "Probability"), rows)


def _format_pair(pair: Pair) -> tuple[str, ...]:
    """The bone is named only in the row of its best partner."""
    bone = (_name_burial(pair.burial), pair.fragment.name) if pair.rank == 1 else ("", "")
    elsewhere = "" if pair.partner_burial is pair.burial else f" in {pair.partner_burial.label}"
    return *bone, str(pair.rank), pair.partner.name + elsewhere, pair.verdict


def _convert_sorting(sorting: Sorting) -> dict[str, object]:
    fragments = [
        {
            **_convert_fragment(fragment),
            "individual": label or None,
            "likeliest": likeliest or None,
            "probability": round(probability, 3) if likeliest else None,
        }
        for (fragment, label, probability), likeliest in zip(sorting.placements, sorting.likeliest, strict=True)
    ]
    return {
        "site": sorting.burial.site.code,
        "burial": sorting.burial.label,
        "individuals": sorting.individuals,
        "fragments": fragments,
        "notes": sorting.notes,
    }


def _convert_pair(pair: Pair) -> dict[str, object]:
    return {
        "site": pair.burial.site.code,
        "bone": {"burial": pair.burial.label, **_convert_fragment(pair.fragment)},
        "partner": {"burial": pair.partner_burial.label, **_convert_fragment(pair.partner)},
        "rank": pair.rank,
        "bayes_factor": float(f"{pair.bayes_factor:.3g}"),
    }


def _convert_fragment(fragment: Fragment) -> dict[str, object]:
    return {"fragment": fragment.number, "source": fragment.source, "element": fragment.element, "side": fragment.side}


def _name_burial(burial: Burial) -> str:
    return f"{burial.label} ({burial.site.code})" if burial.site.code else burial.label
