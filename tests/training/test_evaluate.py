"""`fieldsex evaluate` on simulated tables."""

import sys

import numpy as np
import pytest
from pypdf import PdfReader

UNBURNT = {"patella_height": (39, 5, 2.5), "patella_width": (40, 4, 3), "patella_thickness": (19, 0, 1.4)}
CALCINED = {"radius_head_max": (17, 2.7, 1.2), "axis_dens_ap": (9, 1, 0.8)}


def table(folder, men, women, traits=UNBURNT, name="known.csv", **columns):
    """`traits` gives the women's mean, the men's excess and the SD; `columns` are functions of the row's number."""
    rng, lines = np.random.default_rng(0), [["burial", "sex", *columns, *traits]]
    for number in range(men + women):
        values = (round(rng.normal(mean + gap * (number < men), sd), 1) for mean, gap, sd in traits.values())
        lines.append([number + 1, "FM"[number < men], *(column(number) for column in columns.values()), *values])
    (path := folder / name).write_text("\n".join(",".join(map(str, line)) for line in lines), encoding="utf-8")
    return path


def by_method(result):
    return {trial["method"]: trial for trial in result.json["methods"]}


def test_every_method_that_applies_is_scored_as_sex_scores_it_with_the_sexes_hidden(run, tmp_path):
    path = table(tmp_path, 30, 25, CALCINED)
    result = run("evaluate", path, "--condition", "calcined", "--json")
    methods = by_method(result)
    assert list(methods) == ["fieldsex", "refitted", "crisp", "cutoff", "logistic"]
    unsexed = tmp_path / "unsexed.csv"
    unsexed.write_text(path.read_text(encoding="utf-8").replace(",M,", ",,").replace(",F,", ",,"), encoding="utf-8")
    people = run("sex", unsexed, "--condition", "calcined", "--json").json
    assert methods["fieldsex"]["rating"]["male"]["count"] == sum(person["p_male"] > 0.5 for person in people[:30])
    cutoff = methods["cutoff"]["rating"]
    unsure = sum(person["published"]["cutoff"]["sex"] == "ambiguous" for person in people)
    assert (cutoff["auc"], [step["ambiguous"]["count"] for step in cutoff["thresholds"]]) == (None, [unsure])
    assert {trait["key"] for trait in result.json["traits"]} == set(CALCINED)
    assert "not out of fold" in result.json["notes"][0]


@pytest.mark.parametrize(
    ("columns", "folds"),
    [
        ({}, "10 folds of people"),
        ({"site": lambda n: f"S{n % 6}"}, "6 folds of whole sites"),
        ({"site": lambda n: f"S{n % 6}", "fold": lambda n: n % 4}, "4 folds from the fold column"),
    ],
)
def test_the_folds_are_named(run, tmp_path, columns, folds):
    result = run("evaluate", table(tmp_path, 30, 30, **columns), "--condition", "unburnt", "--json")
    assert by_method(result)["refitted"]["folds"] == folds


def test_a_refitted_model_never_sees_the_people_that_it_scores(run, tmp_path):
    """In one fold the men are the larger and in the other the women, so what is learnt from either fails."""
    path = table(
        tmp_path, 40, 40, {}, fold=lambda n: n % 2, talus_length=lambda n: 52 + 8 * ((n < 40) == n % 2) + n % 7
    )
    refitted = by_method(run("evaluate", path, "--condition", "unburnt", "--json"))["refitted"]
    assert refitted["rating"]["accuracy"]["share"] < 0.6


@pytest.mark.parametrize(("men", "women"), [(1, 0), (0, 30), (4, 3)])
def test_a_small_or_one_sex_table_is_scored_as_far_as_it_can_be(run, tmp_path, men, women):
    result = run(
        "evaluate", table(tmp_path, men, women), "--condition", "unburnt", "--compare", "-o", tmp_path / "a.pdf"
    )
    text = " ".join(result.out.split())
    assert result.status == 0 and "nan" not in text.split()
    assert "No model was refitted" in text and "No classifiers were compared" in text and "Patella stack" in text


def test_compare_ranks_the_measurements_and_scores_nine_classifiers(run, tmp_path):
    name = "Ψ &amp;.csv" if sys.platform == "win32" else "Ψ <b>.csv"  # markup, as far as a file's name may hold it
    path = table(tmp_path, 36, 36, name=name, fold=lambda n: n % 2)
    result = run("evaluate", path, "--condition", "unburnt", "--compare", "--json", "-o", tmp_path / "out.pdf")
    (comparison,) = result.json["comparisons"]
    assert list(comparison["ranking"])[-1] == "patella_thickness"
    assert len(comparison["classifiers"]) == 9 and len(comparison["best_few"]) == 3
    assert all(0.65 < rating["f1"] < 0.99 for rating in comparison["classifiers"].values())
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages).split())
    shipped = by_method(result)["fieldsex"]["rating"]
    for words in (f"{name}: 36 men", "stands in for XGBoost", "Reliability", f"AUC {shipped['auc']:.3f}"):
        assert words in text


def test_refusals(run, tmp_path):
    (unsexed := tmp_path / "unsexed.csv").write_text("burial,sex,radius_head_max\n1,M?,19\n2,,17\n")
    result = run("evaluate", unsexed, "--condition", "calcined")
    assert result.status == 2 and "no measured adult of known sex" in result.err
    for output in (unsexed, tmp_path / "absent" / "a.pdf"):
        result = run("evaluate", unsexed, "--condition", "calcined", "-o", output)
        assert result.status == 2 and ".pdf file in a folder that exists" in result.err
