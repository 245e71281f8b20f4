"""The accuracy page's sections on the fieldsex model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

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
from scripts.validation.markdown import format_by_sex, format_table
from scripts.validation.sex_accuracy import Selector, predict_calibrated, rate_on_sites_left_out

# By title: which measurements are kept, and over how many random draws the figures are averaged.
MEASUREMENTS = {
    "Femoral head": (accuracy.keep_femoral_head, 1),
    "Three": (accuracy.keep_three_at_random, 20),
    "All": (accuracy.keep_everything, 1),
}
FIGURES = {
    "accuracy": "Right",
    "male": "Men",
    "female": "Women",
    "sure": "Calls at 95% or more",
    "wrong_when_sure": "Wrong among those",
}
WITHOUT_AND_WITH = (predict_uncalibrated, predict_calibrated)


def write_unburnt_section() -> Iterator[str]:
    """Yield the paragraphs and tables on calliper measurements of unburnt bone."""
    yield (
        "The 37 Goldman sites of 15 people or more (933 people), each left out of the fit in turn, with everyone taken"
        " as adult. Their sex was judged from the pelvis, so some errors may be in that judgement. A few settings of "
        "the model were chosen among a handful of values on these same checks, which moved them by up to half a point."
    )
    yield (
        '"Default" is calibrated, with no region and no known sex. Anchors are people of known sex. "Three" is three '
        "of a person's measurements at random, the mean of 20 draws. The naive product multiplies the measurements' "
        "odds as if they were independent, as CRISP does."
    )
    yield format_table(["Measurements", "Method", *FIGURES.values()], _compare_methods())
    yield "Groups drawn from the same sites (10 draws), with no share of men stated:"
    yield format_table(["Group", *(f"{title}: not calibrated, default" for title in MEASUREMENTS)], _compare_groups())
    yield (
        "Unrelated sites in one file: a third of Goldman's sites at a time, from all over the world and left out of "
        "the fit, with all measurements. Men and women are in brackets."
    )
    yield format_table(["Worldwide files", "Not calibrated", "Each site by itself", "Default"], _compare_files())


def _compare_methods() -> Iterator[list[object]]:
    def predict_in_region(reference, people, _):
        return predict_uncalibrated(reference.in_region(people.region[0]), people)

    methods = {  # each with the least number of draws
        "Naive product": (accuracy.predict_naive_product, 1),
        "Not calibrated": (predict_uncalibrated, 1),
        "Not calibrated, with the region": (predict_in_region, 1),
        "**Default**": (predict_calibrated, 1),
        "Default, 3 anchors": (partial(predict_calibrated, anchors=3), 5),
        "Default, 10 anchors": (partial(predict_calibrated, anchors=10), 5),
    }
    for title, (select, draws) in MEASUREMENTS.items():
        for name, (predict, least_draws) in methods.items():
            figures = rate_on_sites_left_out(select, predict, max(draws, least_draws))
            yield [title, name, *map(figures.get, FIGURES)]


def _compare_groups() -> Iterator[list[object]]:
    groups = {
        "Men only": partial(_keep_ratio, 1, 0),
        "Women only": partial(_keep_ratio, 0, 1),
        "3 men to 1 woman": partial(_keep_ratio, 3, 1),
        "3 women to 1 man": partial(_keep_ratio, 1, 3),
        **{f"{size} people": partial(_keep_few, size) for size in (3, 5, 10)},
    }
    for name, select_group in groups.items():
        cells = []
        for select_measurements, _ in MEASUREMENTS.values():
            select = partial(_draw_group, select_measurements, select_group)
            shares = (rate_on_sites_left_out(select, predict, 10)["accuracy"] for predict in WITHOUT_AND_WITH)
            cells.append(", ".join(f"{100 * share:.1f}" for share in shares))
        yield [name, *cells]


def _draw_group(select_measurements: Selector, select_group: Selector, people: People, rng: Generator) -> People:
    """Draw a group from a site, or nobody if fewer than ten of its people have the measurements."""
    measured = select_measurements(people, rng)
    return select_group(measured, rng) if len(measured) >= 10 else people[[]]


def _keep_ratio(men: int, women: int, people: People, rng: Generator) -> People:
    """Keep as many people as give this ratio of men to women."""
    people = people[rng.permutation(len(people))]
    sexes = [(np.flatnonzero(people.male == male), part) for male, part in ((True, men), (False, women)) if part]
    multiple = min(len(rows) // part for rows, part in sexes)
    return people[np.concatenate([rows[: multiple * part] for rows, part in sexes])]


def _keep_few(size: int, people: People, rng: Generator) -> People:
    return people[rng.permutation(len(people))[:size]]


def _compare_files() -> Iterator[list[object]]:
    files = {
        "Real sites": accuracy.keep_everything,
        "Cut into sites of one person": lambda people, rng: accuracy.split_sites(1, people.with_values(), rng),
        "Men only": lambda people, _: people[people.male].with_values(),
        "Women only": lambda people, _: people[~people.male].with_values(),
    }
    methods = (predict_uncalibrated, accuracy.predict_each_site_alone, predict_calibrated)
    rated = {
        name: [accuracy.rate_on_worldwide_files(select, predict) for predict in methods]
        for name, select in files.items()
    }
    for name, row in rated.items():
        yield [name, *map(format_by_sex, row)]
    yield [
        "Real sites: wrong among calls at 95% or more",
        *(figures["wrong_when_sure"] for figures in rated["Real sites"]),
    ]


def write_calcined_section() -> Iterator[str]:
    """Yield the paragraphs and tables on simulated cremations."""
    reference, moments, trait_counts = load_reference("calcined"), load_cremation_moments(), (1, 3, 8, 19)
    yield (
        "**The model has not been tested on real cremations**: no person-by-person table was available. These are "
        "simulated sites of 100 people, calibrated as by default. Their true means and SDs differ from the published "
        'ones as samples of that size may, and their traits correlate as given. "Claimed" is the mean probability '
        "that the model gives its own calls. Since the true correlations are unknown, a calibrated estimate keeps "
        "three quarters of the spread between sites as a margin: the least of the three values tried that keeps "
        "every claim here within 2 points of the truth."
    )
    rows = []
    for correlation in (0.3, 0.5, 0.7):
        runs = (accuracy.rate_on_simulated_cremations(reference, moments, correlation, n) for n in trait_counts)
        rows.append([str(correlation), *(f"{100 * run['accuracy']:.1f}, {100 * run['claimed']:.1f}" for run in runs)])
    yield format_table(["Correlation", *(f"{n} measured: true, claimed" for n in trait_counts)], rows)

    yield (
        "Calibration helps where bones are larger or smaller than the published ones, whether by build or by "
        "shrinkage on the pyre. It costs a little where they are not, and more in a group of one sex that you have "
        "not stated. Each person here has three measurements. Men and women are in brackets."
    )
    cases = [("A site of 30", size, {"people": 30}) for size in (0.93, 0.97, 1, 1.05)]
    cases += [("A site of 5", size, {"people": 5}) for size in (0.93, 1)]
    cases += [("30 sites of one", size, {"people": 1, "sites": 30}) for size in (0.93, 1)]
    cases += [("30 men", 1, {"people": 30, "men": 1}), ("30 women", 1, {"people": 30, "men": 0})]
    rate = partial(accuracy.rate_on_simulated_cremation_sites, reference, moments)
    rows = [
        [name, f"{size - 1:+.0%}", *(format_by_sex(rate(predict, size, **options)) for predict in WITHOUT_AND_WITH)]
        for name, size, options in cases
    ]
    yield format_table(["Simulated cremations", "Size", "Not calibrated", "Default"], rows)


def write_cross_section_section() -> Iterator[str]:
    """Yield the paragraphs and table on the cross-sections of scanned bones."""
    yield (
        "Ten folds of the modern collections, each bone by itself and each fold calibrated as a site. The last row is "
        "the femora, humeri and tibiae of 40 people from two archaeological sites, to which nothing was fitted."
    )
    rated = {}
    for bone in LONG_BONES:
        bones, fit = load_reference_people(f"sections_{bone}"), partial(fit_sections_reference, bone)
        predictions = (cross_validate(fit, bones, bones.fold, predict) for predict in WITHOUT_AND_WITH)
        rated[bone.capitalize()] = [summarise_accuracy(p_male, bones.male) for p_male in predictions]
    shipped = [load_reference(f"sections_{bone}") for bone in LONG_BONES]
    rated["Archaeological"] = [rate_on_archaeological_bones(*shipped, method=predict) for predict in WITHOUT_AND_WITH]
    rows = (
        [name, default["n"], *map(default.get, FIGURES), plain["accuracy"]] for name, (plain, default) in rated.items()
    )
    yield format_table(["Bones", "n", *FIGURES.values(), "Right, not calibrated"], rows)
    yield (
        "The archaeological figure is lower because the training bones are modern Mediterranean ones with their "
        "outliers removed, and other populations differ from them in size and build. With 40 people, it is rough."
    )
