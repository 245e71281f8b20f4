"""Rows gathered into burials, with their individuals, weights and context."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import cast

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.fragments import fragments_of
from fieldsex.importers.tables.headers import CONTEXT
from fieldsex.importers.tables.remarks import Remarks, quoted
from fieldsex.importers.tables.rows import TableRow
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.parsing.hints import find_child_words
from fieldsex.records.burial import (
    CONDITION_OF_RITE,
    FIRST_OF_SECOND,
    UNNAMED,
    Burial,
    Condition,
    Individual,
    Rite,
    Weights,
)
from fieldsex.records.site import Site


class ConditionNeeded(FieldsexError):
    """Nothing says whether measured bone is burnt, and its size never decides that."""


def gather(tables: Sequence[Sequence[TableRow]], condition: str, age: str, remarks: Remarks) -> list[Burial]:
    """The burials in the order of their first rows. Each row learns its burial's place and its fragments.

    `condition` and `age` serve where the rows say nothing.
    """
    every = [row for rows in tables for row in rows]
    _one_spelling(every, remarks)
    _lend_sites(every, remarks)
    groups: dict[tuple[str, str], list[TableRow]] = defaultdict(list)
    regions = defaultdict(set)
    for row in every:
        groups[row.facts.get("site", ""), row.facts["burial"]].append(row)
        if "region" in row.facts:
            regions[row.facts.get("site", "")].add(row.facts["region"])
    _name_likes(groups, remarks)
    kinds, site_of, burials = _kinds(tables), cache(Site), list[Burial]()
    for (code, label), rows in groups.items():
        region = min(regions[code]) if len(regions[code]) == 1 else _agreed(rows, "region", remarks)
        for row in rows:
            row.burial = len(burials)
        burials.append(_burial(label, site_of(code, region=region), rows, kinds, condition, age, remarks))
    return burials


def _loosely(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _one_spelling(rows: list[TableRow], remarks: Remarks) -> None:
    """NARDE and Narde are one site, under its commonest spelling."""
    counts, usual = Counter(row.facts["site"] for row in rows if "site" in row.facts), dict[str, str]()
    for code in sorted(counts, key=lambda code: (counts[code], not code.endswith("."), code), reverse=True):
        usual.setdefault(_loosely(code), code)
    if len(usual) == len(counts):
        return
    for row in rows:
        if "site" in row.facts and (code := usual[_loosely(row.facts["site"])]) != row.facts["site"]:
            remarks.add(f"Other spellings of the site {quoted(code)} were read as that", quoted(row.facts["site"]))
            row.facts["site"] = code


def _name_likes(names: Iterable[tuple[str, str]], remarks: Remarks) -> None:
    first: dict[tuple[str, str], str] = {}
    for code, label in names:
        if (other := first.setdefault((code, _loosely(label)), label)) != label:
            remarks.add(
                "Labels that are nearly the same were read as two burials", f"{quoted(other)} and {quoted(label)}"
            )


def _lend_sites(rows: list[TableRow], remarks: Remarks) -> None:
    """A scan, or a row with no site, joins the burial of that label if only one site has it."""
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
            remarks.add("Burials with no site joined the one of the same label", quoted(row.facts["burial"]))


def _kinds(tables: Sequence[Sequence[TableRow]]) -> dict[str, str]:
    """For each table, the first with any of the same measurements. A grave in both of those has two people."""
    if len(tables) == 1:
        return {}
    first: dict[tuple[str, str], str] = {}
    kinds = {}
    for rows in (rows for rows in tables if rows and any(row.is_person for row in rows)):
        keys = sorted({(take.key, side) for row in rows for (_, side), takes in row.bones.items() for take in takes})
        kinds[rows[0].title] = kind = next((first[key] for key in keys if key in first), rows[0].title)
        first |= {key: kind for key in keys if key not in first}
    return kinds


def _burial(
    label: str, site: Site, rows: list[TableRow], kinds: dict[str, str], given: str, age: str, remarks: Remarks
) -> Burial:
    rite = cast(Rite, _agreed(rows, "rite", remarks))
    for row in rows:
        facts = row.facts
        by_rite = CONDITION_OF_RITE.get(cast(Rite, facts.get("rite", rite)))
        row.implied = cast(Condition, given) or row.implied
        if condition := facts.get("condition") or by_rite:
            facts["condition"] = condition
        elif row.bones and not row.implied and "species" not in facts:
            raise ConditionNeeded(
                f"{row.title}, {row.place}: nothing says whether the bone of burial {quoted(label)} is burnt.",
                "Add a condition or rite column, or give --condition with unburnt, charred or calcined.",
            )
    if len(rows) > 1:
        if rite != "disarticulated":
            _number_people(rows, kinds, remarks)
        if len({row.title for row in rows if not row.scan}) > 1:
            remarks.add("Rows of one burial in several sheets or files were added up", quoted(label))
    if age:
        _fill_blank_ages(rows, rite, age)
    weights = _weights(rows, remarks) if any(row.grams for row in rows) else ()
    context = {name: _agreed(rows, name, remarks) for name in CONTEXT if any(name in row.facts for row in rows)}
    individuals = _individuals(rows, rite, remarks)
    fragments = fragments_of(rows, rite, remarks)
    notes = (note for row in rows if not _is_of_one_bone(row) and not _names_person(row) for note in row.notes)
    return Burial(label, fragments, site, rite, individuals, weights, notes="; ".join(dict.fromkeys(notes)), **context)  # type: ignore[arg-type]


def _fill_blank_ages(rows: list[TableRow], rite: Rite, age: str) -> None:
    """Give the age to the bones of whom no row gives an age, and no note says that they are a child's."""
    telling = [row for row in rows if "species" not in row.facts and _tells_age(row)]
    told = {row.facts.get("individual", "") for row in telling}
    for row in rows:
        label = row.facts.get("individual", "")
        if rite == "disarticulated" and not label or "stray" in row.facts:
            is_told = row in telling
        else:
            is_told = label in told or "" in told or (bool(told) and not label)
        if row.has_bone and not is_told and "species" not in row.facts:
            row.facts["age"] = age


