"""The skeleton's grid, the dental chart, the score sheets and the forms of the whole field record."""

import re

import pytest

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import SKELETON
from fieldsex.editing.entry_line import parse_line
from fieldsex.editing.grids import assign_level_keys, group_scores
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.storage import Season

# Keys are written as `User.type` takes them.
SKELETON_KEYS = "<ctrl+s>a<end>x" + "<down>" * 6 + "<end>xx<up><up><end><left>" + "<down>" * 7 + "<end><left>xx<escape>"
TEETH_KEYS = "<ctrl+t>an<end>n<down><down><right><right>c<end><left>x<escape>"
SCORE_KEYS = "<ctrl+x>\n" + "fffffififff" + "1212" + "12121" + "<escape>"
MEASUREMENT_KEYS = "femur L<f2>420\n416\n40.5\n24\n25\n<escape>hum L<f2>298\n39.5\n19\n19.5\n54\n<escape>"


def count_keys(keys):
    return len(re.sub(r"<[a-z0-9+]+>", "k", keys))


def list_scores(burial):
    takes = [take for fragment in burial.fragments for take in fragment.measurements]
    return {take.key: take.value for take in takes if MEASUREMENT_TYPES[take.key].is_score}


@pytest.fixture
def grave(path):
    with Season.open(path, create=True) as season:
        season.save(None, Burial("112", site=Site("NAR"), rite="inhumation"), "Add")


async def test_a_skeleton_is_recorded_within_the_keystroke_budgets(using, grave, stored):
    traits = group_scores()["Sex: all of pelvis and skull"]
    ages = "pubic symphysis L phase 3\n<ctrl+x>ph\n 3<escape>"
    async with using() as user:
        await user.type("\n" + SKELETON_KEYS + TEETH_KEYS + SCORE_KEYS)
        assert list(list_scores(stored())) and set(list_scores(stored())) == set(traits)
        await user.type(ages + MEASUREMENT_KEYS)
        for shown in ("Individual 1 F", "pelvis F", "Age ", "Stature ", "of the skeleton", "32 teeth"):
            assert shown in user.sees
        assert "Not yet" not in user.sees
    assert count_keys(SKELETON_KEYS) <= 60
    assert count_keys(TEETH_KEYS) <= 50
    assert count_keys(SCORE_KEYS) <= len(traits) + 10
    assert count_keys(SKELETON_KEYS + TEETH_KEYS + SCORE_KEYS + ages + MEASUREMENT_KEYS) <= 300

    burial = stored()
    states = dict(burial.inventories[0].bones)
    assert len(states) == len(SKELETON)
    absent = {bone for bone, state in states.items() if state != "whole"}
    assert absent == {"hyoid", "left rib_12", "right rib_1", "left tibia", "left fibula"}
    unusual = {
        tooth.number: tooth.caries or tooth.state for tooth in burial.teeth if tooth.caries or tooth.state != "in jaw"
    }
    assert (len(burial.teeth), unusual) == (
        32,
        {"18": "never formed", "28": "never formed", "43": "present", "37": "lost in life"},
    )
    assert len(list_scores(burial)) == len(traits) + 2
    assert sum(len(fragment.measurements) for fragment in burial.fragments) == len(traits) + 12


def test_each_level_of_a_score_has_a_key_of_its_own():
    for kind in MEASUREMENT_TYPES.values():
        assert len(set(assign_level_keys(kind))) == len(kind.levels)
    assert {key for keys in group_scores().values() for key in keys} == {
        key for key, kind in MEASUREMENT_TYPES.items() if kind.is_score
    }


async def test_a_score_is_described_corrected_undone_and_cleared(using, grave, stored):
    async with using() as user:
        await user.type("\n<ctrl+x>skull 1 r\n")
        assert "5 Thick and round" in user.sees
        await user.type("47")
        assert "takes 1, 2, 3, 4, 5" in user.sees
        await user.type("2<up><up>5")
        assert list_scores(stored()) == {"supraorbital_margin": 5, "glabella": 2}
        await user.type("<ctrl+z>3<delete>")
        assert list_scores(stored()) == {"supraorbital_margin": 3}
        await user.type("<pagedown>12<tab><down><down><down>4")
    assert list_scores(stored()) == {"supraorbital_margin": 3, "mental_eminence": 1, "mastoid_process": 4}
    assert [one.side for one in stored().fragments] == ["", "right", "left"]


async def test_a_score_typed_with_no_side_is_shown_and_not_doubled(using, grave, stored):
    async with using() as user:
        await user.type("\nmastoid 2\n<ctrl+x>skull 1 l\n")
        assert "2, no side" in user.sees
        await user.type("   3")
    assert [(one.side, one.measurements[0].value) for one in stored().fragments] == [("left", 3)]


@pytest.mark.parametrize("size", [(80, 24), (100, 30)])
async def test_a_slip_in_a_measuring_form_is_flagged_at_once(using, grave, size):
    async with using(size) as user:
        await user.type("\nfemur L<f2>420\n416\n40.5\n24\n2.6\n")
        assert "F5 Yes, 26" in user.sees


