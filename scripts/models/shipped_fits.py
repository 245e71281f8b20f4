"""How the references that ship with fieldsex are fitted to their sources."""

from dataclasses import replace

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.training.known_people import list_section_keys
from fieldsex.training.people import People
from fieldsex.training.reference_fit import fit_reference
from scripts.models.extension import extend_reference
from scripts.models.published_moments import add_patella_facets
from scripts.models.wide_sample import fit_wide_sample

LONGEST_CUBOID = 52.5  # mm: the trough between the two peaks
# Fitted together with Goldman's measurements, beside those that both tables have.
CORE_EXTRAS = (
    "clavicle_length",
    "scapula_glenoid_breadth",
    "scapula_glenoid_height",
    "humerus_distal_articular_breadth",
    "radius_head_max",
    "ulna_length",
    "patella_height",
    "patella_width",
    "patella_thickness",
    "calcaneus_length",
    "talus_length",
)


def fit_core_reference(goldman: People, modern: People) -> Reference:
    """Fit the part of `unburnt` that is known across sites. It alone decides the scores of Goldman's measurements."""
    return fit_reference("unburnt", goldman + modern.with_keys([*goldman.keys, *CORE_EXTRAS]).with_values())


def fit_unburnt_reference(goldman: People, modern: People) -> Reference:
    """Fit the core, and join on the modern people's other measurements and the patella's facets."""
    others = fit_wide_sample(_blank_false_cuboids(modern))
    return add_patella_facets(extend_reference(fit_core_reference(goldman, modern), others))


def _blank_false_cuboids(modern: People) -> People:
    """A fifth of the source's cuboids form a second peak near 62 mm, which must be another bone's: blank them."""
    is_cuboid = np.array(modern.keys) == "cuboid_length"
    return replace(modern, values=np.where(is_cuboid & (modern.values > LONGEST_CUBOID), np.nan, modern.values))


def fit_sections_reference(bone: str, bones: People) -> Reference:
    """Fit the reference for one bone's cross-sections."""
    return fit_reference(f"sections_{bone}", _join_sides(bones.with_keys(list_section_keys(bone))))


def _join_sides(bones: People) -> People:
    """Join the neighbouring rows that are one person's two sides. Which is the left is unknown, so it alternates."""
    logs = np.log(bones.values[:, 0])
    gap = np.sqrt(np.mean((np.diff(logs, axis=0) / logs.std(axis=0)) ** 2, axis=1))
    gap += np.abs(np.diff(logs[:, 0])) / logs[:, 0].std()  # length is the most alike between sides
    gap[bones.male[1:] != bones.male[:-1]] = np.inf
    values, single = bones.values.copy(), np.ones(len(bones), dtype=bool)
    kept = single.copy()
    for count, row in enumerate(np.argsort(gap)):
        if gap[row] < 0.9 and single[row] and single[row + 1]:
            single[row : row + 2], kept[row + 1] = False, False
            values[row] = bones.values[row : row + 2, 0][:: 1 if count % 2 else -1]
    return replace(bones, values=values)[kept]
