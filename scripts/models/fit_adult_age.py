"""Fit the model of adult age: Coimbra and Spitalfields from their people, the phases from published figures."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from fieldsex.methods.age_model.adult_age import AGES, AURICULAR_SCORES, AdultAgeModel
from fieldsex.methods.graded_model import GradedModel, Trait
from fieldsex.methods.readings import Bools, Floats
from fieldsex.training.graded_fit import HiddenDesign, TraitDesign, fit_graded_model, round_values
from scripts.models.table_columns import Rows, read_numbers, read_rows, read_text

# For each structure, its traits as key: Coimbra's column. A paired suture has a column for each side.
COIMBRA_COLUMNS = {
    "sutures": {
        "palatine_median_suture": "crs01",
        "palatine_transverse_suture": "crs02l crs02r",
        "bregma_sutures": "crs03",
        "pterion_suture": "crs04l crs04r",
        "lambda_sutures": "crs05",
        "asterion_suture": "crs06l crs06r",
    },
    **{
        structure: {f"{code[:2]}_{'upper' if code[2] == 's' else 'lower'}_surface": code for code in codes.split()}
        for structure, codes in (
            ("neck", "c3is c4ss c4is c5ss c5is c6ss c6is c7ss"),
            ("lower back", "l1is l2ss l2is l3ss l3is l4ss l4is l5ss s1ss"),
        )
    },
    "sacrum": {"s1_s2_union": "s1s2f"},
    "joints": {
        "glenoid_joint": "sc01",
        "humerus_head_joint": "hm01",
        "humerus_distal_joint": "hm04",
        "ulna_proximal_joint": "ul01",
        "radius_head_joint": "rd01",
        "femur_head_joint": "fm01",
        "femur_condyles_joint": "fm05",
        "tibia_condyles_joint": "tb01",
        "patella_joint": "pt01",
    },
    "attachments": {
        "lesser_tubercle_attachment": "hm02",
        "greater_tubercle_attachment": "hm03",
        "medial_epicondyle_attachment": "hm05",
        "lateral_epicondyle_attachment": "hm06",
        "olecranon_attachment": "ul02",
        "radial_tuberosity_attachment": "rd02",
        "iliac_tuberosity_attachment": "oc01",
        "ischial_tuberosity_attachment": "oc02",
        "trochanteric_fossa_attachment": "fm02",
        "greater_trochanter_attachment": "fm03",
        "lesser_trochanter_attachment": "fm04",
        "patella_base_attachment": "pt02",
        "calcaneal_tuberosity_attachment": "cln01",
    },
    "clavicle": {"clavicle_sternal_end": "clv01", "clavicle_acromial_end": "clv02"},
    "first rib": {"first_rib_face": "rb101", "first_rib_tubercle": "rb102"},
    "symphysis": {"symphysis_rim": "psy01", "symphysis_relief": "psy02", "symphysis_texture": "psy03"},
    "auricular": {
        "iliac_auricular_texture": "ias01",
        "iliac_auricular_margin": "ias02",
        "sacral_auricular_texture": "sas01",
        "sacral_auricular_margin": "sas02",
    },
    "acetabulum": {
        "acetabulum_joint": "oc03",
        "acetabulum_rim": "act01",
        "acetabulum_horn": "act02",
        "acetabulum_fossa": "act03",
    },
}
_EVEN_PHASES = 0.4  # the weight of the log of a phase's share, beside an error of one SD in its mean age
_KNOTS = (15.0, 20.0, 25.0, 30.0, 40.0, 50.0, 60.0, 70.0, 85.0, 101.0)
_HIDDEN = HiddenDesign(_KNOTS, round_values(4 * np.log(np.divide(_KNOTS, 45))), 0.5, grid_range=(-7, 6), grid_size=66)


@dataclass(frozen=True)
class KnownAdults:
    """The people of Coimbra, and then of Spitalfields: scores (people, 2 sides, traits), and what is known of them."""

    traits: tuple[TraitDesign, ...]
    scores: Floats
    years: Floats
    sexes: np.ndarray
    sites: np.ndarray


def read_adults(folder: Path) -> KnownAdults:
    rows = [
        row for site in ("coimbra", "spitalfields") for row in read_rows(folder / f"reference/adult_age_{site}.csv")
    ]
    sides = {
        (key, structure): read_numbers(rows, (columns.split() + [""])[:2])
        for structure, traits in COIMBRA_COLUMNS.items()
        for key, columns in traits.items()
    }
    for key, column in (*zip(AURICULAR_SCORES, AURICULAR_SCORES, strict=True), ("auricular_stage", "stage")):
        sides[key, "auricular"] = read_numbers(rows, [column, ""]) - 1
    return KnownAdults(
        traits=tuple(TraitDesign(*names, int(np.nanmax(levels)) + 1) for names, levels in sides.items()),
        scores=np.stack(list(sides.values()), axis=2),
        years=read_numbers(rows, ["known_age"])[:, 0],
        sexes=read_text(rows, "sex"),
        sites=read_text(rows, "site"),
    )


def fit_adult_age(folder: Path, use: Bools | None = None) -> AdultAgeModel:
    """Fit from the folder that holds `reference/` and `published/`, to all people or to those marked in `use`."""
    known = read_adults(folder)
    scores, years = (known.scores, known.years) if use is None else (known.scores[use], known.years[use])
    # The auricular stage is never scored together with the five scores that it sums, so it gets rows of its own.
    is_stage = np.array([trait.key == "auricular_stage" for trait in known.traits])
    rows = np.concatenate([np.where(is_stage, np.nan, scores), np.where(is_stage, scores, np.nan)])
    graded = fit_graded_model(rows, np.tile(years, 2), known.traits, _HIDDEN)

    published = read_rows(folder / "published/adult_age_phases.csv")

    def phases(method: str, sex: str = "any") -> Rows:
        return [row for row in published if row["method"] == method and row["sex"] == sex]

    traits = [_fit_phases(graded, "lovejoy_phase", "auricular", phases("osborne_2004"))]
    for sex in "FM":
        traits.append(_fit_phases(graded, f"suchey_brooks_phase:{sex}", "symphysis", phases("suchey_brooks_1990", sex)))
        traits.append(_fit_limits(graded, f"medial_clavicle_phase:{sex}", phases("clavicle_langley_shirley_2010", sex)))
    # Each of Lovejoy's phases is scored as the phase of Osborne's whose mean is nearest to the middle of its range.
    middles = np.nanmean(read_numbers(phases("lovejoy_1985"), ["low", "high"]), axis=1)
    nearest = np.abs(read_numbers(phases("osborne_2004"), ["mean"]) - middles).argmin(axis=0)
    return AdultAgeModel(replace(graded, traits=(*graded.traits, *traits)), tuple(nearest.tolist()))


def _fit_phases(graded: GradedModel, key: str, structure: str, phases: Rows) -> Trait:
    """The trait whose phases have the published mean ages and SDs.

    Those figures also depend on the ages of the authors' sample, which we lack. A smooth distribution of those ages is
    fitted along with the trait, and then dropped. Means and SDs alone do not settle it, so the phases are drawn to
    equal shares of the sample, and the slope to that of the structure's other traits.
    """
    means, sds = read_numbers(phases, ["mean", "sd"]).T
    usual_slope = np.mean([np.log(trait.slope) for trait in graded.traits if trait.structure == structure])
    log_ages, count = np.log(AGES / 40), len(phases) - 1

    def build(parameters: Floats) -> Trait:
        thresholds = np.cumsum([parameters[1], *np.exp(parameters[2 : count + 1])])
        return Trait(key, structure, float(np.exp(parameters[0])), tuple(thresholds))

    def errors(parameters: Floats) -> Floats:
        sample = np.exp(parameters[-2] * log_ages + parameters[-1] * log_ages**2)
        joint = graded.level_probabilities(build(parameters), AGES) * sample[:, None]
        shares = joint.sum(axis=0) / joint.sum()
        joint /= joint.sum(axis=0)
        mean = AGES @ joint
        sd = np.sqrt(AGES**2 @ joint - mean**2)
        pull = np.r_[parameters[0] - usual_slope, parameters[-2:] / 5, parameters[2 : count + 1] / 2] / 10
        return np.r_[(mean - means) / sds, np.log(sd / sds), pull, _EVEN_PHASES * np.log(shares * len(phases))]

    between = np.interp((means[1:] + means[:-1]) / 2, graded.knots, graded.means)
    trait = build(least_squares(errors, np.r_[usual_slope, between[0], np.log(np.diff(between)), 0, -1]).x)
    return replace(trait, slope=round(trait.slope, 5), thresholds=round_values(trait.thresholds))


def _fit_limits(graded: GradedModel, key: str, phases: Rows) -> Trait:
    """The medial clavicle, for which only age limits are published: a phase ends in the middle of its overlap with
    the next. Its slope is that of Coimbra's trait of the same bone end."""
    low, high = read_numbers(phases, ["low", "high"]).T
    sternal_end = graded.traits[graded.keys.index("clavicle_sternal_end")]
    thresholds = np.interp((high[:-1] + low[1:]) / 2, graded.knots, graded.means)
    return replace(sternal_end, key=key, thresholds=round_values(thresholds))