async def test_callipers_change_nothing_in_a_grid(using, grave, path):
    async with using() as user:
        before = path.read_bytes()
        await user.type("\n<ctrl+s>19.80<escape><ctrl+t>19.80")
        assert path.read_bytes() == before


async def test_landmarks_preservation_and_a_tooths_details(using, grave, stored):
    async with using() as user:
        await user.type("\n<ctrl+s><up><up><up><up><right>\ndistal head\n3\n")
        assert "Left femur: head, distal" in user.sees
        assert "preservation 3" in user.sees
        await user.type("<escape><ctrl+t><down>\nloose<down><down>2<escape>")
        assert "upper right milk second molar: loose, calculus 2" in user.sees
        await user.type("<delete>")
    assert stored().inventories[0].bones == (("left femur", "head+distal"),)
    assert not stored().teeth


async def test_each_person_has_their_own_grid(using, grave, stored):
    async with using() as user:
        await user.type("\nage adult\nind 2 child\n<ctrl+s>2\nW<tab>x<escape>")
    ticks = {one.individual: {state for _, state in one.bones} for one in stored().inventories}
    assert ticks == {"2": {"whole"}, "1": {"absent"}}


async def test_a_lesion_and_the_position_are_filled_in_forms(using, grave, stored):
    async with using() as user:
        await user.type("\ntibia L length 350\nhyoid\n<ctrl+l>tr\ntibia\nl\nmidshaft\nhealed\nOblique fracture<escape>")
        assert "F5 Mark as pathological" in user.sees
        await user.press("f5")
        await user.type("<ctrl+b>" + "\n" * 10 + "sup<tab>\n<escape>")
        for shown in ("Lesions (Ctrl+L): healed", "Position: body position supine"):
            assert shown in user.sees
    assert stored().fragments[0].measurements[0].status == "pathological"
    [lesion] = stored().lesions
    assert (lesion.kind, lesion.element, lesion.side, lesion.landmark) == ("trauma", "tibia", "left", "midshaft")
    assert (lesion.activity, lesion.description, stored().body_position) == ("healed", "Oblique fracture", "supine")


async def test_counts_and_ages_show_in_a_narrow_list(using, urn):
    async with using() as user:
        await user.type("\nrib x20\ntemporal L petrous infant\n")
        for shown in ("21 fragments", "×20", "infant: L temporal"):
            assert shown in user.sees


async def test_an_earlier_flag_takes_no_room_in_a_grid(using, grave):
    async with using() as user:
        await user.type("\npatella L thick 175\n<ctrl+s>w")
        assert "foot R" in user.sees
        assert "Esc Close" in user.sees


async def test_a_flag_raised_in_the_grid_leaves_its_legend_in_view(using, grave):
    async with using() as user:
        await user.type("\n<ctrl+s>")
        user.app.top_screen.apply_edit(parse_line("patella L thick 175", user.app.top_screen.burial))
        await user.press("right")
        for shown in ("foot R", "x absent", "! Implausible: Esc closes", "Esc Close"):
            assert shown in user.sees


async def test_a_childs_panel_shows_age_and_no_curves(using, grave):
    async with using() as user:
        await user.type("\nfemur L diaphyseal length 245\n")
        assert re.search(r"Age \d.*years", user.sees)
        await user.press("ctrl+f")
        assert "▲" not in user.sees
        assert "Measure next" not in user.sees


async def test_an_adults_curves_are_one_key_away(using, grave):
    async with using() as user:
        await user.type("\nfemur L head 47\n")
        assert "Not yet: inventory, teeth, scores," in user.sees
        await user.press("ctrl+f")
        assert "▲" in user.sees


async def test_a_refused_line_can_be_kept_as_a_note(using, grave, stored):
    async with using() as user:
        await user.type("\nfemur L head 0\n")
        assert "F10 keeps it as a note" in user.sees
        await user.press("f10")
    assert stored().notes == "femur L head 0"


async def test_the_history_names_the_recorder_and_help_can_be_typed(using, grave):
    async with using() as user:
        await user.type("<f10>Recorder B\n\nhyoid\n<ctrl+r>")
        assert "Recorder B" in user.sees
        await user.type("<escape>help\n")
        assert "Typing always goes to the line" in user.sees


async def test_every_screen_keeps_to_the_marks_of_the_old_windows_console(using, demo):
    allowed = set(bytes(range(32, 256)).decode("cp437") + bytes(range(160, 256)).decode("cp1252") + "–“”’…†▲↑↓")
    async with using((140, 40)) as user:
        for keys in ("", "f2", "escape ctrl+g", "enter", "ctrl+f", "escape f1", "escape ctrl+s", "escape ctrl+t"):
            await user.press(keys)
            assert not set(user.sees) - allowed, keys


async def test_a_second_tooth_of_one_place_is_drawn_and_deleted_first(using, urn, stored):
    async with using() as user:
        await user.type("\n18 caries\n18 loose new\n<ctrl+t>")
        for shown in ("18+²", "caries present. Another: loose", "2 present of 2 charted"):
            assert shown in user.sees
        await user.press("delete")
        assert "18+*" in user.sees
    assert [(tooth.copy, tooth.caries) for tooth in stored().teeth] == [(1, "present")]
