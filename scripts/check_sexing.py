"""Print the accuracy tables of docs/methods.md. Needs FIELDSEX_REFERENCE_DATA, and about three minutes."""

from functools import partial

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.bayes.reference import load_reference
from fieldsex.training import accuracy
from fieldsex.training.accuracy import on_sites_left_out, p_calibrated, p_male, p_naive
from fieldsex.training.moments import cremation_moments
from fieldsex.training.people import People
from fieldsex.training.references import archaeological_scores
from fieldsex.training.scoring import scores
from fieldsex.training.shipped import sections_reference
from fieldsex.training.sources import reference_people

MEASUREMENTS = {"Femoral head": accuracy.femoral_head, "Three": accuracy.three_at_random, "All": accuracy.everything}
FIGURES = ("accuracy", "male", "female", "sure", "wrong_when_sure")
HEADINGS = ("Right", "Men", "Women", "Calls at 95% or more", "Wrong among those")


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def group(men: int, women: int, most: int | None = None):
    """As many of a site's people as give this ratio, or `most` of them at random when there is no ratio."""

    def choose(people: People, rng: np.random.Generator) -> People:
        people = people[rng.permutation(len(people))]
        sexes = [(np.flatnonzero(people.male == male), n) for male, n in ((True, men), (False, women)) if n]
        if not sexes:
            return people[np.arange(most or len(people))]
        sets = min(len(rows) // n for rows, n in sexes)
        return people[np.concatenate([rows[: sets * n] for rows, n in sexes])]

    return choose


def main() -> None:
    heading("Measurements", "Method", *HEADINGS)
    methods = {
        "Naive product": p_naive,
        "fieldsex": p_male,
        "with the region": lambda reference, people, _: p_male(reference.in_region(people.region[0]), people),
        "calibrated": p_calibrated,
        "calibrated, 3 anchors": partial(p_calibrated, anchors=3),
        "calibrated, 10 anchors": partial(p_calibrated, anchors=10),
    }
    for what, choose in MEASUREMENTS.items():
        for name, method in methods.items():
            figures = on_sites_left_out(choose, method, 20 if what == "Three" else 5 if "anchors" in name else 1)
            row(what, name, *(figures[figure] for figure in FIGURES))

    heading("Group", *(f"{what}: plain, calibrated" for what in MEASUREMENTS))
    groups = {"Men only": (1, 0), "Women only": (0, 1), "3 men to 1 woman": (3, 1), "3 women to 1 man": (1, 3)}
    for name, shape in (groups | {f"{size} people": (0, 0, size) for size in (3, 5, 10)}).items():
        cells = []
        for choose in MEASUREMENTS.values():

            def both(people, rng, choose=choose, shape=shape):
                return group(*shape)(choose(people, rng), rng) if len(choose(people, rng)) >= 10 else people[[]]

            plain, fitted = (on_sites_left_out(both, method, 10)["accuracy"] for method in (p_male, p_calibrated))
            cells.append(f"{100 * plain:.1f}, {100 * fitted:.1f}")
        row(name, *cells)

    heading("Correlation", *(f"{traits} measured: true, claimed" for traits in (1, 3, 8, 19)))
    for correlation in (0.3, 0.5, 0.7):
        simulate = partial(
            accuracy.on_simulated_cremations, load_reference("calcined"), cremation_moments(), correlation
        )
        runs = map(simulate, (1, 3, 8, 19))
        row(str(correlation), *(f"{100 * run['accuracy']:.1f}, {100 * run['claimed']:.1f}" for run in runs))

    heading("Bones", "n", *HEADINGS)
    for bone in LONG_BONES:
        bones = reference_people(f"sections_{bone}")
        figures = scores(accuracy.on_folds(partial(sections_reference, bone), bones, bones.fold), bones.male)
        row(bone.capitalize(), figures["n"], *(figures[figure] for figure in FIGURES))
    figures = archaeological_scores(*(load_reference(f"sections_{bone}") for bone in LONG_BONES))
    row("Archaeological", figures["n"], *(figures[figure] for figure in FIGURES))


if __name__ == "__main__":
    main()