def _tells_age(row: TableRow) -> bool:
    return age_span(row.facts.get("age", "")) != ANY_AGE or bool(find_child_words("; ".join(row.notes)))


def _names_person(row: TableRow) -> bool:
    return "individual" in row.facts and "species" not in row.facts


def _is_of_one_bone(row: TableRow) -> bool:
    """Say whether the row's notes go to a fragment."""
    if "species" in row.facts:
        return row.has_bone
    named = row.facts.get("element")
    return bool(named) and (not row.bones or any(element == named for element, _ in row.bones))


def _agreed(rows: Sequence[TableRow], role: str, remarks: Remarks) -> str:
    """What the rows say, if those that say anything agree. Otherwise each keeps its own as a note."""
    if len(rows) == 1:
        return rows[0].facts.get(role, "")
    saying = [row for row in rows if role in row.facts]
    if len({row.facts[role] for row in saying}) > 1:
        remarks.add(f"The {role} differs between rows, and was left blank, in burial", quoted(rows[0].facts["burial"]))
        for row in saying:
            row.notes.append(f"{role}: {row.facts[role]}")
        return ""
    return saying[0].facts[role] if saying else ""


def _number_people(rows: list[TableRow], kinds: dict[str, str], remarks: Remarks) -> None:
    """Where each row is a person, a grave that repeats has a second individual."""
    people = [(row, kinds.get(row.title, "")) for row in rows if row.is_person]
    totals, seen = Counter(kind for _, kind in people), Counter[str]()
    if max(totals.values(), default=0) > 1:
        remarks.add("Each row is a person, so these burials hold several", quoted(rows[0].facts["burial"]))
        for row, kind in people:
            if totals[kind] > 1:
                seen[kind] += 1
                row.facts["individual"] = str(seen[kind])


def _people(rows: list[TableRow], rite: Rite, remarks: Remarks) -> dict[str, list[TableRow]]:
    """The rows that speak of each individual. One that names nobody speaks of the only individual, if it can."""
    people: dict[str, list[TableRow]] = {row.facts["individual"]: [] for row in rows if _names_person(row)}
    only = "" if len(people) > 1 or rite == "disarticulated" else next(iter(people), "1")
    for row in (row for row in rows if "age" in row.facts or "sex" in row.facts):
        label = row.facts.get("individual") or (only if only not in FIRST_OF_SECOND or not row.has_bone else "")
        if label and row.facts.keys().isdisjoint(("stray", "species")):
            people.setdefault(label, []).append(row)
            continue
        for role in ("sex",) if row.has_bone else ("age", "sex"):
            if role in row.facts:
                row.notes.append(f"{role}: {row.facts[role]}")
                remarks.add(f"{row.title}: the {role} of no one individual was kept as a note", row.place)
    return people


def _individuals(rows: list[TableRow], rite: Rite, remarks: Remarks) -> tuple[Individual, ...]:
    """An age or a sex given in one of a person's rows holds for them all. Ages that differ stay with the fragments."""
    found = []
    for label, own in _people(rows, rite, remarks).items():
        ages = {row.facts["age"] for row in own if "age" in row.facts}
        age = ages.pop() if len(ages) == 1 else ""
        for row in own:
            if age:
                row.facts.pop("age", None)
            elif "age" in row.facts and not row.has_bone:
                row.facts["element"] = "unidentified"  # which carries the age, so that it still counts
        sex = _agreed(own, "sex", remarks)
        about = [row for row in rows if _names_person(row) and row.facts["individual"] == label]
        notes = (note for row in about if not _is_of_one_bone(row) for note in row.notes)
        is_unnamed = any("individual" not in row.facts for row in own)
        found.append(
            Individual(label, age, sex, note="; ".join(dict.fromkeys(notes)), id=UNNAMED if is_unnamed else "")
        )
    return tuple(found)


def _weights(rows: list[TableRow], remarks: Remarks) -> tuple[Weights, ...]:
    spits: dict[str, dict[str, dict[float, TableRow]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        for name, grams in row.grams.items():
            if name != "weight":
                spits[row.facts.get("spit", "")][name][grams] = row
            elif "element" not in row.facts:
                row.notes.append(f"weight: {grams:g}")
    for names in spits.values():
        for name in [name for name, given in names.items() if len(given) > 1]:
            for grams, row in names.pop(name).items():
                row.notes.append(f"{name}: {grams:g}")
                remarks.add(f"{row.title}: different weights for one burial and spit were kept as notes", row.place)
    return tuple(
        Weights(spit, **{name: min(given) for name, given in names.items()})  # type: ignore[arg-type]
        for spit, names in spits.items()
        if names
    )
