"""The blank recording sheet, with definitions and validation."""

from pathlib import Path
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MeasurementType
from fieldsex.assessment import find_curve
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.records.burial import CONDITIONS, RITES, Weights
from fieldsex.records.fields import list_fields
from fieldsex.records.observations import find_scale
from fieldsex.reports.excel.writer import SheetContent, add_sheet, create_workbook
from fieldsex.reports.overwriting import check_replaceable

_LAST_ROW = 20_000
_COLUMN_HELP = {
    "site": "The site's code or name.",
    "burial": "The grave's label. Rows with one site and burial add up.",
    "individual": "Only where the burial holds several people: 1, 2 and so on.",
    "rite": "A cremation's bone is taken as calcined, and an inhumation's as unburnt.",
    "condition": "Only where the rite does not settle it. Charred bone is not scored.",
    "side": "Use one row for each side. Leave it blank where the side is not known.",
    "age": "A class (perinate, infant, child, adolescent, adult) or years (30-40, 50+). Only adults are scored.",
    "sex": "Only where it is known by other means. The person is counted under it; their estimate ignores it.",
    "fragment": "The number on the bag, if there is one.",
    "element": "Needed only for a fragment with no measurement.",
    "landmarks": "Those present on that fragment, such as: head, upper shaft. They set the number of people.",
    "spit": "The level within the urn or deposit.",
    "notes": "Anything else.",
}
_CHOICES: dict[str, Any] = {
    "rite": list(RITES),
    "condition": list(CONDITIONS),
    "side": ["left", "right"],
    "sex": ["M", "F"],
    "element": f"=bones!$A$2:$A${len(ELEMENTS) + 1}",
}
_VALUES_HELP = "In mm. Write (17.5) for an estimated value, and leave a missing one blank."


def write_template(path: Path, force: bool = False) -> None:
    """Write a workbook with sheets for recording and for weights, and others that explain the columns and the bones.

    The usual measurements and scores have columns. All are defined, so that the user can add a column for any other.
    """
    check_replaceable(path, force)
    kinds = [kind for kind in MEASUREMENT_TYPES.values() if not kind.section]
    usual = [kind for kind in kinds if kind.usual]
    headers = [*_COLUMN_HELP, *(kind.key for kind in usual)]
    as_text = dict.fromkeys(range(len(_COLUMN_HELP)), "@")  # or Excel would make 7 of 007, and a date of 3-5
    widths = {column: max(len(header) + 4, 13) for column, header in enumerate(headers)}
    weights = ["site", "burial", *(field.column for field in list_fields(Weights).values())]
    definitions = [*([name, advice] for name, advice in _COLUMN_HELP.items()), *map(_define_column, usual)]
    bones = ([bone.name, ", ".join(bone.landmarks).replace("_", " ")] for bone in ELEMENTS.values())
    with create_workbook(path) as book:
        sheet = add_sheet(book, SheetContent("recording", headers, (), widths, as_text, frozen_columns=2))
        for column, (name, advice) in enumerate(_COLUMN_HELP.items()):
            rule = {"validate": "list", "source": _CHOICES[name]} if name in _CHOICES else {"validate": "any"}
            sheet.data_validation(1, column, _LAST_ROW, column, rule | {"input_message": advice})
        for column, kind in enumerate(usual, len(_COLUMN_HELP)):
            sheet.data_validation(1, column, _LAST_ROW, column, _build_validation(kind))
        add_sheet(book, SheetContent("weights", weights, (), formats=dict.fromkeys(range(3), "@")))
        titles = ["column", f"what to write. Measurements: {_VALUES_HELP}", "usual when calcined", "usual when unburnt"]
        add_sheet(book, SheetContent("definitions", titles, definitions, {0: 34, 1: 120}))
        others = (_define_column(kind) for kind in kinds if not kind.usual)
        add_sheet(book, SheetContent("more columns", titles, others, {0: 34, 1: 120}))
        add_sheet(book, SheetContent("bones", ["name of the bone", "its landmarks"], bones, {0: 28, 1: 90}))


def _define_column(kind: MeasurementType) -> list[str]:
    """Return the key, its definition, and its usual range in calcined and in unburnt bone."""
    if kind.is_score:
        return [kind.key, f"{kind.definition}. {_describe_levels(kind)}"]
    curves = (find_curve(kind.key, condition) for condition in ("calcined", "unburnt"))
    usual = (f"{found.low:.0f} to {found.high:.0f} mm" if found else "not scored" for found in curves)
    return [kind.key, f"{kind.definition}.", *usual]


def _describe_levels(score: MeasurementType) -> str:
    levels = (": ".join(filter(None, (level.spellings[0], level.description))) for level in score.levels)
    return f"Write {'; '.join(levels)}."


def _build_validation(kind: MeasurementType) -> dict[str, Any]:
    """Return Excel's check of a value: a warning that can be overruled, as for a child's bone or an estimate."""
    if kind.is_score:
        levels = list(find_scale(kind.key).options)
        return {"validate": "list", "source": levels, "input_message": kind.definition[:255], "error_type": "warning"}
    limits = [found[kind.key] for found in load_plausible_limits("").values() if kind.key in found] or [(1, 700)]
    low, high = round(min(low for low, _ in limits), 1), round(max(high for _, high in limits), 1)
    return {
        "validate": "decimal",
        "criteria": "between",
        "minimum": low,
        "maximum": high,
        "input_message": kind.definition[:255],
        "error_type": "warning",
        "error_message": f"An adult's {kind.title} is from {low:g} to {high:g}. {_VALUES_HELP}",
    }
