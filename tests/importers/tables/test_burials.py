"""Whose bone each row is."""

from hypothesis import given
from hypothesis import strategies as st

from fieldsex import assess
from fieldsex.assessment.result_entries import build_entry
from fieldsex.records.burial import Weights


def keys(burial):
    return sorted(sorted(m.key for m in fragment.measurements) for fragment in burial.fragments)


def test_rows_join_unless_a_measurement_repeats_or_the_number_differs(read):
    rows = ("1,,L,44,", "1,,L,,450", "2,,L,44,", "2,,L,45,", "3,a,L,44,", "3,b,L,,450")
    table = read("grave,fragment,side,FHD,FML", *rows)
    assert [len(burial.fragments) for burial in table] == [1, 2, 2]
    assert [(found.mni, found.estimates[0].sex == "mixed") for found in assess(table)] == [(1, 0), (2, 1), (2, 1)]


def test_calcined_landmarks_are_apart_unless_something_joins_them(read):
    header = "grave,fragment,humerus_head_vertical,humerus_trochlea_min,patella_thickness,patella_width"
    table = read(header, "1,,40,13,16,37", "2,7,40,13,,", condition="calcined")
    assert keys(table[0]) == [
        *(["humerus_head_vertical"], ["humerus_trochlea_min"], ["patella_thickness", "patella_width"])
    ]
    assert keys(table[1]) == [["humerus_head_vertical", "humerus_trochlea_min"]]


def test_a_repeated_grave_is_a_second_person_where_rows_are_people(read):
    (found,) = assess(read("grave,age,FHD,HHD", "1,adult,48,", "1,adult,,38", "1,child,,"))
    assert (found.mni, [estimate.sex[0] for estimate in found.estimates]) == (3, ["M", "F", "n"])


def test_bones_of_unknown_graves_are_not_pooled(read):
    assert len(read("grave,side,FHD", "?,L,44", "?,R,44", "-,L,44")) == 3


def test_disarticulated_rows_are_not_joined(read):
    rows = ("1,disarticulated,L,44,", "1,,L,,80")
    (found,) = assess(read("context,rite,side,FHD,FEB", *rows, condition="unburnt"))
    assert [(estimate.individual, estimate.p_male, len(estimate.parts)) for estimate in found.estimates] == [
        ("", None, 2)
    ]


def test_what_is_given_once_holds_for_the_person(read):
    table = read("grave,side,sex,age,FHD,BIB", "1,L,,,30,190", "1,R,F,child,30,190", "2,L,M,,44,", "2,R,F,,44,")
    assert [(person.age, person.sex) for burial in table for person in burial.individuals] == [("child", "F"), ("", "")]
    assert [(found.mni, found.estimates[0].p_male is None) for found in assess(table)] == [(1, True), (1, False)]
    assert any("sex differs" in note for note in table.notes)


def test_an_inventory(read):
    table = read(
        "burial,element,side,landmarks,age,stray,refit,weight (g),notes",
        "1,femur,L,head,,,,12.5,warped",
        "1,left femur head,,,,,,,",
        '2,femur,L,"head, upper shaft",,,a,,',
        "2,femur,L,upper_shaft,,,a,,",
        "3,tibia,,,adult,,,,",
        "3,rib,,,infant,yes,,,",
    )
    assert [found.mni for found in assess(table)] == [2, 1, 2]
    assert (table[0].fragments[0].weight, table[0].fragments[0].note) == (12.5, "warped")


def test_words_that_are_not_understood_are_named_and_kept(read):
    table = read("burial,region,element,side,landmarks", "1,Tyrol,femur,L?,glenoid", "1,,femru,R,")
    (burial,) = table
    assert [(f.element, f.side) for f in burial.fragments] == [("femur", ""), ("unidentified", "right")]
    for word in ("Tyrol", "L?", "glenoid", "femru"):
        assert f"“{word}”" in " ".join(table.notes)
        assert word in " ".join(fragment.note for fragment in burial.fragments)


def test_a_fragments_length_is_not_the_bones(read):
    (burial,) = read("burial,element,length,head diameter", "1,femur,380,44", condition="unburnt")
    assert keys(burial) == [["femur_head_diameter"]]


def test_weights_and_context(read):
    header = "burial;spit;>10 mm;5-10 mm (g);skull weight;longest fragment (mm);rite;grave goods;radius_head_max"
    (burial,) = read(header, "1;1;310,5;0;;62;cremation;pin;19", "1;2;120;;1.234;;;;", "1;Total;430,5;0;;;;;")
    assert burial.weights == (Weights("1", 310.5, 0, longest_fragment=62), Weights("2", 120))
    assert (burial.rite, burial.grave_goods, burial.individuals) == ("cremation", "pin", ())
    assert "1.234" in burial.notes


def test_a_site_has_one_spelling_and_one_region(read):
    table = read("site,region,grave,side,FHD", "Narde,Europe,1,L,44", "NARDE,,1,R,44", "Narde,,2,L,44")
    assert [(burial.site.code, burial.site.region) for burial in table] == [("Narde", "europe")] * 2


def test_identities_ignore_values_order_and_later_measurements(read):
    def identities(*lines):
        (burial,) = read(*lines, condition="calcined")
        return {m.key: f.id for f in burial.fragments for m in f.measurements}

    before = identities("grave,humerus_trochlea_min,patella_thickness", "1,13,16")
    after = identities(
        "patella_width,patella_thickness,humerus_head_vertical,humerus_trochlea_min,grave", "37,15,40,12,1"
    )
    assert before.items() <= after.items() and len(set(after.values())) == 3


HEADER = ["grave", "individual", "side", "condition", "age", "radius_head_max", "patella_thickness", "patella_width"]
CHOICES = ["12", ["", "", "1", "2"], "LR ", ["calcined", "unburnt"], ["", "", "adult", "child"]]
CHOICES += [["", "19", "21.5"], ["", "17", "(18)"], ["", "38", "41"]]


@given(rows=st.lists(st.tuples(*map(st.sampled_from, CHOICES)), min_size=1, max_size=6), random=st.randoms())
def test_the_order_of_rows_and_columns_changes_nothing(read, rows, random):
    def results(rows, order):
        table = read(*(",".join(row[at] for at in order) for row in (HEADER, *rows)))
        assert all(len({f.id for f in burial.fragments}) == len(burial.fragments) for burial in table)
        found = [build_entry(one, estimate) for one in assess(table) for estimate in one.estimates]
        return sorted((e["burial"], e["sex"], round(e["p_male"] or 0, 9), e["mni"], len(e["flags"])) for e in found)

    order = list(range(len(HEADER)))
    assert results(rows, order) == results(random.sample(rows, len(rows)), random.sample(order, len(order)))


def test_an_age_in_a_row_of_its_own_reaches_the_only_individual(read):
    table = read("grave,individual,age,FHD", "1,a,,38", "1,,child,", "2,a,,38", "2,b,,44", "2,,child,")
    assert [[person.age for person in burial.individuals] for burial in table] == [["child"], ["", ""]]
    assert table[1].notes == "age: child" and "row 6" in table.notes[-1]
