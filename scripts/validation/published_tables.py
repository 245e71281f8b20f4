"""The accuracy page's sections on the published methods. Their cards hold the figures measured when they were built."""

import csv
import json
from collections.abc import Iterator

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.cards import read_card, read_model_file
from fieldsex.methods.sex import longbone_ensemble, patella_dfa, patella_stack
from scripts.models.sources import find_data_folder, load_reference_people
from scripts.validation.markdown import format_table


def write_ensemble_section() -> Iterator[str]:
    """Yield the paragraphs and tables on the long-bone ensemble."""
    yield "The same bones and folds as for the fieldsex model's cross-sections. The ensemble is not calibrated."
    yield _tabulate_card(longbone_ensemble.NAME)
    yield (
        "The probability of a call is that of its level. Levels 1 to 3 take the lower of two figures: ours out of "
        "fold (with two right and two wrong calls added, since some levels have few bones), and that of the paper's "
        "Table 6. For the tibia's level 2 the paper has 49.3; we use 51, so that the call is not turned round. The "
        "training bones have no outliers, so level 4 is the paper's figure. Agreement is on the training bones."
    )
    levels = json.loads(read_model_file(longbone_ensemble.NAME, longbone_ensemble.LEVELS_FILE))
    rows = ([bone.capitalize(), *levels[bone], _measure_agreement(bone)] for bone in LONG_BONES)
    yield format_table(["Bone", *(f"Level {level}" for level in (1, 2, 3, 4)), "Same call as csg-toolkit"], rows)


def write_patella_section() -> Iterator[str]:
    """Yield the paragraphs and tables on the two methods for the unburnt patella."""
    yield "The discriminant functions, as the paper reports them and on people whom it did not study:"
    yield _tabulate_card(patella_dfa.METHOD.name)
    yield (
        "The stack. The paper reports 90.8, but its bones are not public, so ours is trained on those other people. "
        "It does no better than a function."
    )
    yield _tabulate_card(patella_stack.NAME)


def _tabulate_card(name: str) -> str:
    rows = (
        [check, *map(figures.get, ("n", "accuracy", "male", "female"))]
        for check, figures in read_card(name).accuracy.items()
    )
    return format_table(["Check", "n", "Right", "Men", "Women"], rows)


def _measure_agreement(bone: str) -> float:
    """Return the share of the training bones on which the ensemble makes csg-toolkit's call."""
    with (find_data_folder() / "expected" / "sections_csg_toolkit.csv").open(encoding="utf-8", newline="") as file:
        expected = {row["burial"]: row["sex"] or "undetermined" for row in csv.DictReader(file)}
    bones = load_reference_people(f"sections_{bone}")
    results = longbone_ensemble.score(bones.readings(), [0.5] * len(bones))
    return float(np.mean([result.details["call"] == expected[bones.label[person]] for person, result in results]))
