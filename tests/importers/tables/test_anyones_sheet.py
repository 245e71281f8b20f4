"""Sheets with headers of their own: read unasked where they have one meaning, and otherwise after a confirmation."""

import shlex

import pytest

from fieldsex import FieldsexError, read_table
from fieldsex.importers.tables import MappingNeeded
from fieldsex.importers.tables.headers import read_header
from tests.file_builders import DATA, list_values, write_xlsx

FAULTS = DATA / "faults"


def list_proposals(path):
    with pytest.raises(MappingNeeded) as raised:
        read_table(path, condition="unburnt")
    return {one.subject: "".join(one.proposals[:1]) for one in raised.value.questions if one.is_open}


def read_confirmed(path):
    return read_table(path, condition="unburnt", columns=list_proposals(path))


@pytest.mark.parametrize(
    ("file", "label", "expected"),
    [
        ("fordisc_codes", "S1", [("femur_head_diameter", "", 48), ("femur_length", "", 470)]),
        ("adjective_headers", "S1", [("femur_length", "", 471), ("humerus_head_vertical", "left", 47.2)]),
        ("bone_dot_side", "2", [("femur_length", "left", 411), ("tibia_length", "right", 333)]),
    ],
)
def test_headers_with_one_meaning_are_read_unasked(file, label, expected):
    assert set(expected) <= set(list_values(read_table(FAULTS / f"{file}.csv", condition="unburnt"))[label])


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("Max. length of left femur (mm)", "femur_length"),
        ("FemurMaxLength_R", "femur_length"),
        ("mm femur oblique length", "femur_bicondylar_length"),
        ("Femoral anterior-posterior diameter at mid-shaft", "femur_midshaft_ap"),
        ("Maximum diameter of the humerus at midshaft", "humerus_midshaft_max"),
        ("Femur diaphyseal length", "femur_diaphysis_length"),
        ("Glenoid length", "scapula_glenoid_height"),
        ("Greater sciatic notch L", "sciatic_notch"),
        ("TIBXLN", "tibia_condylomalleolar_length"),
        ("Tib_01", "tibia_condylomalleolar_length"),
        ("GOL", "cranium_length"),
    ],
)
def test_plain_english_and_known_codes(header, key):
    assert read_header(header).key == key


@pytest.mark.parametrize(
    "header", ["Femur bicondylar breadth", "Humerus distal breadth", "Navicular length (long)", "T1", "75", "Fem.Lgth"]
)
def test_a_look_alike_is_not_read_unasked(header):
    assert read_header(header) is None


@pytest.mark.parametrize(
    ("header", "value", "meaning"),
    [
        ("T1 re", 371, "tibia_condylomalleolar_length_right"),
        ("F18 li", 46.2, "femur_head_diameter_left"),
        ("FeL2", 440, "femur_bicondylar_length"),
        ("Größte Länge der Tibia", 371, "tibia_length"),
        ("Femurkopfdurchmesser links", 46.2, "femur_head_diameter_left"),
        ("Longueur max. humérus D", 32.1, "humerus_length_right cm"),
        ("Diametro testa omero sx", 44, "humerus_head_vertical_left"),
        ("Longitud radio izq.", 240, "radius_length_left"),
        ("Fémur périm. milieu G", 88, "femur_midshaft_circumference_left"),
        ("Troclea omero diam. min.", 14.1, "humerus_trochlea_min"),
        ("R Fem max L (cm)", 44, "femur_length_right cm"),
        ("Fem L max (rt)", 440, "femur_length_right"),
        ("Fémur D long. max (cm)", 44, "femur_length_right cm"),
        ("Fem.Lgth", 440, "femur_length"),
        ("Femur bicondylar breadth", 80, "femur_epicondylar_breadth"),
    ],
)
def test_other_names_are_proposed(text, header, value, meaning):
    assert list_proposals(text(f"grave;{header}", f"1;{value}")) == {header: meaning}


def test_a_refusal_leads_with_the_measurements_and_counts_the_rest():
    with pytest.raises(
        MappingNeeded, match=r"csv: \n  “FL.Left” is probably femur_length_left.\n  “FL.Right”.*\n.*: 7 "
    ):
        read_table(FAULTS / "measurement_after_8_columns.csv")


