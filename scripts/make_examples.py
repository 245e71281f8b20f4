"""Write the simulated tables in fieldsex/examples/, drawn from the shipped references."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons

EXAMPLES = Path(__file__).parent.parent / "fieldsex" / "examples"
CALCINED = ("mandible_condyle_width", "humerus_trochlea_min", "radius_head_max", "patella_thickness")
UNBURNT = ("humerus_head_vertical", "humerus_epicondylar_breadth", "radius_head_max", "femur_head_diameter")
KNOWN = (*UNBURNT, "femur_length", "tibia_plateau_breadth", "patella_height", "patella_width", "patella_thickness")
SITES = {"Simulated A": 1.0, "Simulated B": 0.955, "Simulated C": 1.02, "Simulated D": 0.99}  # relative sizes


def draw_skeleton(generator: np.random.Generator, name: str, sex: str, scale: float = 1) -> dict[str, dict[str, float]]:
    """One person's measurements, by side and key."""
    reference = load_reference(name)
    symmetric = replace(reference, asymmetry=np.zeros(len(reference.keys)))
    (sides,) = (scale * draw_skeletons(symmetric, np.array([sex == "M"]), generator)).round(1).tolist()
    return {
        side: dict(zip(reference.keys, values, strict=True))
        for side, values in zip(("left", "right"), sides, strict=True)
    }


def simulate_graves() -> list[dict]:
    generator, rows = np.random.default_rng(11), []
    for burial, (rite, sexes) in enumerate(
        zip("ccicciccci", ["M", "F", "M", "F", "MF", "F", "M", "F", "M", "F"], strict=True), 1
    ):
        name, keys = ("calcined", CALCINED) if rite == "c" else ("unburnt", UNBURNT)
        about = {"site": "Simulated", "burial": burial, "rite": "cremation" if rite == "c" else "inhumation"}
        for sex in sexes:
            for side, values in draw_skeleton(generator, name, sex).items():
                if len(sexes) == 1:
                    kept = {key: values[key] for key in keys if generator.random() < 0.6}
                    if kept:
                        rows.append(about | {"side": side, "age": "adult"} | kept)
                elif side == "left":
                    kept = {key: values[key] for key in keys[2:]}
                    rows.append(about | {"side": side, "age": "adult", "notes": "two people in one urn"} | kept)
    child = {"burial": 11, "rite": "cremation", "side": "left", "age": "child", "radius_head_max": 11.2}
    return [*rows, {"site": "Simulated"} | child]


def simulate_known_sex() -> list[dict]:
    generator, rows = np.random.default_rng(12), []
    for site, scale in SITES.items():
        for burial in range(1, 51):
            sex = "MF"[generator.integers(2)]
            for side, values in draw_skeleton(generator, "unburnt", sex, scale).items():
                about = {"site": site, "burial": burial, "side": side, "condition": "unburnt", "sex": sex}
                rows.append(about | {"age": "adult"} | {key: values[key] for key in KNOWN if generator.random() < 0.75})
    return rows


def write_example(name: str, headers: tuple[str, ...], rows: list[dict]) -> None:
    with (EXAMPLES / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(headers), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    write_example(
        "graves.csv", ("site", "burial", "rite", "age", "side", *CALCINED, *UNBURNT, "notes"), simulate_graves()
    )
    write_example("known_sex.csv", ("site", "burial", "side", "condition", "sex", "age", *KNOWN), simulate_known_sex())
