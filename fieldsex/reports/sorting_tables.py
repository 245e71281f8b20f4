"""Proposed sortings and ranked pairs, as tables and as JSON."""

from collections.abc import Iterator, Sequence

from fieldsex.assessment.ranked_pairs import Pair
from fieldsex.assessment.sorting import Sorting
from fieldsex.formatting import format_count
from fieldsex.records.burial import Burial, Fragment, natural_order
from fieldsex.results import format_probability

Table = list[tuple[str, ...]]  # the headers, then the rows


def sorting_sections(sortings: Sequence[Sorting], pairs: Sequence[Pair]) -> Iterator[tuple[str, Table]]:
    """A heading and a table for each burial, and one for the pairs."""
    for sorting in sortings:
        people, table = len(sorting.individuals), []
        for (fragment, label, probability), likeliest in zip(sorting.placements, sorting.likeliest, strict=True):
            lean = f"{format_probability(probability)} for {likeliest}" if likeliest else ""
            how = "as recorded" if fragment.individual else format_probability(probability) if label else lean
            table.append((label or ("stray" if fragment.stray else "unassigned"), fragment.name, how))
        table.sort(key=lambda row: (row[0] not in sorting.individuals, natural_order(row[0])))
        heading = f"Burial {_title(sorting.burial)}: {format_count(people, 'individual')}"
        heading += ". There may be more: the probabilities assume about that many." * (people > 1)
        yield "\n".join((heading, *sorting.notes)), [("Individual", "Fragment", "Probability"), *table]
    if pairs:
        rows: Table = [("Burial", "Bone", "Rank", "Partner", "The sizes are")]
        for pair in pairs:
            bone = (_title(pair.burial), pair.fragment.name) if pair.rank == 1 else ("", "")
            elsewhere = f" in {pair.partner_burial.label}" * (pair.partner_burial is not pair.burial)
            rows.append((*bone, str(pair.rank), pair.partner.name + elsewhere, pair.verdict))
        yield "Left-right pairs", rows


def sorting_json(sortings: Sequence[Sorting], pairs: Sequence[Pair]) -> dict[str, object]:
    burials = [
        {
            "site": sorting.burial.site.code,
            "burial": sorting.burial.label,
            "individuals": sorting.individuals,
            "fragments": [
                _fragment(fragment)
                | {"individual": label or None, "likeliest": best or None, "probability": round(p, 3) if best else None}
                for (fragment, label, p), best in zip(sorting.placements, sorting.likeliest, strict=True)
            ],
            "notes": sorting.notes,
        }
        for sorting in sortings
    ]
    ranked = [
        {
            "site": pair.burial.site.code,
            "bone": {"burial": pair.burial.label} | _fragment(pair.fragment),
            "partner": {"burial": pair.partner_burial.label} | _fragment(pair.partner),
            "rank": pair.rank,
            "bayes_factor": float(f"{pair.bayes_factor:.3g}"),
        }
        for pair in pairs
    ]
    return {"burials": burials, "pairs": ranked}


def _fragment(fragment: Fragment) -> dict[str, object]:
    return {"fragment": fragment.number, "source": fragment.source, "element": fragment.element, "side": fragment.side}


def _title(burial: Burial) -> str:
    return f"{burial.label} ({burial.site.code})" if burial.site.code else burial.label
