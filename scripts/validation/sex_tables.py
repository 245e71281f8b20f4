"""Print the accuracy tables of docs/methods.md. Needs FIELDSEX_REFERENCE_DATA, and about three minutes."""

from functools import partial

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import cross_validate, predict_uncalibrated
from fieldsex.training.people import People
from scripts.models.build_references import rate_on_archaeological_bones
from scripts.models.published_moments import load_cremation_moments
from scripts.models.shipped_fits import fit_sections_reference
from scripts.models.sources import load_reference_people
from scripts.validation import sex_accuracy as accuracy
from scripts.validation.sex_accuracy import predict_calibrated, predict_naive_product, rate_on_sites_left_out

MEASUREMENTS = {
    "Femoral head": accuracy.keep_femoral_head,
    "Three": accuracy.keep_three_at_random,
    "All": accuracy.keep_everything,
}
FIGURES = ("accuracy", "male", "female", "sure", "wrong_when_sure")
HEADINGS = ("Right", "Men", "Women", "Calls at 95% or more", "Wrong among those")


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def by_sex(figures) -> str:
    """As "all (men, women)", or one figure for a group of one sex."""
    right, *sexes = (figures[figure] for figure in FIGURES[:3])
    each = f" ({100 * sexes[0]:.1f}, {100 * sexes[1]:.1f})" if all(sex and sex > 0 for sex in sexes) else ""
    return f"{100 * right:.1f}{each}"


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
        "Naive product": predict_naive_product,
        "not calibrated": predict_uncalibrated,
        "not calibrated, with the region": lambda reference, people, _: predict_uncalibrated(
            reference.in_region(people.region[0]), people
        ),
        "**default**": predict_calibrated,
        "default, 3 anchors": partial(predict_calibrated, anchors=3),
        "default, 10 anchors": partial(predict_calibrated, anchors=10),
    }
    for what, choose in MEASUREMENTS.items():
        for name, method in methods.items():
            figures = rate_on_sites_left_out(choose, method, 20 if what == "Three" else 5 if "anchors" in name else 1)
            row(what, name, *(figures[figure] for figure in FIGURES))

    heading("Group", *(f"{what}: not calibrated, default" for what in MEASUREMENTS))
    groups = {"Men only": (1, 0), "Women only": (0, 1), "3 men to 1 woman": (3, 1), "3 women to 1 man": (1, 3)}
    for name, shape in (groups | {f"{size} people": (0, 0, size) for size in (3, 5, 10)}).items():
        cells = []
        for choose in MEASUREMENTS.values():

            def both(people, rng, choose=choose, shape=shape):
                return group(*shape)(choose(people, rng), rng) if len(choose(people, rng)) >= 10 else people[[]]

            plain, fitted = (
                rate_on_sites_left_out(both, method, 10)["accuracy"]
                for method in (predict_uncalibrated, predict_calibrated)
            )
            cells.append(f"{100 * plain:.1f}, {100 * fitted:.1f}")
        row(name, *cells)

    heading("Worldwide files", "Not calibrated", "Each site by itself", "Default")
    files = {
        "Real sites": lambda people, _: people,
        "Cut into sites of one person": partial(accuracy.split_sites, 1),
        "Men only": lambda people, _: people[people.male],
        "Women only": lambda people, _: people[~people.male],
    }
    for name, shape in files.items():

        def shaped(people, rng, shape=shape):
            return shape(accuracy.keep_everything(people), rng)

        methods = (predict_uncalibrated, accuracy.predict_each_site_alone, predict_calibrated)
        row(name, *(by_sex(accuracy.rate_on_worldwide_files(shaped, method)) for method in methods))

    heading("Simulated cremations", "Size", "Not calibrated", "Default")
    cases = [("A site of 30", size, 30, 1, 0.5) for size in (0.93, 0.97, 1, 1.05)]
    cases += [("A site of 5", size, 5, 1, 0.5) for size in (0.93, 1)]
    cases += [("30 sites of one", size, 1, 30, 0.5) for size in (0.93, 1)]
    for name, size, *shape in [*cases, ("30 men", 1, 30, 1, 1), ("30 women", 1, 30, 1, 0)]:
        simulate = partial(
            accuracy.rate_on_simulated_cremation_sites, load_reference("calcined"), load_cremation_moments()
        )
        row(
            name,
            f"{size - 1:+.0%}",
            *(by_sex(simulate(method, size, *shape)) for method in (predict_uncalibrated, predict_calibrated)),
        )

    heading("Correlation", *(f"{traits} measured: true, claimed" for traits in (1, 3, 8, 19)))
    for correlation in (0.3, 0.5, 0.7):
        simulate = partial(
            accuracy.rate_on_simulated_cremations, load_reference("calcined"), load_cremation_moments(), correlation
        )
        runs = map(simulate, (1, 3, 8, 19))
        row(str(correlation), *(f"{100 * run['accuracy']:.1f}, {100 * run['claimed']:.1f}" for run in runs))

    heading("Bones", "n", *HEADINGS, "Right, not calibrated")
    for bone in LONG_BONES:
        bones, fit = load_reference_people(f"sections_{bone}"), partial(fit_sections_reference, bone)
        figures, plain = (
            summarise_accuracy(cross_validate(fit, bones, bones.fold, m), bones.male)
            for m in (predict_calibrated, predict_uncalibrated)
        )
        row(bone.capitalize(), figures["n"], *(figures[figure] for figure in FIGURES), plain["accuracy"])
    shipped = [load_reference(f"sections_{bone}") for bone in LONG_BONES]
    figures, plain = (
        rate_on_archaeological_bones(*shipped, method=method) for method in (predict_calibrated, predict_uncalibrated)
    )
    row("Archaeological", figures["n"], *(figures[figure] for figure in FIGURES), plain["accuracy"])


if __name__ == "__main__":
    main()
