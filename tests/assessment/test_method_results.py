import pickle

import pytest

from fieldsex import assess
from fieldsex.assessment.published_results import tabulate_published
from fieldsex.demo import simulate_burials
from fieldsex.methods.method import Method
from fieldsex.methods.registry import load_methods
from fieldsex.records.burial import Individual
from fieldsex.results import MethodResult, RangeEstimate
from tests.builders import bone, grave, only

SCORE = "ferembach_glabella"  # the fieldsex model does not read it


@pytest.fixture
def register(monkeypatch):
    """Return a function that adds a method which answers from the sum of its values."""

    def register(target, answer, **options):
        def score(readings, thresholds):
            for person in sorted(set(readings.person.tolist())):
                yield person, answer(float(readings.value[readings.person == person].sum()))

        monkeypatch.setitem(load_methods(), target, Method(target, target, target, ("unburnt",), score, **options))

    return register


def test_a_score_is_no_size_and_reaches_only_the_methods_that_ask_for_it(register):
    head, grade = bone("femur_head_diameter", 47.0), bone(SCORE, 2.0)
    plain, scored = only(grave(head)), only(grave(head, grade))
    assert (scored.p_male, scored.n_measurements, scored.flags) == (plain.p_male, 1, ())
    for reads_scores, total in ((False, 47), (True, 49)):
        register("sex", lambda total: MethodResult("M", total / 100), reads_scores=reads_scores)
        assert only(grave(head, grade)).published["sex"].p_male == total / 100
    assert only(grave(grade), method="sex").p_male == 0.02
    assert not only(grave(grade, individuals=(Individual("1", "child"),))).published


def test_age_is_estimated_for_a_child_and_stature_only_for_an_adult(register):
    for target in ("age", "stature"):
        register(target, lambda total: RangeEstimate(total, total - 1, total + 1, "invented"))
    child = grave(bone("femur_length", 150.0), bone(SCORE, 2.0), individuals=(Individual("1", "infant"),))
    adult = grave(bone("femur_length", 450.0), bone(SCORE, 2.0))
    assert (only(child).age_estimate.estimate, only(child).stature_cm) == (152, None)
    assert (only(adult).age_estimate.estimate, only(adult).stature_cm.estimate) == (452, 450)
    assert assess([adult]).to_frame()["stature_cm.high"].tolist() == [451]


def test_published_results_read_the_same_by_column_and_as_a_copy():
    both = grave(bone("patella_height", 44.0), bone("radius_head_max", 19.0, condition="calcined"))
    estimates = [estimate for found in assess([*simulate_burials(12), both]) for estimate in found.estimates]
    columns = tabulate_published(estimates)
    assert ("crisp", "warnings") in columns and ("cutoff", "p_male") not in columns
    for place, estimate in enumerate(estimates):
        copied = pickle.loads(pickle.dumps(estimate.published))
        assert type(copied) is dict and copied == estimate.published
        fields = {name: {"sex": one.sex, "p_male": one.p_male, **one.details} for name, one in copied.items()}
        assert all(column[place] == fields.get(name, {}).get(key) for (name, key), column in columns.items())


def test_progress_rises_to_its_total_and_can_stop_the_work():
    burials, reports = simulate_burials(12), []
    assess(burials, progress=lambda done, total: reports.append(done / total))
    assert reports == sorted(reports) and reports[-1] == 1 and len(set(reports)) > 3

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assess(burials, progress=stop)
    assert len(assess(burials)) == 12


def test_the_findings_become_a_table_with_a_row_for_each_estimate():
    findings = assess([grave(bone("femur_head_diameter", 49.0)), grave()])
    frame = findings.to_frame()
    assert frame["sex"].tolist() == [assessment.estimates[0].sex for assessment in findings]
    assert frame["p_male"].isna().tolist() == [False, True]
    assert assess([]).to_frame().empty