def test_the_options_in_the_message_can_be_pasted_and_are_then_remembered(run):
    command = ("sex", FAULTS / "martin_numbers.csv", "--condition", "unburnt", "--json")
    refused = run(*command)
    assert (refused.status, refused.out) == (2, "")
    confirmed = run(*command, *shlex.split(refused.err[refused.err.index("--map") :]))
    assert [person["n_measurements"] for person in confirmed.json] == [3, 3] and "is remembered in" in confirmed.err
    again = run(*command)
    assert again.json == confirmed.json and "as you confirmed earlier" in again.err


def test_a_terminal_asks(run, monkeypatch):
    answers = iter(["\n", "nonsense\n", "tibia_medial_length\n", "-\n"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("sys.stdin.readline", lambda: next(answers), raising=False)
    done = run("sex", FAULTS / "martin_numbers.csv", "--condition", "unburnt", "--json")
    assert done.status == 0 and "2 measurement columns" in done.err and "“nonsense”" in done.err


def test_age_codes_are_not_years(run):
    path = FAULTS / "age_group_codes.csv"
    assert "“AgeGroup” looks like codes: 2, 3, 4." in run("sex", path).err
    found = run("sex", path, "--json", "--map", "age:2=adult", "--map", "age:3=adult", "--map", "age:4=50+").json
    assert all(person["p_male"] is not None for person in found)


def test_a_spanish_m_is_not_taken_for_male(text):
    table = read_confirmed(text("grave,sex,FHD", "1,H,48", "2,M,40"))
    assert [burial.individuals[0].sex for burial in table] == ["M", "F"]


def test_a_profile_holds_units_and_codes(text, tmp_path):
    profile = text(
        "[columns]",
        'Befund = "burial"',
        'X = "femur_length"',
        "[units]",
        'X = "cm"',
        "[codes.sex]",
        '2 = "F"',
        name="my.toml",
    )
    [burial] = table = read_table(text("Befund,sex,X", "7,2,41.5"), condition="unburnt", profile=profile)
    assert list_values(table) == {"7": [("femur_length", "", 415)]} and burial.individuals[0].sex == "F"


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"X": "femur_size"}, "nothing that fieldsex records"),
        ({"Y": "age"}, "no? ?column “Y”|a column “Y”"),
        ({"sex:1": "x"}, "sex"),
    ],
)
def test_a_wrong_mapping_is_refused(read, columns, said):
    with pytest.raises(FieldsexError, match=said):
        read("grave,FHD,X", "1,44,a", columns=columns)


def test_a_register_and_an_inventory_of_cremated_bone():
    register = read_table(FAULTS / "burial_register.csv")
    people = [(one.individuals[0].sex, one.individuals[0].age, one.grave_goods) for one in register]
    assert people == [("M", "30-40", "knife"), ("F", "20-30", "beads")]
    table = read_table(FAULTS / "cremation_inventory.csv", columns={"element:Fe": "femur", "side:I": "left"})
    assert [(one.element, one.side, one.spit, one.weight) for burial in table for one in burial.fragments] == [
        ("femur", "left", "1", 12.5),
        ("femur", "left", "2", 3.5),
        ("mandible", "right", "1", 2.5),
        ("patella", "left", "2", 2.1),
    ]


EXPECTED = {"1": [("femur_head_diameter", "", 46), ("femur_length", "", 450)]}


def test_comments_two_header_rows_and_units(tmp_path):
    rows = [
        ["# Grabung 2026"],
        ["Befund", "Femur"],
        [None, "größte Länge", "Kopfdurchmesser"],
        [None, "cm", "mm"],
        [1, 45, 46],
    ]
    assert list_values(read_confirmed(write_xlsx(tmp_path / "a.xlsx", ["B2:C2"], Tabelle=rows))) == EXPECTED


@pytest.mark.parametrize(
    "lines",
    [
        ["grave,bone,measurement,value (mm)", "1,femur,maximum length,450", "1,femur,head diameter,46"],
        ["Measurement,1", "Femur length,450", "Femoral head diameter,46"],
    ],
)
def test_a_row_for_each_value_or_a_column_for_each_skeleton(read, lines):
    table = read(*lines, condition="unburnt")
    assert list_values(table) == EXPECTED and len(table[0].fragments) == 1


