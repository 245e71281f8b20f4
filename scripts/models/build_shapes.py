"""Fit the shaft proportions by which a scanned bone is recognised."""

import json
from pathlib import Path

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.importers.meshes.proportions import MODEL, Proportions, compute_shape
from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.readings import Floats
from scripts.models.sources import load_reference_people


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    shapes, lengths, folds = {}, {}, {}
    for bone in LONG_BONES:
        people = load_reference_people(f"sections_{bone}")
        values = {key.removeprefix(f"{bone}_"): people.values[:, 0, column] for column, key in enumerate(people.keys)}
        shapes[bone], lengths[bone], folds[bone] = compute_shape(values), values["max_distance"], people.fold

    right: list[bool] = []
    for fold in np.unique(folds["femur"]):
        fits = [_fit(shapes[bone][folds[bone] != fold], lengths[bone]) for bone in LONG_BONES]
        for number, bone in enumerate(LONG_BONES):
            distances = [fit.distance(shapes[bone][folds[bone] == fold]) for fit in fits]
            right.extend(np.argmin(distances, axis=0) == number)

    fitted = {bone: [np.round(part, 7).tolist() for part in _fit(shapes[bone], lengths[bone])] for bone in LONG_BONES}
    check = "the bone named from its shaft's proportions alone, out of fold"
    card = Card(
        MODEL,
        "Shaft proportions of the long bones, for recognising a scan",
        "csg-dataset 1.0.0, A. Bertsatos, CC BY 4.0, doi:10.5281/zenodo.15460970",
        f"{len(right):,} femora, humeri, tibiae and ulnae from Athens, Crete and Granada",
        {check: {"n": len(right), "accuracy": round(float(np.mean(right)), 4)}},
        "It estimates no sex. A scan must also have both ends of the bone, which are checked by anatomy.",
    )
    write_model(card, {f"{MODEL}.json": json.dumps(fitted).encode() + b"\n"}, folder)


def _fit(shapes: Floats, lengths: Floats) -> Proportions:
    return Proportions(float(np.exp(np.log(lengths).mean())), shapes.mean(axis=0), np.cov(shapes.T))
