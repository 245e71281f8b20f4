"""The accuracy page's section on age: the models' errors, and how their flags behave on real people."""

from collections.abc import Iterator, Mapping

import numpy as np

from fieldsex import assess
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.methods.age_model.age_values import read_tooth
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement
from fieldsex.records.dentition import FORMATION_STAGES, Tooth
from fieldsex.records.site import Site
from scripts.models.fit_adult_age import read_adults
from scripts.models.fit_child_age import FETAL_COLUMNS, FUSION_SITES, LIMB_KEYS, TOOTH_TRAITS, read_children
from scripts.models.sources import find_data_folder
from scripts.validation.age_accuracy import Figures, validate_adult_age, validate_child_age
from scripts.validation.markdown import format_table

_CHILD_ROWS = {
    "femur": "Femur length",
    "shafts": "All shaft measurements",
    "teeth": "Teeth",
    "fusion": "Fusion",
    "everything": "Everything",
    "random 5%": "A random 5% of the values",
    "random 20%": "A random 20%",
    "random 50%": "A random 50%",
    "fetal femur": "Fetuses, femur length",
}
_ADULT_ROWS = {
    "all 64": "All 64 Coimbra traits",
    "any 10": "Any 10",
    "any 3": "Any 3",
    "auricular scores": "Buckberry and Chamberlain's five scores",
    "auricular stage": "Their stage alone",
}


def write_age_section() -> Iterator[str]:
    """Yield the paragraphs and tables on age at death."""
    children, adults = validate_child_age(find_data_folder()), validate_adult_age(find_data_folder())
    yield (
        "Children: KidStats' test rows and every third fetus, with the model fitted to the others and the region set "
        "to modern. Errors are root mean squares in years, for all (boys, girls). KidStats has 0.94 from the femur, "
        "and 1.16 from teeth or from a mixture. *Covered* is the share whose true age is in the 95% interval."
    )
    yield _tabulate(children, _CHILD_ROWS, "rmse", ("6 and over",))
    with_teeth, closed = (children["everything"][group] for group in ("with teeth", "closed"))
    yield (
        f"The largest errors are in older teenagers with no teeth scored, of whom fusion says little. From everything, "
        f"the error is {with_teeth['rmse']:.2f} in the {with_teeth['n']} who have teeth. It is {closed['rmse']:.2f} in "
        f"the {closed['n']} whose evidence rules out an adult. The others are mostly reported as a least age only."
    )
    short = children["simulated sites"]["0.86"]
    yield (
        "In a simulated site whose children have 0.86 of the modern size, the femur makes them too young by "
        f"{-short['as modern']['bias']:.2f} years if they are taken as modern, by {-short['as excavated']['bias']:.2f} "
        f"if taken as excavated, and by {-short['calibrated']['bias']:.2f} once about 20 children calibrate the site."
    )
    yield "Adults, in five folds. Errors are mean absolute errors in years, for all (men, women)."
    yield _tabulate(adults, _ADULT_ROWS, "mean_error", ("under 35", "35 to 59", "60 and over"))
    yield (
        "The flags, with the shipped models and so not out of fold. Two children are one's leg bones and another's "
        "arm bones, where one is at least twice as old as the other, counted from conception."
    )
    yield format_table(("Case", "Share", "Of"), [(case, *share) for case, share in measure_flags().items()])


def _tabulate(figures: Figures, rows: Mapping[str, str], error: str, groups: tuple[str, ...]) -> str:
    headings = ("Evidence", "People", "Error", "Covered", *(f"Covered, {group}" for group in groups))
    table = []
    for key, title in rows.items():
        own = [figures[key][group] for group in ("all", "M", "F")]
        errors = "{:.2f} ({:.2f}, {:.2f})".format(*(one[error] for one in own))
        covered = "{:.1f} ({:.1f}, {:.1f})".format(*(100 * one["coverage"] for one in own))
        by_age = (figures[key].get(group, {}).get("coverage") for group in groups)
        table.append((title, own[0]["n"], errors, covered, *by_age))
    return format_table(headings, table)


def measure_flags() -> dict[str, tuple[float, int]]:
    """Return for each case a share, and of how many burials."""
    known, adults = read_children(find_data_folder()), read_adults(find_data_folder())
    keys = [*LIMB_KEYS, *FETAL_COLUMNS, *FUSION_SITES]
    rows = np.hstack([known.evidence.shafts[:, 0], known.evidence.fusion[:, 0]])
    values = [dict(zip(keys, row, strict=True)) for row in rows.tolist()]
    people = list(zip(values, map(_build_teeth, known.evidence.teeth[:, 0]), known.years.clip(0), strict=True))
    single = assess(_build_burial(own, teeth) for own, teeth, _ in people)
    aged = assess(_build_burial(own, teeth, f"{years:.2f}") for own, teeth, years in people)

    measured = np.flatnonzero(np.isfinite(rows[:, 0]) & np.isfinite(rows[:, keys.index("humerus_diaphysis_length")]))
    pairs = zip(measured, np.random.default_rng(0).permutation(measured), strict=True)
    mixed = assess(
        _build_burial(_select(values[a], "femur", "tibia") | _select(values[b], "humerus", "radius"))
        for a, b in pairs
        if abs(np.log((known.years[a] + 0.75) / (known.years[b] + 0.75))) > np.log(2)
    )
    traits = [trait.key for trait in adults.traits]
    scores = adults.scores[:, 0] + [MEASUREMENT_TYPES[key].levels[0].value for key in traits]
    grown = assess(
        _build_burial(dict(zip(traits, row, strict=True)), age=f"{years:g}")
        for row, years in zip(scores.tolist(), adults.years, strict=True)
    )
    cases = {
        "One child counted as two": [one.mni > 1 for one in single],
        "One child with any flag": [bool(one.flags) for one in single],
        "A child under 16 who would be sexed": [
            one.estimates[0].age in ("", "adult") for one, years in zip(single, known.years, strict=True) if years < 16
        ],
        "Two children found": [one.mni > 1 for one in mixed],
        "A child's true age flagged": [bool(one.flags) for one in aged],
        "An adult's true age flagged": [bool(one.flags) for one in grown],
    }
    return {case: (float(np.mean(found)), len(found)) for case, found in cases.items()}


def _select(values: Mapping[str, float], *elements: str) -> dict[str, float]:
    return {key: value for key, value in values.items() if MEASUREMENT_TYPES[key].element in elements}


def _build_teeth(stages: np.ndarray) -> tuple[Tooth, ...]:
    permanent = (Tooth(number, formation="Ci") for number, tooth in TEETH.items() if not tooth.is_milk)
    numbers = {read_tooth(tooth)[0][0]: tooth.number for tooth in permanent}
    scored = ((trait.key, int(stage)) for trait, stage in zip(TOOTH_TRAITS, stages, strict=True) if stage > 0)
    return tuple(Tooth(numbers[key], formation=FORMATION_STAGES[stage - 1]) for key, stage in scored)


def _build_burial(values: Mapping[str, float], teeth: tuple[Tooth, ...] = (), age: str = "") -> Burial:
    by_element: dict[str, list[Measurement]] = {}
    for key, value in values.items():
        if not np.isnan(value):
            by_element.setdefault(MEASUREMENT_TYPES[key].element, []).append(Measurement(key, value))
    fragments = tuple(Fragment(element, "", tuple(own)) for element, own in by_element.items())
    site = Site(region="modern")
    return Burial("1", fragments, site, "inhumation", individuals=(Individual("1", age),), teeth=teeth)
