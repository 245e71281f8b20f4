"""Ends that stop short, whatever the bone: left open, or closed by a flat face."""

import numpy as np

from fieldsex.importers.meshes.shaft import Shaft
from fieldsex.importers.meshes.surface import Surface, unit

END = 0.1  # the share of the length that is searched
WIDE_RIM = 0.03  # of the length; a narrower hole at the very tip costs about 0.2% of it at most
FLAT_FACE = 0.6  # of the narrowest section's area


def stops_short(surface: Surface, shaft: Shaft) -> bool:
    """Whether the end at the shaft's first tip is cut off."""
    tip, outward = shaft.tips[0], unit(shaft.tips[0] - shaft.tips[1])
    end = surface.near(surface.vertices @ outward > tip @ outward - END * shaft.length)
    end = Surface((end.vertices - tip) / shaft.length, end.corners)
    for rim in end.rims(end.vertices @ outward > -END):
        if (rim @ outward).max() > -0.003 and 2 * np.linalg.norm(rim - rim.mean(axis=0), axis=1).max() > WIDE_RIM:
            return True
    narrowest = min(value for name, value in shaft.values().items() if name.startswith("area"))
    centres, normals = end.facets()
    areas = np.linalg.norm(normals, axis=1)
    facing = np.abs(normals @ outward) > 0.6 * areas
    centres, normals, areas = centres[facing], normals[facing] / areas[facing, None], areas[facing]
    if not len(areas):
        return False
    tried = np.searchsorted(np.cumsum(areas), np.linspace(0.01, 0.99, 40) * areas.sum())
    parallel = np.abs(normals[tried] @ normals.T) > np.cos(np.radians(1))
    level = np.abs(normals[tried] @ centres.T - (normals * centres)[tried].sum(axis=1, keepdims=True)) < 0.001
    return bool(((parallel & level) @ areas).max() * shaft.length**2 > FLAT_FACE * narrowest)
