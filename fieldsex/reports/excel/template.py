"""The blank recording sheet, with definitions and validation."""

from pathlib import Path
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MeasurementType
from fieldsex.assessment import find_curve
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.headers import WEIGHTS
from fieldsex.records.burial import CONDITIONS, RITES
from fieldsex.reports.excel.writer import SheetContent, add_sheet, create_workbook
from fieldsex.reports.overwriting import check_replaceable

_LAST_ROW = 20_000
_ABOUT = {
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
_VALUES = "In mm. Write (17.5) for an estimated value, and leave a missing one blank."


def write_template(path: Path, force: bool = False) -> None:
    if path.suffix.lower() != ".xlsx":
        raise FieldsexError(f"The template is a workbook, so it cannot be called {path}.", "End its name in .xlsx.")
    check_replaceable(path, force)
    measures = [measure for measure in MEASUREMENT_TYPES.values() if not measure.section]
    headers = [*_ABOUT, *(measure.key for measure in measures)]
    as_text = dict.fromkeys(range(len(_ABOUT)), "@")  # or Excel would make 7 of 007, and a date of 3-5
    widths = {at: max(len(header) + 4, 13) for at, header in enumerate(headers)}
    weights = ["site", "burial", "spit", *(name + ("_mm" if "longest" in name else "_g") for name in WEIGHTS)]
    definitions = [*([name, about] for name, about in _ABOUT.items()), *map(_definition, measures)]
    bones = ([bone.name, ", ".join(bone.landmarks).replace("_", " ")] for bone in ELEMENTS.values())
    with create_workbook(path) as book:
        sheet = add_sheet(book, SheetContent("recording", headers, (), widths, as_text, frozen_columns=2))
        for column, (name, about) in enumerate(_ABOUT.items()):
            rule = {"validate": "list", "source": _CHOICES[name]} if name in _CHOICES else {"validate": "any"}
            sheet.data_validation(1, column, _LAST_ROW, column, rule | {"input_message": about})
        for column, measure in enumerate(measures, len(_ABOUT)):
            sheet.data_validation(1, column, _LAST_ROW, column, _rule(measure))
        add_sheet(book, SheetContent("weights", weights, (), formats=dict.fromkeys(range(3), "@")))
        titles = ["column", f"what to write. Measurements: {_VALUES}", "usual when calcined", "usual when unburnt"]
        add_sheet(book, SheetContent("definitions", titles, definitions, {0: 34, 1: 120}))
        add_sheet(book, SheetContent("bones", ["name of the bone", "its landmarks"], bones, {0: 28, 1: 90}))


def _definition(measure: MeasurementType) -> list[str]:
    curves = (find_curve(measure.key, condition) for condition in ("calcined", "unburnt"))
    usual = (f"{found.low:.0f} to {found.high:.0f} mm" if found else "not scored" for found in curves)
    return [measure.key, f"{measure.definition}.", *usual]


def _rule(measure: MeasurementType) -> dict[str, Any]:
    """A warning that can be overruled, since a child's bone or an estimated value is no mistake."""
    limits = [found[measure.key] for found in load_plausible_limits("").values() if measure.key in found] or [(1, 700)]
    low, high = round(min(low for low, _ in limits), 1), round(max(high for _, high in limits), 1)
    return {
        "validate": "decimal",
        "criteria": "between",
        "minimum": low,
        "maximum": high,
        "input_message": measure.definition[:255],
        "error_type": "warning",
        "error_message": f"An adult's {measure.title} is from {low:g} to {high:g}. {_VALUES}",
    }
