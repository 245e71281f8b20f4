"""Detecting an end that is broken off, whatever the bone: it is left open, or closed by a flat face."""

import numpy as np

from fieldsex.importers.meshes.shaft import Shaft
from fieldsex.importers.meshes.surface import Surface, normalise

END_SHARE = 0.1  # the share of the length that is searched
MAX_RIM_WIDTH = 0.03  # of the length; a narrower hole at the very tip costs about 0.2% of it at most
MAX_FLAT_FACE = 0.6  # of the narrowest section's area


def is_end_cut_off(surface: Surface, shaft: Shaft) -> bool:
    """Say whether the end at the shaft's first tip is cut off."""
    tip, outward = shaft.tips[0], normalise(shaft.tips[0] - shaft.tips[1])
    end = surface.select_touching(surface.vertices @ outward > tip @ outward - END_SHARE * shaft.length)
    end = Surface((end.vertices - tip) / shaft.length, end.corners)
    for rim in end.find_rims(end.vertices @ outward > -END_SHARE):
        if (rim @ outward).max() > -0.003 and 2 * np.linalg.norm(rim - rim.mean(axis=0), axis=1).max() > MAX_RIM_WIDTH:
            return True
    narrowest = min(value for name, value in shaft.values().items() if name.startswith("area"))
    centres, normals = end.compute_facets()
    areas = np.linalg.norm(normals, axis=1)
    facing = np.abs(normals @ outward) > 0.6 * areas
    centres, normals, areas = centres[facing], normals[facing] / areas[facing, None], areas[facing]
    if not len(areas):
        return False
    sampled = np.searchsorted(np.cumsum(areas), np.linspace(0.01, 0.99, 40) * areas.sum())
    parallel = np.abs(normals[sampled] @ normals.T) > np.cos(np.radians(1))
    coplanar = np.abs(normals[sampled] @ centres.T - (normals * centres)[sampled].sum(axis=1, keepdims=True)) < 0.001
    return bool(((parallel & coplanar) @ areas).max() * shaft.length**2 > MAX_FLAT_FACE * narrowest)
