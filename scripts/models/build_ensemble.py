"""Build the long-bone ensemble: a graph for each bone, and each decision level's accuracy out of fold."""

import json
from pathlib import Path

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.published import section_values as sections
from fieldsex.methods.readings import Bools, Floats
from fieldsex.methods.sex.longbone_ensemble import LEVELS_FILE, NAME, Decisions, compute_p_male, decide, graph_file_name
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import predict_out_of_fold
from fieldsex.training.people import People
from scripts.models.graphs import build_ensemble_graph, serialise_verified
from scripts.models.sources import load_reference_people
from scripts.models.voters import Ensemble, fit_ensemble

# The accuracy of levels 1 to 4 in the paper's Table 6.
PAPER_ACCURACY = {
    "femur": (0.956, 0.617, 0.750, 0.956),
    "humerus": (0.967, 0.672, 0.556, 0.912),
    "tibia": (0.948, 0.493, 0.646, 0.980),
    "ulna": (0.965, 0.562, 0.683, 0.930),
}


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    files, levels, figures, excavated, atypical = {}, {}, {}, [], []
    for bone in LONG_BONES:
        people = load_reference_people(f"sections_{bone}")
        values, male = _tabulate_bones(bone, people)
        decisions = decide_out_of_fold(bone, values, male, people.fold)
        levels[bone] = compute_level_probabilities(bone, decisions, male)
        figures[f"{bone.capitalize()}, ten folds of the collections"] = summarise_accuracy(
            compute_p_male(decisions, levels[bone]), male
        )
        ensemble = fit_ensemble(sections.standardise(bone, values), male)
        files[graph_file_name(bone)] = export(bone, ensemble, values)
        values, male = _tabulate_bones(bone, load_reference_people("sections_archaeological"))
        if len(male):
            typical = sections.is_typical(bone, values)
            decisions = decide(bone, ensemble.probabilities(sections.standardise(bone, values)), typical)
            excavated.append((compute_p_male(decisions, levels[bone]), male))
            atypical.append(~typical)
    p_male, male = map(np.concatenate, zip(*excavated, strict=True))
    figures["Bones from two archaeological sites"] = summarise_accuracy(p_male, male)
    figures["The atypical among those (level 4)"] = summarise_accuracy(
        np.where(np.concatenate(atypical), p_male, np.nan), male
    )
    write_model(_make_card(figures), files | {LEVELS_FILE: json.dumps(levels).encode()}, folder)


def decide_out_of_fold(bone: str, values: Floats, male: Bools, folds: np.ndarray) -> Decisions:
    z = sections.standardise(bone, values)
    votes = predict_out_of_fold(
        folds, lambda training, test: fit_ensemble(z[training], male[training]).probabilities(z[test])
    )
    return decide(bone, votes, sections.is_typical(bone, values))


def export(bone: str, ensemble: Ensemble, values: Floats) -> bytes:
    graph = build_ensemble_graph(f"longbone_{bone}", ensemble, *sections.load_fences(bone).numbers("mean", "sd"))
    return serialise_verified(graph, lambda tried: ensemble.probabilities(sections.standardise(bone, tried)), values)


def _tabulate_bones(bone: str, people: People) -> tuple[Floats, Bools]:
    person, _, values = sections.collect_whole_bones(bone, people.readings())
    return values, people.male[person]


def compute_level_probabilities(bone: str, decisions: Decisions, male: Bools) -> list[float]:
    """The lower of each level's accuracy here and in the paper, but over a half, so that no call is turned round.

    The training bones have no outliers, so level 4 cannot be measured on them and is the paper's.
    """
    measured = [*(_measure_level_accuracy(decisions, male, level) for level in (1, 2, 3)), 1.0]
    return [max(0.51, min(ours, paper)) for ours, paper in zip(measured, PAPER_ACCURACY[bone], strict=True)]


def _measure_level_accuracy(decisions: Decisions, male: Bools, level: int) -> float:
    """With two right and two wrong calls added, since a level may have few bones."""
    right = (decisions.call == np.where(male, 1, -1))[(decisions.level == level) & (decisions.call != 0)]
    return round((right.sum() + 2) / (len(right) + 4), 3)


def _make_card(figures: dict[str, dict[str, float | None]]) -> Card:
    return Card(
        NAME,
        "The long-bone ensemble: 64 voters and a network on 31 measurements of a scanned femur, humerus, tibia or ulna",
        "The design of csg-toolkit 1.4.2 (A. Bertsatos, doi:10.5281/zenodo.15468991), trained anew on csg-dataset "
        "1.0.0 (CC BY 4.0, doi:10.5281/zenodo.15460970).",
        "753 femora, 818 humeri, 847 tibiae and 759 ulnae of documented modern people from Athens, Crete and Granada, "
        "outliers removed.",
        figures,
        "It needs a whole shaft. Its probability is the accuracy of the decision level that gave the call: the "
        "lower of the figure measured out of fold and the one in the author's paper. "
        "Level 4, for a bone unlike the collections', takes the accuracy that the author reports. "
        "Of several bones, the surest speaks for the person. "
        "The ulna's Ix and Iy depend on an unstable axis. It is less accurate on archaeological people.",
    )
