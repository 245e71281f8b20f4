"""Measure the `possible_child` flag on real children and adults, by the rules that the assessment applies."""

from collections.abc import Iterator

import numpy as np

from fieldsex.assessment.maturity import list_child_reasons, measure_smallness
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.methods.normal_model.child_model import ChildModel, child_probability, load_child_model
from fieldsex.methods.normal_model.reference import Reference, load_reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Bools, Readings
from fieldsex.training.folds import assign_folds
from scripts.models.build_children import COLUMNS, fit_children, load_reference_children
from scripts.models.shipped_fits import fit_core_reference
from scripts.models.sources import load_reference_people
from scripts.validation.markdown import format_table

Shares = dict[str, dict[str, tuple[float, int]]]  # by row and column: a share, and of how many

LENGTHS = ("femur_length", "tibia_length", "humerus_length", "radius_length")
AGES = {"0 to 6": (0, 7), "7 to 9": (7, 10), "10 to 12": (10, 13), "13 to 16": (13, 17)}
EXCAVATED = 0.91  # the femur of archaeological children, as a share of that of US children of their age


def write_children_section() -> Iterator[str]:
    """Yield the paragraphs and tables on the `possible_child` flag."""
    yield (
        "Modern children from the United States who are **still sexed**, with shaft lengths typed as lengths and no "
        "age, in ten folds. The four lengths are femur, tibia, humerus and radius, as far as each child has them. "
        f"Excavated children are shorter at the same age, which the last two rows simulate by taking {EXCAVATED} of "
        "each length. No region is set."
    )
    yield _tabulate("Age in years", measure_children_sexed())
    yield (
        "A teenager's shafts are as long as a woman's bones, so size cannot tell them apart. **Always record the age "
        "of a skeleton with unfused ends.**"
    )
    yield (
        "Goldman's adults who are **held back** when no age is recorded, in three folds of whole sites. The shortest "
        "child's femur that the model allows, 150 mm, was chosen to keep the share of all adults under 2.5%."
    )
    yield _tabulate("Given", measure_adults_held_back())


def _tabulate(title: str, shares: Shares) -> str:
    columns = [column.capitalize() for column in next(iter(shares.values()))]
    rows = ([name, *(f"{100 * share:.1f} of {n}" for share, n in row.values())] for name, row in shares.items())
    return format_table([title, *columns], rows)


def measure_children_sexed() -> Shares:
    """Return the share of children who are still sexed, by age, in ten folds, with shaft lengths typed as lengths."""
    ages, values = load_reference_children()
    adults, folds = load_reference("unburnt"), np.arange(len(ages)) % 10
    models = [fit_children(values[folds != fold], adults) for fold in range(10)]
    shares: Shares = {}
    for size, scale in (("US", 1.0), ("Excavated size", EXCAVATED)):
        for given, keys in (("four lengths", LENGTHS), ("femur alone", LENGTHS[:1])):
            table = scale * values[:, [list(COLUMNS).index(key) for key in keys]]
            sexed = np.zeros(len(ages), dtype=bool)
            for fold, model in enumerate(models):
                scored, flagged = _screen(model, adults, Readings.from_table(keys, table[folds == fold]))
                sexed[folds == fold] = scored & ~flagged
            measured = ~np.isnan(table).all(axis=1)
            bands = {name: sexed[measured & (low <= ages) & (ages < high)] for name, (low, high) in AGES.items()}
            shares[f"{size}, {given}"] = {name: (float(group.mean()), len(group)) for name, group in bands.items()}
    return shares


def measure_adults_held_back() -> Shares:
    """Return the share of Goldman's adults who are flagged, in three folds of whole sites, with no region."""
    goldman, modern = load_reference_people("goldman"), load_reference_people("modern_full")
    folds = assign_folds(goldman) % 3
    references = [fit_core_reference(goldman[folds != fold], modern) for fold in range(3)]
    choices = {"All measurements": goldman.keys, "Four lengths": LENGTHS, "Femur length": LENGTHS[:1]}
    shares: Shares = {}
    for given, keys in (choices | {"Femoral head": ("femur_head_diameter",)}).items():
        scored, flagged = np.zeros((2, len(goldman)), dtype=bool)
        for fold, adults in enumerate(references):
            readings = goldman[folds == fold].with_keys(keys).readings()
            scored[folds == fold], flagged[folds == fold] = _screen(load_child_model(), adults, readings)
        groups = {"all": scored, "women": scored & ~goldman.male, "men": scored & goldman.male}
        shares[given] = {name: (float(flagged[group].mean()), int(group.sum())) for name, group in groups.items()}
    return shares


def _screen(children: ChildModel, adults: Reference, readings: Readings) -> tuple[Bools, Bools]:
    """For each person: whether any value is plausible for an adult, and whether they may be a child."""
    limits = load_plausible_limits("")["unburnt"]
    low, high = np.array([limits.get(key, (0, np.inf)) for key in MEASUREMENT_KEYS])[readings.key].T
    undersized = readings.where(readings.value < low).counts() > 0
    readings = readings.where((low <= readings.value) & (readings.value <= high))
    small = measure_smallness([""] * readings.people, {"unburnt": readings})
    reasons = list_child_reasons(child_probability(children, adults, readings), small, undersized)
    return readings.counts() > 0, np.logical_or.reduce(list(reasons.values()))
