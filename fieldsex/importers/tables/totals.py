"""Finding the rows that sum up a table, so that its mean is not sexed as a person."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from fieldsex.importers.tables.cells import Cell, cell_text, read_size
from fieldsex.importers.tables.roles import BURIAL_NAMES, MEASUREMENT, WEIGHT_ROLES
from fieldsex.parsing.words import normalise_name

_STATISTIC = re.compile(
    "totals?|grandtotal|subtotal|totale|sum|summe|gesamt|mean|average|avg|mittelwert|media|moyenne|median"
    "|count|n|standarddeviation|stdev|stddev|std|sd|minimum|min|maximum|max"
)
_QUALIFIER = re.compile(r"\b(fe)?males?\b|\(.*", re.IGNORECASE)  # as in "Female mean" and "Mean (mm)"


def find_totals(rows: Mapping[int, Sequence[Cell]], roles: Sequence[str]) -> dict[int, str]:
    """Return each row that sums up others, by its index, with its caption."""
    labels = [roles.index(name) for name in BURIAL_NAMES if name in roles]
    parts = [column for column, role in enumerate(roles) if role in ("spit", "element")]
    sites = [column for column, role in enumerate(roles) if role == "site"]
    amounts = [column for column, role in enumerate(roles) if role in (MEASUREMENT, *WEIGHT_ROLES)]
    captions = {index: caption for index, row in rows.items() if (caption := _find_caption(row, labels, parts, sites))}
    records = [index for index in rows if index not in captions]
    last = next((index for index in reversed(records) if any(read_size(rows[index][column]) for column in amounts)), -1)
    # In the middle of a table, and away from other totals, N is the grave after M.
    totals = {
        index: caption
        for index, caption in captions.items()
        if _name_statistic(caption) != "n" or index > last or index - 1 in captions or index + 1 in captions
    }
    if labels and last >= 0 and _is_bare_total(rows[last], [rows[index] for index in records if index < last], amounts):
        totals[last] = ""
    return dict(sorted(totals.items()))


def _find_caption(row: Sequence[Cell], labels: Sequence[int], parts: Sequence[int], sites: Sequence[int]) -> str:
    """Return the cell that calls the row a statistic, or a blank. In a row with no label, it may be any cell."""
    for column in parts:
        if len(_name_statistic(row[column])) > 2:
            return cell_text(row[column])
    for column in sites:
        if "total" in _name_statistic(row[column]):
            return cell_text(row[column])
    candidates = [row[column] for column in labels if row[column] != ""][:1] or row
    return next((cell for cell in candidates if isinstance(cell, str) and cell and _name_statistic(cell)), "")


@lru_cache(maxsize=1024)
def _name_statistic(cell: Cell) -> str:
    """Return the statistic that the cell names, such as "mean", or a blank."""
    name = normalise_name(_QUALIFIER.sub("", cell)) if isinstance(cell, str) else ""
    return name if _STATISTIC.fullmatch(name) else ""


def _is_bare_total(row: Sequence[Cell], above: Sequence[Sequence[Cell]], amounts: Sequence[int]) -> bool:
    """Say whether a row holds nothing but the sums or means of its columns, as Excel's AutoSum leaves them.

    It has no label, so it would otherwise be added to the burial above it.
    """
    filled = [column for column, cell in enumerate(row) if cell != ""]
    if len(above) < 3 or not set(filled) <= set(amounts):
        return False
    tolerance = 0.051 if len(filled) > 1 else 0.0051  # one rounded value may equal the mean by chance
    for column in filled:
        value, values = read_size(row[column]), [size for other in above if (size := read_size(other[column]))]
        if len(values) < 2 or min(abs(sum(values) - value), abs(sum(values) / len(values) - value)) >= tolerance:
            return False
    return True
