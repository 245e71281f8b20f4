"""Gathering rows into burials, each with its site, its weights and its other fields."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.agreement import collect_agreed_fields, find_agreed_value
from fieldsex.importers.tables.burial_people import (
    build_individuals,
    fill_blank_ages,
    is_about_one_bone,
    names_person,
    number_people,
)
from fieldsex.importers.tables.fragments import build_fragments
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import BURIAL_FIELDS
from fieldsex.importers.tables.row_records import build_row_records
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.progress import Progress
from fieldsex.records.burial import (
    CONDITION_OF_RITE,
    Burial,
    Weights,
)
from fieldsex.records.site import Site


class ConditionNeeded(FieldsexError):
    """Nothing says whether measured bone is burnt, and its size never decides that."""


def gather_burials(
    tables: Sequence[Sequence[TableRow]], condition: str, age: str, remarks: Remarks, progress: Progress = None
) -> list[Burial]:
    """Return the burials in the order of their first rows, and fill in each row's `burial` and `fragments`.

    `condition` and `age` apply where the rows say nothing.
    """
    all_rows = [row for rows in tables for row in rows]
    _unify_site_spellings(all_rows, remarks)
    _fill_in_sites(all_rows, remarks)
    groups: dict[tuple[str, str], list[TableRow]] = defaultdict(list)
    regions = defaultdict(set)
    for row in all_rows:
        groups[row.facts.get("site", ""), row.facts["burial"]].append(row)
        if "region" in row.facts:
            regions[row.facts.get("site", "")].add(row.facts["region"])
    _report_similar_labels(groups, remarks)
    table_groups, make_site, burials = _group_similar_tables(tables), cache(Site), list[Burial]()
    for (code, label), rows in groups.items():
        region = min(regions[code]) if len(regions[code]) == 1 else find_agreed_value(rows, "region", remarks) or ""
        burial = _build_burial(label, make_site(code, region=region), rows, table_groups, condition, age, remarks)
        for row in rows:
            row.burial = len(burials)
            row.bones.clear()  # its fragments hold them now
        burials.append(burial)
        if progress and len(burials) % 1000 == 0:
            progress(len(burials), len(groups))
    return burials


def _normalise_label(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _unify_site_spellings(rows: list[TableRow], remarks: Remarks) -> None:
    """Make NARDE and Narde one site, under its commonest spelling."""
    counts, usual = Counter(row.facts["site"] for row in rows if "site" in row.facts), dict[str, str]()
    for code in sorted(counts, key=lambda code: (counts[code], not code.endswith("."), code), reverse=True):
        usual.setdefault(_normalise_label(code), code)
    if len(usual) == len(counts):
        return
    for row in rows:
        if "site" in row.facts and (code := usual[_normalise_label(row.facts["site"])]) != row.facts["site"]:
            remarks.add(f"Other spellings of the site {quote(code)} were read as that", quote(row.facts["site"]))
            row.facts["site"] = code


def _report_similar_labels(names: Iterable[tuple[str, str]], remarks: Remarks) -> None:
    """Remark on labels such as 12a and 12A, which stay two burials."""
    first: dict[tuple[str, str], str] = {}
    for code, label in names:
        if (other := first.setdefault((code, _normalise_label(label)), label)) != label:
            remarks.add(
                "Labels that are nearly the same were read as two burials", f"{quote(other)} and {quote(label)}"
            )


def _fill_in_sites(rows: list[TableRow], remarks: Remarks) -> None:
    """Let a scan, or a row with no site, join the burial of its label if only one site has that label."""
    siteless = [row for row in rows if "site" not in row.facts]
    if len(siteless) in (0, len(rows)):
        return
    sites = defaultdict(set)
    for row in rows:
        if "site" in row.facts:
            sites[row.facts["burial"]].add(row.facts["site"])
    for row in siteless:
        if len(found := sites[row.facts["burial"]]) == 1:
            row.facts["site"] = min(found)
            remarks.add("Burials with no site joined the one of the same label", quote(row.facts["burial"]))


def _group_similar_tables(tables: Sequence[Sequence[TableRow]]) -> dict[str, str]:
    """Map each table's title to that of the first table with any of the same measurements.

    A grave in two tables of one group holds two people. In tables of different groups, its rows add up to one.
    """
    if len(tables) == 1:
        return {}
    first: dict[tuple[str, str], str] = {}
    table_groups = {}
    for rows in (rows for rows in tables if rows and any(row.is_person for row in rows)):
        keys = sorted({(take.key, side) for row in rows for (_, side), takes in row.bones.items() for take in takes})
        table_groups[rows[0].title] = group = next((first[key] for key in keys if key in first), rows[0].title)
        first |= {key: group for key in keys if key not in first}
    return table_groups


def _build_burial(
    label: str,
    site: Site,
    rows: list[TableRow],
    table_groups: dict[str, str],
    given_condition: str,
    age: str,
    remarks: Remarks,
) -> Burial:
    """Build a burial from all of its rows."""
    rite: Any = find_agreed_value(rows, "rite", remarks) or ""
    for row in rows:
        facts = row.facts
        by_rite = CONDITION_OF_RITE.get(facts.get("rite", rite))
        row.implied_condition = given_condition or row.implied_condition
        if condition := facts.get("condition") or by_rite:
            facts["condition"] = condition
        elif row.bones and not row.implied_condition and "species" not in facts:
            raise ConditionNeeded(
                f"{row.title}, {row.place}: nothing says whether the bone of burial {quote(label)} is burnt.",
                "Add a condition or rite column, or give --condition with unburnt, charred or calcined.",
            )
    if len(rows) > 1:
        if rite != "disarticulated":
            number_people(rows, table_groups, remarks)
        if len({row.title for row in rows if not row.scan}) > 1:
            remarks.add("Rows of one burial in several sheets or files were added up", quote(label))
    if age:
        fill_blank_ages(rows, rite, age)
    weights = _build_weights(rows, remarks) if any(row.grams for row in rows) else ()
    fields = collect_agreed_fields(rows, BURIAL_FIELDS, remarks)
    fields |= build_row_records(rows, remarks)
    individuals = build_individuals(rows, rite, remarks)
    fragments = build_fragments(rows, rite, remarks)
    noted = [row for row in rows if row.notes]
    notes = (note for row in noted if not is_about_one_bone(row) and not names_person(row) for note in row.notes)
    return Burial(label, fragments, site, rite, individuals, weights, notes="; ".join(dict.fromkeys(notes)), **fields)


def _build_weights(rows: list[TableRow], remarks: Remarks) -> tuple[Weights, ...]:
    """Build the weights of each spit. Two different values for one weight both become notes."""
    spits: dict[str, dict[str, dict[float, TableRow]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        for name, grams in row.grams.items():
            if name != "weight":
                spits[row.facts.get("spit", "")][name][grams] = row
            elif "element" not in row.facts:
                row.notes.append(f"weight: {grams:g}")
    for names in spits.values():
        for name in [name for name, given_values in names.items() if len(given_values) > 1]:
            for grams, row in names.pop(name).items():
                row.notes.append(f"{name}: {grams:g}")
                remarks.add(f"{row.title}: different weights for one burial and spit were kept as notes", row.place)
    return tuple(
        Weights(spit, **{name: min(given_values) for name, given_values in names.items()})  # type: ignore[arg-type]
        for spit, names in spits.items()
        if names
    )
