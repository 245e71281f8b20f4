"""The accuracy page's sections on the pelvis, the skull, and all the evidence together."""

import csv
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from fieldsex.methods.cards import read_card
from fieldsex.methods.readings import Floats, sigmoid
from fieldsex.methods.trait_sex import tabulate_levels
from fieldsex.training.card_figures import summarise_accuracy
from scripts.models.sources import find_data_folder, load_reference_people
from scripts.validation import series_left_out as left_out
from scripts.validation.markdown import format_by_sex, format_table
from scripts.validation.sex_accuracy import Figures, Selector, fit_without_each_site, predict_calibrated
from scripts.validation.sex_tables import FIGURES, MEASUREMENTS


def write_pelvis_section() -> Iterator[str]:
    """Yield the paragraphs and tables on Bruzek's traits, and on the scores that could not be tested."""
    yield (
        "**Bruzek's 11 traits are the only scores that were tested on documented sex**: 592 people of five "
        "collections, each left out of the fit in turn. Most have both hip bones. One setting, for how much observers "
        "differ, was chosen with these same people in view. Men and women are in brackets."
    )
    both, one = left_out.rate_bruzek_collections(True), left_out.rate_bruzek_collections(False)
    headings = [
        f"{bones}: {figure}"
        for bones in ("Both bones", "One bone")
        for figure in ("right", "at 95% or more", "wrong among those")
    ]
    rows = [[name.capitalize(), *_format_cells(both[name]), *_format_cells(one[name])] for name in both]
    rows.append(["*PELVIS 2.0.4, all 11*", None, None, None, *_format_cells(_rate_pelvis_package())])
    (vote,) = read_card("bruzek").accuracy.values()
    rows.append(["*Bruzek's vote, a tie counting as wrong*", format_by_sex(vote), *[None] * 5])
    yield format_table(["Traits", *headings], rows)
    yield (
        "**The scores from 1 to 5 have not been tested.** The only people available with the three pubic scores, the "
        "notch and the five skull scores were sexed by those same scores, so any figure would be circular. To be safe,"
        " fieldsex assumes that the four pelvic scores together are right at most 90% of the time, and the five skull "
        "scores 85%. Nor have any scores been tested on cremations."
    )


def write_hip_and_skull_section() -> Iterator[str]:
    """Yield the paragraphs and tables on measurements of the hip, the rest of the skeleton, and the skull."""
    yield (
        "Modern people of documented sex, each series left out of the fit in turn. No region is given, so these large "
        "people are set against archaeological body size, and many of their women look male until the series is "
        "calibrated, as it is by default. Three settings of the fit were chosen among a few values on these same "
        "folds."
    )
    yield _tabulate("Measurements", left_out.rate_modern_series())
    yield (
        "Howells's crania, each of 30 populations left out in turn. **Howells judged the sex of most of them himself, "
        "from the skull**, which flatters these figures. Two settings were chosen on these same folds."
    )
    yield _tabulate("Skull measurements", left_out.rate_skull_populations())


def write_combined_section() -> Iterator[str]:
    """Yield the paragraphs and table on people sexed by the pelvis as anchors of their site."""
    yield (
        "No collection available to us has pelvis, skull and limbs of the same people, so **the combined estimate has "
        "not been tested on real skeletons**. In this simulation, a third of the people at each of the 37 Goldman "
        "sites get the Bruzek traits of a random person of their sex from the collections above. Sites and collections "
        "are left out of the fits, and the figures are the mean of 10 draws. Men and women are in brackets."
    )
    rows = []
    for title, (select, _) in MEASUREMENTS.items():
        before, after, with_pelvis = rate_with_simulated_pelves(select)
        rows.append(
            [
                title,
                format_by_sex(before),
                format_by_sex(after),
                after["wrong_when_sure"],
                format_by_sex(with_pelvis),
                with_pelvis["wrong_when_sure"],
            ]
        )
    wrong = "Wrong at 95% or more"
    yield format_table(
        [
            "Measurements",
            "Size only: nobody at the site has a pelvis",
            "Size only: a third have one",
            wrong,
            "Those with a pelvis",
            wrong,
        ],
        rows,
    )


def rate_with_simulated_pelves(select: Selector, draws: int = 10) -> list[Figures]:
    """Rate the people without a pelvis before and after a third of their site get one, and then those who got one."""
    goldman, rng, pelves = load_reference_people("goldman"), np.random.default_rng(0), _score_real_pelves()
    columns = []
    for site, reference in list(fit_without_each_site().items()) * draws:
        if len(people := select(goldman[goldman.site == site], rng)):
            has_pelvis = rng.permutation(len(people)) < len(people) / 3
            pelvis = has_pelvis * np.where(
                people.male, *(rng.choice(pelves[male], len(people)) for male in (True, False))
            )
            before, after = (predict_calibrated(reference, people, rng, pelvis=odds) for odds in (None, pelvis))
            together = sigmoid(np.log(after / (1 - after)) + pelvis)  # pelvic scores do not correlate with size
            columns.append((before, after, together, has_pelvis, people.male))
    before, after, together, has_pelvis, male = map(np.concatenate, zip(*columns, strict=True))
    groups = ((before, ~has_pelvis), (after, ~has_pelvis), (together, has_pelvis))
    return [summarise_accuracy(p_male[rows], male[rows]) for p_male, rows in groups]


@cache
def _score_real_pelves() -> dict[bool, Floats]:
    """Return the log-odds of real men's and of real women's hip bones, each from a model that has not seen them."""
    people = load_reference_people("pelvis_traits")
    log_odds = np.zeros(len(people))
    for site, model in left_out.fit_without_each_collection().items():
        log_odds[people.site == site] = model.log_odds(
            tabulate_levels(people[people.site == site].readings(), model.keys)
        )
    return {male: log_odds[people.male == male] for male in (True, False)}


def _rate_pelvis_package() -> Figures:
    """Rate PELVIS's own model on the bones that it scored with their collection left out."""
    with (find_data_folder() / "expected" / "pelvis_package.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] == "reference"]
    p_male = np.array([float(row["p_male"] or "nan") for row in rows])
    return summarise_accuracy(p_male, np.array([row["sex"] == "M" for row in rows]))


def _format_cells(figures: Figures) -> list[object]:
    return [format_by_sex(figures), figures["sure"], figures["wrong_when_sure"]]


def _tabulate(title: str, rated: Mapping[str, Figures]) -> str:
    rows = ([name.capitalize(), figures["n"], *map(figures.get, FIGURES)] for name, figures in rated.items())
    return format_table([title, "n", *FIGURES.values()], rows)
