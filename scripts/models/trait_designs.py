"""For each model of scores: its traits, and the structure that each is read on. Traits of one structure correlate."""

DESIGNS = {
    "bruzek_traits": {
        **{f"preauricular_{part}": "preauricular" for part in ("depression", "border", "tubercle")},
        **{f"notch_{part}": "notch" for part in ("proportion", "symmetry", "recurve")},
        "composite_arch": "arch",
        **{f"ramus_{part}": "ramus" for part in ("eversion", "phallic_ridge", "robusticity")},
        "ischiopubic_proportion": "proportion",
    },
    "pelvis_scores": {
        "ventral_arc": "pubis",
        "subpubic_contour": "pubis",
        "ischiopubic_ramus": "pubis",
        "sciatic_notch": "notch",
    },
    "skull_scores": {
        "nuchal_crest": "occiput",
        "mastoid_process": "mastoid",
        "supraorbital_margin": "brow",
        "glabella": "brow",
        "mental_eminence": "chin",
    },
}
