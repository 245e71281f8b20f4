from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from fieldsex.assessment import assess
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement
from fieldsex.reports.tally import SEX_GROUPS, count_people

MAN = Fragment("radius", "left", (Measurement("radius_head_max", 22.0),))
WOMAN = Fragment("radius", "left", (Measurement("radius_head_max", 15.5),))


def people(*fragments, rite="cremation", individuals=()):
    return count_people(assess([Burial("1", fragments, rite=rite, individuals=individuals)]))


def test_a_conclusion_counts_before_the_metric_estimate_and_the_tally_says_so():
    total = people(MAN, individuals=(Individual("1", "adult", conclusion="F?"),))
    assert total.people == {("adult", "F?"): 1}
    assert total.metric == {"M": 1}
    assert "Sex is from: conclusion 1" in total.basis
    assert people(MAN).basis.startswith("Sex is the estimate from the bones")


def test_a_mixed_burial_counts_each_of_its_people():
    assert people(MAN, WOMAN).people == {("", "mixed"): 2}


def test_a_stray_infant_and_loose_bones_count_as_unsexed():
    infant = Fragment("temporal", "left", landmarks=("petrous",), age="infant", stray=True)
    total = people(MAN, infant, individuals=(Individual("1", "adult"),))
    assert total.people == {("adult", "M"): 1, ("infant", "not assessable"): 1}
    assert total.ages == ["infant", "adult"]
    assert people(MAN, WOMAN, rite="disarticulated").people == {("", "not assessable"): 2}


def test_an_empty_burial_holds_nobody():
    total = people()
    assert (total.burials, total.count()) == (1, 0)


ages = st.sampled_from(["", "", "adult", "infant", "non-adult", "10-20", "unreadable age"])
fragments = st.builds(
    Fragment,
    st.sampled_from(["radius", "femur"]),
    st.sampled_from(["left", "right", ""]),
    landmarks=st.just(("head",)),
    individual=st.sampled_from(["", "", "1", "2"]),
    stray=st.sampled_from([False, False, True]),
    age=ages,
)
records = st.lists(st.builds(Individual, st.sampled_from("123"), ages), max_size=3, unique_by=lambda one: one.label)
rites = st.sampled_from(["cremation", "disarticulated"])


@given(st.lists(st.tuples(st.lists(fragments, max_size=5), records, rites), max_size=8))
def test_the_people_always_add_up_to_the_mni(drawn):
    findings = assess([Burial("1", tuple(own), rite=rite, individuals=tuple(who)) for own, who, rite in drawn])
    total = count_people(findings)
    assert sum(total.count(*words) for words in SEX_GROUPS.values()) == sum(one.mni for one in findings)
    assert total.metric.total() == total.mni
    assert total.people == sum((count_people([one]).people for one in findings), Counter())


def test_a_child_known_only_from_a_loose_bone_is_counted_under_its_age():
    child = Fragment("femur", "left", landmarks=("head",), age="child")
    assert people(child, rite="disarticulated").people == {("child", "not assessable"): 1}
    stray = Fragment("radius", "left", landmarks=("head",), age="child", stray=True)
    assert people(MAN, stray).count(age="child") == 1