def test_scores_on_another_scale_are_asked_about(text):
    assert list_proposals(text("grave,glabella", "1,-2", "2,1", "3,2")) == {"glabella": "ferembach_glabella"}


def test_a_title_can_say_that_scores_are_ferembachs_or_lengths_a_childs(text):
    assert list_proposals(text("After Ferembach,", "grave,glabella", "1,2")) == {"glabella": "ferembach_glabella"}
    shafts = text("Diaphysenlängen in cm;", "Grab;Femur li.", "1;16,4")
    assert list_proposals(shafts) == {"Femur li.": "femur_diaphysis_length_left cm"}


def test_a_title_that_says_cremated_outweighs_codes_for_unburnt_bone(run, text):
    [person] = run("sex", text("Cremated bone,,", "grave,FHD,HHD", "1,41.5,39.5"), "--json").json
    assert person["p_male"] is None


def test_two_columns_for_each_grave_are_its_sides_and_not_two_people(text):
    table = read_confirmed(text("Misura,T1,,T2,", ",dx,sn,dx,sn", "Femur length,450,451,410,411", "FHD,46,47,40,41"))
    assert ("femur_length", "left", 451) in list_values(table)["T1"] and not table[0].individuals


def test_english_abbreviations_need_no_question(read):
    table = read(
        "Crem no,Type,Bone,Wt (g)", "C1,Urned cremation,Rad head,2", "C1,cremation,Ribs,9", "C1,cremation,Dens,1"
    )
    assert table[0].rite == "cremation" and "--map" not in " ".join(table.notes)
    assert [(one.element, one.landmarks) for one in table[0].fragments] == [
        ("radius", ("head",)),
        ("rib", ()),
        ("axis", ("dens",)),
    ]
    table = read("Case,L fem diaph. length", "1,162", condition="unburnt")
    assert list_values(table) == {"1": [("femur_diaphysis_length", "left", 162)]}


def test_the_greatest_length_of_a_tibia_is_asked_about(read):
    with pytest.raises(MappingNeeded) as raised:
        read("grave,Maximum tibia length", "1,380")
    assert raised.value.questions[1].proposals[:2] == ("tibia_length", "tibia_condylomalleolar_length")


def test_a_maximum_length_is_the_bones_only_if_the_bones_are_whole(read, text):
    assert list_values(read("grave,bone,Max length", "1,femur,440", condition="unburnt")) == {
        "1": [("femur_length", "", 440)]
    }
    assert list_proposals(text("grave,bone,Max length", "1,femur,67")) == {"Max length": "bone_length"}
    assert list_values(read("grave,bone,weight,Max length", "1,femur,12,67")) == {"1": []}


def test_a_sex_from_the_pelvis_is_not_a_known_sex(text):
    assert list_proposals(text("grave,Sex (pelvis),F1", "1,M?,450")) == {
        "Sex (pelvis)": "morphology",
        "F1": "femur_length",
    }


def test_nothing_is_proposed_for_a_sex_from_1_to_5(text):
    assert list_proposals(text("grave,sex,F1", "1,2,450", "2,5,410")) == {
        "F1": "femur_length",
        "sex:2": "",
        "sex:5": "",
    }


def test_a_row_for_each_value_may_give_only_martins_number(text):
    table = read_confirmed(text("Grab;Knochen;Martin-Nr.;Wert", "1;Femur;1;450", "1;Femur;18;46"))
    assert list_values(table) == EXPECTED


def test_a_doubtful_sex_heads_the_person_and_is_not_a_known_sex(run, text):
    path = text("grave,sex,FHD", "1,?M,39", "2,unknown,39", "3,?,39")
    assert [(one.sex, one.known_sex) for burial in read_table(path) for one in burial.individuals] == [("M?", "")]
    found = run("sex", path, "--json").json
    assert [person["final_sex_basis"] for person in found] == ["recorded", "estimate", "estimate"]
    assert found[0]["final_sex"] == "M?" and found[0]["p_male"] == pytest.approx(found[1]["p_male"])


def test_birth_is_an_age_and_not_observed_is_missing(run, text):
    path = text("grave,age,FDL,HDL,TDL", "1,birth,78,n.o.,n.r.")
    assert list_values(read_table(path)) == {"1": [("femur_diaphysis_length", "", 78)]}
    assert run("sex", path, "--json").json[0]["flags"] == []
