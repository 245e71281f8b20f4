import pytest

from fieldsex.parsing.ages import parse_age_interval


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("30-40", (30, 40)),
        ("50+", (50, 125)),
        ("6 months", (0.5, 0.5)),
        ("10 ± 2", (8, 12)),
        ("child", (3, 12)),
        ("young adult (20-35)", (20, 35)),
        ("juvenile 15-19", (15, 18)),
        ("", (0, 125)),
        ("adult (5-6)", None),
    ],
)
def test_an_age_is_an_interval_in_years(text, years):
    assert parse_age_interval(text) == years
