"""Estimates as a table that fits the terminal, and their totals."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from fieldsex.formatting import format_count, make_printable
from fieldsex.importers.tables.cells import column_letters
from fieldsex.reports.json_entries import Entry, part_text
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import METHODS, NOT_ASSESSABLE, Assessment, format_probability


def table(found: Sequence[Entry], width: int) -> tuple[list[str], list[list[str]], list[str]]:
    """Headers, rows, and the lines below them: each flag in full, and each note once under the letter in its rows."""
    marks: dict[str, str] = {}
    for note in (note for one in found for note in one["notes"]):
        marks.setdefault(note, column_letters(len(marks)).lower())
    methods = [name for name in METHODS if name not in ("cutoff", "logistic")]
    headers = ["site", "burial", "ind.", "sex", "basis", "bones", "P(male)", "condition", "n", "MNI", *methods, "see"]
    rows = [_line(one, methods, marks) for one in found]
    columns = {header: [row[at] for row in rows] for at, header in enumerate(headers)}
    below = [f"{mark}  {note}" for note, mark in marks.items()]
    if all(one["final_sex_basis"] == "estimate" for one in found):
        del columns["basis"], columns["bones"]
    else:
        below.insert(0, "bones, P(male): the estimate from the bones alone.")
    for header, cells in list(columns.items()):
        if header in ("site", "condition") and len(set(cells)) == 1 and cells[0]:
            below.insert(0, f"{header.capitalize()}: {columns.pop(header)[0]}")
        elif not any(cells) or (header in ("ind.", "MNI") and set(cells) == {"1"}):
            del columns[header]
    below += _narrow(columns, [*reversed(methods), "n", "condition", "MNI"], width)
    below += dict.fromkeys(line for one in found for line in _in_full(one))
    wrapped = [
        textwrap.fill(make_printable(line), width, subsequent_indent="   ", break_on_hyphens=False) for line in below
    ]
    return list(columns), list(map(list, zip(*columns.values(), strict=True))), wrapped


def _line(one: Entry, methods: Sequence[str], marks: Mapping[str, str]) -> list[str]:
    others = [one["published"].get(name) if name != one["method"] else None for name in methods]
    return [
        *(one["site"], one["burial"], one["individual"] or "none", one["final_sex"]),
        "" if one["final_sex"] == NOT_ASSESSABLE else one["final_sex_basis"],
        *("" if one["sex"] == NOT_ASSESSABLE else one["sex"], format_probability(one["p_male"])),
        *(one["condition"], str(one["n_measurements"]), str(one["mni"])),
        *(f"{other['sex']} {format_probability(other['p_male'])}".strip() if other else "" for other in others),
        " ".join(["!"] * bool(one["flags"]) + [marks[note] for note in one["notes"]]),
    ]


def _narrow(columns: dict[str, list[str]], spare: Sequence[str], width: int) -> list[str]:
    """Fit the table to the terminal by shortening sites' names, and then by leaving out the spare columns in turn."""
    widths = {header: max(map(len, (header, *cells))) + 2 for header, cells in columns.items()}
    over, left_out = sum(widths.values()) - 2 - width, []
    if over > 0 and "site" in columns:
        sites = set(columns["site"])
        lengths = range(max(widths["site"] - 2 - over, 12), widths["site"] - 2)
        length = next((n for n in lengths if len({_shortened(site, n) for site in sites}) == len(sites)), 0)
        if length:
            columns["site"] = [_shortened(site, length) for site in columns["site"]]
            over -= widths["site"] - 2 - length
    for header in spare:
        if over > 0 and header in columns:
            del columns[header]
            over -= widths[header]
            left_out.append(header)
    return [f"In a wider window, and with -o or --json, there is also: {', '.join(left_out)}."] * bool(left_out)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 5]}…{text[-4:]}"


def _in_full(one: Entry) -> Iterator[str]:
    name = f"{one['site']} {one['burial']}".strip()
    yield from (f"!  {name}: {flag['message']}" for flag in one["flags"])
    if one["parts"]:
        yield f"-  {name}, taken apart: {'; '.join(map(part_text, one['parts']))}."


def summary(assessments: Sequence[Assessment]) -> str:
    """Everyone in the MNI by their final sex, and what that rests on."""
    total = count_people(assessments)
    counts = {name: total.count(*SEX_GROUPS[name]) for name in ("male", "female")}
    counts |= {word: total.count(word) for word in SEX_GROUPS["unsexed"]}
    said = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "nobody"
    totals = f"{format_count(total.burials, 'burial')}: {said}; {format_count(total.open_flags, 'flag')}."
    return f"{totals}\n{total.basis}" if total.mni else totals
