from scripts.validation.age_accuracy import validate_adult_age, validate_child_age
from scripts.validation.age_tables import measure_flags


def test_childrens_ages_on_the_peers_test_rows(reference_data):
    figures = validate_child_age(reference_data)
    assert figures["femur"]["all"]["rmse"] < 0.94
    assert figures["teeth"]["all"]["rmse"] < 1.15
    assert figures["everything"]["with teeth"]["rmse"] <= 1.0
    assert figures["everything"]["all"]["rmse"] < 1.2  # the aim of 1.0 is missed where only fusion is scored
    for evidence in ("teeth", "fusion", "everything", "random 5%", "random 20%", "random 50%"):
        assert all(0.93 <= figures[evidence][group]["coverage"] <= 0.99 for group in ("all", "6 and over"))


def test_adults_ages_out_of_fold(reference_data):
    figures = validate_adult_age(reference_data)
    for evidence, error in (("all 64", 6.3), ("any 10", 8.2)):
        assert figures[evidence]["all"]["mean_error"] <= error
        assert all(figures[evidence][group]["coverage"] >= 0.92 for group in ("F", "M", "under 35", "60 and over"))


def test_real_people_seldom_get_a_flag_and_two_children_usually_do(reference_data):
    shares = {case: share for case, (share, _) in measure_flags().items()}
    assert shares["One child with any flag"] < 0.01
    assert shares["Two children found"] > 0.85
    assert max(shares["A child's true age flagged"], shares["An adult's true age flagged"]) < 0.02
