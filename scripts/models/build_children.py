"""Fit children's proportions, by which a child with no recorded age is told from a small adult."""

import csv
from pathlib import Path

import numpy as np

from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.normal_model.child_model import MODEL, ChildModel
from fieldsex.methods.normal_model.reference import Reference, load_reference
from fieldsex.methods.readings import Floats
from scripts.models.sources import find_data_folder

# Each adult measurement, with the child's that would be typed in its place. The femur's length comes first.
COLUMNS = {
    **{f"{bone}_length": f"{bone}_diaphysis_length" for bone in ("femur", "tibia", "humerus", "radius", "ulna")},
    "femur_bicondylar_length": "femur_diaphysis_length",
    **{f"{bone}_midshaft_ml": f"{bone}_midshaft_breadth" for bone in ("femur", "tibia", "humerus", "radius")},
    "femur_epicondylar_breadth": "femur_distal_metaphysis_breadth",
    "tibia_plateau_breadth": "tibia_proximal_metaphysis_breadth",
    "humerus_epicondylar_breadth": "humerus_distal_metaphysis_breadth",
}
_SHORTEST_FEMUR = 220  # mm: infants have other proportions, and are never taken for adults
_MEASURING_ERROR = 0.008  # SD of a log; it also smooths over the steps between the sizes that are tried


def load_reference_children() -> tuple[Floats, Floats]:
    """The ages (n,) and the measurements (n, COLUMNS) of `children_us.csv`, NaN where missing."""
    with (find_data_folder() / "reference" / "children_us.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            [float(row[name] or "nan") for name in ("known_age", *COLUMNS.values())] for row in csv.DictReader(file)
        ]
    table = np.array(rows)
    return table[:, 0], table[:, 1:]


def fit_children(values: Floats, adults: Reference) -> ChildModel:
    """Regress each log measurement on the log femur. Proportions are taken to vary between sites as adults' do."""
    logs = np.log(values[values[:, 0] >= _SHORTEST_FEMUR])
    known = ~np.isnan(logs)
    lines = [np.polyfit(logs[rows, 0], column[rows], 1) for column, rows in zip(logs.T, known.T, strict=True)]
    slope, intercept = np.transpose(lines)
    residuals = np.nan_to_num(logs - intercept - np.outer(logs[:, 0], slope))
    variances, axes = np.linalg.eigh(residuals.T @ residuals / (1.0 * known.T @ known - 2))
    within = (axes * np.maximum(variances, 0)) @ axes.T  # pairs rest on different children, so it may need mending

    places = [adults.keys.index(key) for key in COLUMNS]
    identity = np.eye(len(COLUMNS))
    against_femur = identity - identity[0]
    between = against_femur @ adults.between[np.ix_(places, places)] @ against_femur.T
    return ChildModel(tuple(COLUMNS), intercept, slope, within + between + _MEASURING_ERROR**2 * identity)


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    _, values = load_reference_children()
    card = Card(
        MODEL,
        "Children's proportions, for keeping a child with no recorded age unsexed",
        "Subadult Virtual Anthropology Database, Stull & Corron 2022, doi:10.3390/forensicsci2010003",
        f"CT scans of {np.sum(values[:, 0] >= _SHORTEST_FEMUR)} modern children from the United States, "
        f"with a femur shaft of {_SHORTEST_FEMUR} mm or more",
        {},
        "It estimates neither sex nor age. An adolescent of adult size passes as an adult. The manual's page on "
        "children gives the shares of children who are still sexed, and of adults who are held back.",
    )
    model = fit_children(values, load_reference("unburnt", folder))
    write_model(card, {f"{MODEL}.json": model.to_json()}, folder)
