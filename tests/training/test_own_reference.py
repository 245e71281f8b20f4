import csv
from dataclasses import replace

import numpy as np
import pytest

from fieldsex import FieldsexError, assess
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.records.site import Site
from fieldsex.training.own_reference import train
from tests.builders import adult_cemetery

KEYS = {
    "unburnt": ["femur_head_diameter", "humerus_length", "radius_head_max"],
    "calcined": ["radius_head_max", "patella_width", "patella_height"],
    "sections_tibia": ["tibia_area_50", "tibia_perimeter_50", "tibia_max_distance"],
}


@pytest.mark.parametrize("name", KEYS)
def test_a_reference_of_ones_own_sexes_a_small_people_better(name, tmp_path):
    (card,), _ = train(adult_cemetery(name, KEYS[name], 60, 60, size=0.92, known=120), tmp_path, "ours.csv")
    assert card.name == name and 0.75 < card.accuracy["Cross-validated on this sample"]["accuracy"] < 0.97
    assert {path.suffix for path in tmp_path.iterdir()} == {".json"}
    fresh = adult_cemetery(name, KEYS[name], 100, 100, size=0.92, seed=1)
    shipped, own, own_calibrated = (
        np.mean([((result.estimates[0].p_male or 0) > 0.5) == (n < 100) for n, result in enumerate(findings)])
        for findings in (
            assess(fresh, calibrate=False),
            assess(fresh, reference=tmp_path, calibrate=False),
            assess(fresh, reference=tmp_path),
        )
    )
    assert min(own, own_calibrated) > shipped + 0.05


def test_a_sample_that_is_too_small_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(FieldsexError, match="40 men and 19 women"):
        train(adult_cemetery("unburnt", KEYS["unburnt"], 40, 19, known=59), tmp_path / "own", "ours.csv")
    assert not (tmp_path / "own").exists()


def test_a_changed_reference_file_is_refused(tmp_path):
    train(adult_cemetery("unburnt", KEYS["unburnt"], 20, 20, known=40), tmp_path, "ours.csv")
    (tmp_path / "unburnt.json").write_bytes(load_reference("unburnt").to_json())
    with pytest.raises(FieldsexError, match="does not match its card"):
        assess([], reference=tmp_path)


def test_the_commands(run, tmp_path):
    with (table := tmp_path / "known.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["burial", "sex", "condition", *KEYS["unburnt"]])
        for burial in adult_cemetery("unburnt", KEYS["unburnt"], 30, 30, size=0.92, known=60):
            values = [take.value for fragment in burial.fragments for take in fragment.measurements]
            writer.writerow([burial.label, burial.individuals[0].sex, "unburnt", *values])
    assert "30 men and 30 women" in run("train", table, "-o", tmp_path / "own").out
    own, shipped = (
        run("sex", table, "--json", "--no-calibrate", *more).json for more in (["--reference", tmp_path / "own"], [])
    )
    assert own[0]["p_male"] > shipped[0]["p_male"]
    assert [card["name"] for card in run("methods", "--json", "--reference", tmp_path / "own").json] == ["unburnt"]
    assert "not been tested on real cremations" in " ".join(run("methods").out.split())


def test_twenty_of_each_sex_with_many_measurements_are_not_overconfident(tmp_path):
    keys, calls = list(load_reference("unburnt").keys[:22]), []
    fresh = adult_cemetery("unburnt", keys, 200, 200, seed=99)
    for seed in range(4):  # one folder, so each training must also replace the last
        sample = adult_cemetery("unburnt", keys, 20, 20, known=40, seed=seed)
        train([replace(b, site=Site(str(n % 13))) for n, b in enumerate(sample)], tmp_path, "ours.csv")
        calls.append([result.estimates[0].p_male for result in assess(fresh, reference=tmp_path)])
    p = np.array(calls, dtype=float)
    assert not np.allclose(p[0], p[1])
    assert np.maximum(p, 1 - p).mean() < np.mean((p > 0.5) == (np.arange(400) < 200)) + 0.01


def test_exchanged_sexes_and_constant_columns_are_refused(tmp_path):
    sample = adult_cemetery("unburnt", KEYS["unburnt"], 25, 25, known=50)
    exchanged = [replace(b, individuals=other.individuals) for b, other in zip(sample, sample[::-1], strict=True)]
    with pytest.raises(FieldsexError, match="exchanged"):
        train(exchanged, tmp_path, "ours.csv")
    with pytest.raises(FieldsexError, match="must vary"):
        train([replace(b, fragments=sample[0].fragments) for b in sample], tmp_path, "ours.csv")
