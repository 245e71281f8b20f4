"""Building one burial's individuals from its rows."""

from collections import Counter

from fieldsex.importers.tables.agreement import collect_agreed_fields
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import INDIVIDUAL_FIELDS
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.parsing.hints import find_child_words
from fieldsex.records.burial import (
    FIRST_OF_SECOND,
    UNNAMED,
    Individual,
    Rite,
)

_PERSON_ROLES = frozenset({"age", *INDIVIDUAL_FIELDS})


def build_individuals(rows: list[TableRow], rite: Rite, remarks: Remarks) -> tuple[Individual, ...]:
    """Build a burial's individuals. What one of a person's rows gives holds for them all.

    Ages that differ stay with the fragments.
    """
    individuals = []
    for label, own_rows in _group_rows_by_person(rows, rite, remarks).items():
        ages = {row.facts["age"] for row in own_rows if "age" in row.facts}
        age = ages.pop() if len(ages) == 1 else ""
        for row in own_rows:
            if age:
                row.facts.pop("age", None)
            elif "age" in row.facts and not row.has_bone:
                row.facts["element"] = "unidentified"  # which carries the age, so that it still counts
        fields = collect_agreed_fields(own_rows, INDIVIDUAL_FIELDS, remarks)
        about = [row for row in rows if names_person(row) and row.facts["individual"] == label]
        notes = (note for row in about if not is_about_one_bone(row) for note in row.notes)
        is_unnamed = any("individual" not in row.facts for row in own_rows)
        individuals.append(
            Individual(label, age, note="; ".join(dict.fromkeys(notes)), id=UNNAMED if is_unnamed else "", **fields)
        )
    return tuple(individuals)


def _group_rows_by_person(rows: list[TableRow], rite: Rite, remarks: Remarks) -> dict[str, list[TableRow]]:
    """Return the rows that describe each individual. A row that names nobody describes the only one, if it can."""
    people: dict[str, list[TableRow]] = {row.facts["individual"]: [] for row in rows if names_person(row)}
    only_person = "" if len(people) > 1 or rite == "disarticulated" else next(iter(people), "1")
    for row in (row for row in rows if not _PERSON_ROLES.isdisjoint(row.facts)):
        label = row.facts.get("individual") or (
            only_person if only_person not in FIRST_OF_SECOND or not row.has_bone else ""
        )
        if label and row.facts.keys().isdisjoint(("stray", "species")):
            people.setdefault(label, []).append(row)
            continue
        for role in INDIVIDUAL_FIELDS if row.has_bone else ("age", *INDIVIDUAL_FIELDS):  # a bone keeps its own age
            if role in row.facts:
                row.add_fact_to_notes(role)
                remarks.add(f"{row.title}: the {role} of no one individual was kept as a note", row.place)
    return people


def number_people(rows: list[TableRow], table_groups: dict[str, str], remarks: Remarks) -> None:
    """Number the individuals of a grave that repeats in a table with one row for each person."""
    people = [(row, table_groups.get(row.title, "")) for row in rows if row.is_person]
    totals, seen = Counter(group for _, group in people), Counter[str]()
    if max(totals.values(), default=0) > 1:
        remarks.add("Each row is a person, so these burials hold several", quote(rows[0].facts["burial"]))
        for row, group in people:
            if totals[group] > 1:
                seen[group] += 1
                row.facts["individual"] = str(seen[group])


def fill_blank_ages(rows: list[TableRow], rite: Rite, age: str) -> None:
    """Give the age to the bones of each person whose rows give no age and do not speak of a child."""
    rows_with_age = [row for row in rows if "species" not in row.facts and _tells_age(row)]
    aged_people = {row.facts.get("individual", "") for row in rows_with_age}
    for row in rows:
        label = row.facts.get("individual", "")
        if rite == "disarticulated" and not label or "stray" in row.facts:
            has_age = row in rows_with_age
        else:
            has_age = label in aged_people or "" in aged_people or (bool(aged_people) and not label)
        if row.has_bone and not has_age and "species" not in row.facts:
            row.facts["age"] = age


def _tells_age(row: TableRow) -> bool:
    """Say whether the row gives an age, or its notes speak of a child."""
    return age_span(row.facts.get("age", "")) != ANY_AGE or bool(find_child_words("; ".join(row.notes)))


def names_person(row: TableRow) -> bool:
    """Say whether the row is about a named individual, and not about an animal."""
    return "individual" in row.facts and "species" not in row.facts


def is_about_one_bone(row: TableRow) -> bool:
    """Say whether the row's notes go to a fragment."""
    if "species" in row.facts:
        return row.has_bone
    named = row.facts.get("element")
    return bool(named) and (not row.bones or any(element == named for element, _ in row.bones))
