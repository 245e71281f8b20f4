"""Weights that cannot all be true are flagged, and ordinary ones are not."""

from dataclasses import replace

import pytest

from fieldsex import Burial, Individual, assess
from fieldsex.records.cremation import Weights
from fieldsex.records.weight_sums import compute_total_weight

WHOLE = Weights("", 150, 100, 22)
SPITS = (Weights("1", 100, 60, 12), Weights("2", 50, 40, 10))


def list_codes(*weights, **fields):
    flags = assess([Burial("1", rite="cremation", weights=weights, **fields)])[0].flags
    assert {flag.kind for flag in flags} <= {"weights"}
    return [flag.message.code for flag in flags]


@pytest.mark.parametrize(
    ("weights", "codes"),
    [
        ((WHOLE, *SPITS), []),
        ((replace(WHOLE, over_10=151, skull=100, unidentified=172, longest_fragment=67), *SPITS), []),
        ((Weights("", 150, skull=200),), []),  # the other sieves are still to be weighed
        ((replace(WHOLE, under_2=30, total=302),), []),
        ((replace(WHOLE, skull=400),), ["parts_outweigh_total"]),
        ((Weights(total=272, skull=400),), ["parts_outweigh_total"]),
        ((Weights(skull=400), *SPITS), ["parts_outweigh_total"]),
        ((replace(SPITS[0], skull=200), SPITS[1]), ["parts_outweigh_total"]),
        ((replace(WHOLE, skull=100, unidentified=272),), ["parts_outweigh_total"]),
        ((WHOLE, *SPITS, Weights("3", 90)), ["spits_miss_whole"]),
        ((WHOLE, SPITS[0]), ["spits_miss_whole"]),
        ((Weights(total=200), *SPITS), ["spits_miss_whole"]),
        ((replace(WHOLE, total=372),), ["fractions_miss_total"]),
        ((replace(WHOLE, longest_fragment=6.7),), ["fragment_shorter_than_mesh"]),
        ((Weights("", 0, 100, 22, longest_fragment=9),), []),
        ((Weights(longest_fragment=40), Weights("1", longest_fragment=67)), ["spit_has_longer_fragment"]),
        ((Weights("", 3000, 800),), []),
        ((Weights("", 3000, 900),), ["too_heavy"]),
    ],
)
def test_impossible_weights_are_flagged(weights, codes):
    assert list_codes(*weights) == codes


def test_two_people_may_weigh_twice_as_much():
    assert list_codes(Weights(total=5000), individuals=(Individual("1"), Individual("2"))) == []


def test_a_total_is_the_fractions_or_else_what_was_recorded():
    assert compute_total_weight([WHOLE, *SPITS]) == (272, True)
    assert compute_total_weight([SPITS[0], Weights("2", total=90)]) == (262, True)
    assert compute_total_weight([SPITS[0], Weights("2", 50, under_2=9)]) == (222, False)
    assert compute_total_weight([Weights(skull=3)]) == (None, False)
