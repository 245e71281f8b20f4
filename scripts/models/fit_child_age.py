"""Fit the model of non-adult age."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldsex.methods.age_model.child_age import LOG_AGES, ChildAgeModel, ChildEvidence, fusion_steps
from fieldsex.methods.age_model.shaft_growth import to_log_age, weeks_to_years
from fieldsex.methods.graded_model import GradedModel, Trait
from fieldsex.methods.readings import Bools, Floats
from fieldsex.training.graded_fit import HiddenDesign, TraitDesign, fit_graded_model, round_values
from scripts.models.fit_shaft_growth import fit_shaft_model
from scripts.models.table_columns import Rows, read_numbers, read_rows, read_text

# The femur's length comes first: it guides the other curves where they have no data.
LIMB_KEYS = (
    *(f"{bone}_diaphysis_length" for bone in ("femur", "tibia", "fibula", "humerus", "radius", "ulna")),
    *(f"{bone}_midshaft_breadth" for bone in ("femur", "tibia", "humerus", "radius", "ulna")),
    *(f"{bone}_proximal_metaphysis_breadth" for bone in ("tibia", "humerus", "radius")),
    *(f"{bone}_distal_metaphysis_breadth" for bone in ("femur", "tibia", "humerus", "radius")),
)
# Key: column. The keys differ where the column's name is, or could be taken for, an adult's measurement.
FETAL_COLUMNS = {
    "petrous_length": "petrous_length",
    "petrous_width": "petrous_width",
    "pars_basilaris_length": "pars_basilaris_length",
    "pars_basilaris_width": "pars_basilaris_width",
    "clavicle_diaphysis_length": "clavicle_length",
    "immature_scapula_length": "scapula_length",
    "immature_scapula_width": "scapula_width",
    "immature_ilium_length": "ilium_length",
    "immature_ilium_width": "ilium_width",
}
_TOOTH_GROUPS = {
    "incisors": ("i1", "i2"),
    "canines": ("c",),
    "premolars and second molars": ("p3", "p4", "m2"),
    "first molars": ("m1",),
    "third molars": ("m3",),
}
# Level 0 is a tooth that has not begun to form. It is fitted so that the first stage has a lower age limit.
TOOTH_TRAITS = tuple(
    TraitDesign(f"tooth_{jaw}_{tooth}", group, 14)
    for jaw in ("upper", "lower")
    for group, teeth in _TOOTH_GROUPS.items()
    for tooth in teeth
)
MILK_TEETH = ("lower_dc", "lower_dm1", "lower_dm2")
_FUSION_GROUPS = {
    "hip": ("fusion_femur_head", "fusion_femur_greater_trochanter", "fusion_femur_lesser_trochanter"),
    "knee": ("fusion_femur_distal", "fusion_tibia_proximal", "fusion_fibula_proximal"),
    "ankle": ("fusion_tibia_distal", "fusion_fibula_distal", "fusion_calcaneus_tuberosity"),
    "shoulder": ("fusion_humerus_proximal",),
    "elbow": (
        "fusion_humerus_distal",
        "fusion_humerus_medial_epicondyle",
        "fusion_radius_proximal",
        "fusion_ulna_proximal",
    ),
    "wrist": ("fusion_radius_distal", "fusion_ulna_distal"),
    "ramus": ("union_ischiopubic_ramus",),
    "acetabulum": ("union_ilium_ischium",),
    "iliac crest": ("union_iliac_crest",),
}
FUSION_SITES = {key: group for group, keys in _FUSION_GROUPS.items() for key in keys}
_FUSION_STEPS = (
    *(TraitDesign(f"{key}:begun", group, 2) for key, group in FUSION_SITES.items()),
    *(
        TraitDesign(f"{key}:complete", group if group in ("ramus", "acetabulum") else "completion", 2)
        for key, group in FUSION_SITES.items()
    ),
)
# The state (0 open, 1 fusing, 2 fused) of each of the reference's scores, counted from 0.
EPIPHYSIS_STATES = (0, 0, 1, 1, 1, 1, 2)
UNION_STATES = {
    "union_ischiopubic_ramus": (0, 1, 2),
    "union_ilium_ischium": (0, 1, 2),
    "union_iliac_crest": (0, 0, 1, 2),
}

_GRID_STEP = 0.04  # in log age
_SHAFT_KNOTS = to_log_age(
    np.r_[weeks_to_years([10, 12, 14, 16, 18, 20, 24, 28, 32, 36, 40]), 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6:19:2, 21]
)


@dataclass(frozen=True)
class KnownChildren:
    """Children of known age. Their teeth are the permanent ones only, and they have one side."""

    evidence: ChildEvidence
    years: Floats
    sexes: np.ndarray
    peer_test: Bools
    fetal: Bools


def read_children(folder: Path) -> KnownChildren:
    """The US children, and then the Hungarian fetuses."""
    children = read_rows(folder / "reference/children_us.csv")
    fetuses = read_rows(folder / "reference/fetuses_hungary.csv")
    rows = children + fetuses
    fusion = read_numbers(rows, list(FUSION_SITES))
    for scores, key in zip(fusion.T, FUSION_SITES, strict=True):
        seen = np.isfinite(scores)
        scores[seen] = np.take(UNION_STATES.get(key, EPIPHYSIS_STATES), scores[seen].astype(int))
    shafts = read_numbers(rows, [*LIMB_KEYS, *FETAL_COLUMNS.values()])
    teeth = read_numbers(rows, [trait.key for trait in TOOTH_TRAITS])
    years = np.r_[read_numbers(children, ["known_age"]), weeks_to_years(read_numbers(fetuses, ["gestation_weeks"]))]
    return KnownChildren(
        evidence=ChildEvidence(shafts[:, None], teeth[:, None], fusion[:, None]),
        years=years[:, 0],
        sexes=read_text(rows, "sex"),
        peer_test=read_numbers(rows, ["peer_test"])[:, 0] == 1,
        fetal=np.arange(len(rows)) >= len(children),
    )


def fit_child_age(folder: Path, use: Bools | None = None) -> ChildAgeModel:
    """Fit from the folder that holds `reference/` and `published/`, to all children or to those marked in `use`."""
    known = read_children(folder)
    use = np.ones(len(known.years), dtype=bool) if use is None else use
    evidence, years = known.evidence.select(use), known.years[use]
    log_ages = to_log_age(years)
    teeth = fit_graded_model(
        _mark_unformed_teeth(evidence.teeth, years), log_ages, TOOTH_TRAITS, _design([0, 1, 3, 6, 10, 14, 21])
    )
    fusion = fit_graded_model(
        fusion_steps(evidence.fusion), log_ages, _FUSION_STEPS, _design([3, 7, 10, 12, 14, 16, 18, 21])
    )
    teeth, lowest_stages = _add_milk_teeth(_extend(teeth), read_rows(folder / "published/teeth_moorrees.csv"))
    shafts = fit_shaft_model([*LIMB_KEYS, *FETAL_COLUMNS], evidence.shafts[:, 0], years, _SHAFT_KNOTS)
    return ChildAgeModel(shafts, teeth, fusion, lowest_stages)


def _design(years: list[float]) -> HiddenDesign:
    """A hidden value that starts as log age. Children below the first knot all look alike to it."""
    knots = round_values(to_log_age(years))
    low, high = round(knots[0] - 0.7, 2), round(knots[-1] + 0.45, 2)
    return HiddenDesign(knots, knots, sd=0.08, grid_range=(low, high), grid_size=round((high - low) / _GRID_STEP) + 1)


def _extend(teeth: GradedModel) -> GradedModel:
    """Carry the hidden value back before birth, where only milk teeth form, as log age itself."""
    first = round(max(float(LOG_AGES[0]), teeth.grid_range[0]), 5)
    return replace(teeth, knots=(first, *teeth.knots), means=(first, *teeth.means), sds=(teeth.sds[0], *teeth.sds))


def _mark_unformed_teeth(teeth: Floats, years: Floats) -> Floats:
    """The reference gives -1 both to lost teeth and to those not yet formed. Take it as the second in the young."""
    marked = teeth.copy()
    for stages in marked[:, 0].T:
        stages[(stages == -1) & (years < np.median(years[(stages == 2) | (stages == 3)]))] = 0
    return marked


def _add_milk_teeth(teeth: GradedModel, published: Rows) -> tuple[GradedModel, tuple[int, ...]]:
    """Add milk teeth with Moorrees's mean ages. Also gives each trait's `lowest_stages`.

    Resorption is a trait of its own, since a tooth in the jaw does not show it. Both traits get a last level, never
    recorded, for a tooth that has been shed, one step of resorption later: a tooth that was found is not yet shed.
    No sample shows how milk teeth vary together. Their structure and each tooth are each given half the published SD,
    on top of the hidden value's, which makes their intervals somewhat wider than the published ones.
    """
    half_sd = float(published[0]["log_sd"]) / 2
    slope = round(np.pi / np.sqrt(3) / half_sd, 5)
    traits, lowest_stages = list(teeth.traits), [0] * len(teeth.traits)
    for tooth in MILK_TEETH:
        formation = [row for row in published if row["tooth"] == tooth and row["svad_score"]]
        resorption = [row for row in published if row["tooth"] == tooth and row["stage"].startswith("Res")]
        half, three_quarters = read_numbers(resorption, ["log_mean"])[-2:, 0]
        for key, rows in ((f"tooth_{tooth}", formation), (f"resorption_{tooth}", resorption)):
            log_ages = [*read_numbers(rows, ["log_mean"])[:, 0], 2 * three_quarters - half]
            thresholds = np.interp(log_ages, teeth.knots, teeth.means)
            traits.append(Trait(key, "milk teeth", slope, round_values(thresholds)))
        lowest_stages += [int(formation[0]["svad_score"]) - 1, 0]
    return replace(teeth, traits=tuple(traits), spreads={**teeth.spreads, "milk teeth": half_sd}), tuple(lowest_stages)
