"""What an unknown column may mean, ranked by its header and by whether its values fit."""

import re

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.importers.tables.header_context import OF_SHAFTS
from fieldsex.importers.tables.headers import Header, format_meaning, split_unit
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.roles import FIELD_OF_ROLE, MEASUREMENT, ONE_BONE, WEIGHT_ROLES
from fieldsex.importers.tables.row_records import parse_bone_state
from fieldsex.importers.tables.value_fit import list_sizes, measure_fit
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.header_guesses import guess_bone, guess_code, guess_measurements, guess_roles, guess_side

_LEAST_SCORE = 0.68  # of a proposal: the header's score from 0 to 1, and up to 0.3 more or less for the values


def propose_meanings(layout: Layout, column: int, proposed_roles: dict[str, int]) -> list[str]:
    """Return what an unknown column may mean, the likeliest first. `proposed_roles` gets the field, if it is one."""
    name, texts = layout.name(column), layout.list_texts(column, most=200)
    if not texts:
        return []
    for role in guess_roles(name):
        if role == "burial" and (role in layout.roles or role in proposed_roles):
            role = "individual" if re.search("suje|ske|squ|sche|esq", name.casefold()) else role
        is_label_missing = role == "burial" and layout.roles.get("burial") == layout.roles.get("individual")
        is_free = role not in proposed_roles and (role not in layout.roles or is_label_missing)
        if is_free and _could_be(role, texts, layout):
            proposed_roles[role] = column
            return [role]
    sides = {guess_side(text) for text in set(texts)}
    if sides == {"left", "right"} and "side" not in (*layout.roles, *proposed_roles):
        proposed_roles["side"] = column
        return ["side"]
    meanings = _propose_measurements(layout, column, texts, "element" in proposed_roles) or _propose_inventory(
        name, texts
    )
    is_first = not any(layout.list_texts(earlier, most=1) for earlier in range(column))
    if is_first and not meanings and "burial" not in (*layout.roles, *proposed_roles):
        proposed_roles["burial"] = column
        return ["burial"]
    return meanings


def _could_be(role: str, texts: list[str], layout: Layout) -> bool:
    """Say whether the values suit the field, where a header such as "Type" alone says little."""
    if role in ("rite", "condition", "side"):
        readable = [text for text in set(texts) if FIELD_OF_ROLE[role].scale.read(text) or guess_code(role, text)]
        return 2 * sum(text in readable for text in texts) >= len(texts)
    return role != "spit" or not layout.measures


def _propose_measurements(layout: Layout, column: int, texts: list[str], has_bone_column: bool) -> list[str]:
    """Rank the measurements that the header may mean by how well the values fit them."""
    name, unit = split_unit(layout.name(column))
    unit = (
        unit
        or layout.units.get(column, "")
        or ("cm" if layout.mentions(r"\bcm\b") and not layout.mentions(r"\bmm\b") else "")
    )
    if unit == "g" or re.search(r"[(\[]gr?[)\]]", name):
        return []
    is_weighed = not layout.roles.keys().isdisjoint(WEIGHT_ROLES)  # then a length is the longest fragment's
    if (has_bone_column or "element" in layout.roles) and not is_weighed:
        scores, _ = guess_measurements(name, "femur") if not guess_bone(name) and list_sizes(texts) else ({}, "")
        if (best := max(scores, key=scores.__getitem__, default="")) and scores[best] > 0.9:
            return [f"bone_{MEASUREMENT_TYPES[best].name.replace(' ', '_')}" + (" cm" if unit == "cm" else "")]
    scores, side = guess_measurements(name, guess_bone(layout.sheet.name))
    if any(MEASUREMENT_TYPES[key].is_score for key in scores) and texts[0][-1].isdigit():
        is_ferembach = layout.is_scored_after_ferembach
        scores = {
            key: score
            for key, score in scores.items()
            if key.startswith("ferembach") == is_ferembach or not MEASUREMENT_TYPES[key].is_score
        }
    ranked = {}
    for key, score in scores.items():
        kind, fit, own_unit = MEASUREMENT_TYPES[key], measure_fit(texts, key, unit), unit
        may_be_cm = fit is not None and fit < 0.3 and not unit and not kind.is_score and score > 0.5
        if may_be_cm and (fit_in_cm := measure_fit(texts, key, "cm") or 0) > 0.7:
            fit, own_unit = fit_in_cm - 0.1, "cm"
        is_unlikely = (fit or 0) <= 0.7 or score < 0.75 if kind.is_score else not list_sizes(texts)
        if is_unlikely:
            continue
        total = score + (0 if fit is None else 0.6 * fit - 0.3) + (0.02 if kind.usual else 0)
        if kind.name == "diaphysis length":  # which has no range to fit, so that the title decides
            total += 0.35 if layout.mentions(OF_SHAFTS) else 0
        if total >= _LEAST_SCORE:
            own_side = side if ELEMENTS[kind.element].paired else ""
            ranked[format_meaning(Header(MEASUREMENT, key, own_side, own_unit))] = total
    return sorted(ranked, key=lambda meaning: -ranked[meaning])[:4]


def _propose_inventory(name: str, texts: list[str]) -> list[str]:
    """Propose an inventory for a bone's name over ticks, such as 1 and 0."""
    named = parse_bone(name.replace(".", " ")) if all(map(parse_bone_state, set(texts))) else None
    bone = Bone(named.element, named.side) if named and not named.landmarks else None  # type: ignore[arg-type]
    return [f"{ONE_BONE} {bone.key}"] if bone and bone.key in BONES else []


def drop_repeated_proposals(layout: Layout, proposals: dict[int, list[str]]) -> None:
    """Propose nothing for a column whose likeliest meaning another column has. The next one would be a wild guess."""
    taken = {format_meaning(header._replace(unit="")) for header in layout.measures.values()}
    for column, meanings in proposals.items():
        if meanings and meanings[0].removesuffix(" cm") in taken:
            proposals[column] = []
        taken.update(meaning.removesuffix(" cm") for meaning in proposals[column][:1])


def propose_centimetres(layout: Layout, column: int, texts: list[str]) -> list[str]:
    """Propose centimetres for a known measurement whose values are all a tenth of what they should be."""
    header = layout.measures.get(column)
    if not header or header.unit or header.lacks_bone or column in layout.confirmed or len(texts) < 2:
        return []
    kind = MEASUREMENT_TYPES[header.key]
    if kind.is_score or kind.section or kind.evidence == "child_age" or measure_fit(texts, kind.key) != 0:
        return []
    is_in_cm = (measure_fit(texts, kind.key, "cm") or 0) >= 0.8
    return [format_meaning(header._replace(unit="cm")), f"{format_meaning(header)} mm"] if is_in_cm else []
