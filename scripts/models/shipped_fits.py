"""How the references that ship with fieldsex are fitted to their sources."""

from dataclasses import replace

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.training.known_people import list_section_keys
from fieldsex.training.people import People
from fieldsex.training.reference_fit import fit_reference
from scripts.models.published_moments import add_patella_facets


def fit_unburnt_reference(goldman: People, modern: People) -> Reference:
    """Fit the calliper reference to both samples, and add the patella's facets."""
    return add_patella_facets(fit_reference("unburnt", goldman + modern))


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
