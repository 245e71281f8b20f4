"""A user's known-sex table as people to train on."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.assessment.batch import Batch, build_batch
from fieldsex.assessment.settings import load_trait_models
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, reference_condition
from fieldsex.methods.readings import LEFT, RIGHT, UNSIDED, Readings
from fieldsex.records.burial import Burial
from fieldsex.training.people import People


def collect_known_people(burials: Iterable[Burial]) -> dict[str, People]:
    """Return the adults of known sex for each model that reads any of their measurements or scores.

    Mixed individuals are left out.
    """
    batch = build_batch(list(burials), keep_small=True)
    records = [group.person.record if group.pooled and group.person else None for group in batch.groups]
    sex = np.array([record.known_sex if record else "" for record in records])
    owners = [batch.burials[group.burial] for group in batch.groups]
    rows = [(burial.site.code, burial.site.region, burial.label, burial.fold) for burial in owners]
    site, region, label, fold = np.array(rows, dtype=str).reshape(-1, 4).T
    samples = {}
    for name, readings, wanted in _list_inputs(batch):
        values = _tabulate_sides(readings, wanted)
        values[sex == ""] = np.nan
        measured = ~np.isnan(values)
        if measured.any():
            keys = [key for key, present in zip(wanted, measured.any(axis=(0, 1)), strict=True) if present]
            people = People(tuple(wanted), values, sex == "M", site, region, label, fold)
            samples[name] = people[measured.any(axis=(1, 2))].with_keys(keys)
    return samples


def _list_inputs(batch: Batch) -> Iterator[tuple[str, Readings, Sequence[str]]]:
    """Yield each model's name, the readings that it would be fitted to, and the keys that it may take from them."""
    sizes = [kind for kind in MEASUREMENT_TYPES.values() if not kind.is_score and not kind.section]
    for name in REFERENCE_NAMES:
        evidence = ("skull",) if name == "skull" else ("size", "pelvis")
        calliper_keys, bone = [kind.key for kind in sizes if kind.evidence in evidence], name.removeprefix("sections_")
        if readings := batch.readings.get(reference_condition(name)):
            yield name, readings, calliper_keys if bone == name else list_section_keys(bone)
    if scores := batch.screened.scores.get("unburnt"):
        for model in load_trait_models():
            yield model.name, scores, model.keys


def _tabulate_sides(readings: Readings, keys: Sequence[str]) -> np.ndarray:
    """Return (people, 2, keys). An unsided value stands as the left if that is free, else as the right."""
    left, right, first, second = (
        readings.where(readings.side == side).table(keys) for side in (LEFT, RIGHT, UNSIDED, UNSIDED + 1)
    )
    spare = np.where(np.isnan(left), second, first)
    return np.stack([np.where(np.isnan(left), first, left), np.where(np.isnan(right), spare, right)], axis=1)


def list_section_keys(bone: str) -> tuple[str, ...]:
    """List what the fieldsex model reads of a scan. The ulna's x axis is unstable, so its Ix and Iy are left out."""
    kinds = ("area", "perimeter", "imin", "imax") + (() if bone == "ulna" else ("ix", "iy"))
    return (f"{bone}_max_distance", *(f"{bone}_{kind}_{level}" for level in SECTION_LEVELS for kind in kinds))
