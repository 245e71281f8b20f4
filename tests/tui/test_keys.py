"""Where keys go: no value is lost or lands on another bone, and no key destroys unasked."""

import pytest
from textual import events

from fieldsex.storage import Season


def bones(burial):
    return [(f.side, f.individual, [take.value for take in f.measurements]) for f in burial.fragments]


async def test_keys_typed_ahead_go_to_the_screen_that_is_about_to_open(using, urn, stored):
    async with using() as user:
        await user.type("\ndens ap 9.1\n<ctrl+n>113\nrad head L 19.8\nlunate R<f2>14.10\n13.20\n\nFHD 41\n17.70\n")
        assert user.app.top_screen.text_line.value == "17.70"
    assert bones(stored()) == [("", "", [9.1])]
    assert bones(stored("113")) == [("left", "", [19.8]), ("right", "", [14.1, 13.2]), ("", "", [41])]


async def test_callipers_may_paste_or_end_with_tab(using, urn, stored):
    async with using() as user:
        await user.type("\nrad head L 19.80<tab>rad head R ")
        user.app.post_message(events.Paste("19.90\r\n"))
        await user.type("\n")
    assert bones(stored()) == [("left", "", [19.8]), ("right", "", [19.9])]


async def test_the_side_typed_into_the_list_of_forms_is_the_side_measured(using, urn, stored):
    async with using() as user:
        await user.type("\n<f2>rad r\n19.8\n")
    assert bones(stored()) == [("right", "", [19.8])]


async def test_a_form_keeps_the_details_typed_before_it(using, urn, stored):
    async with using() as user:
        await user.type("\nrad head L ind 2 spit 3<f2>")
        assert "Radius, left, individual 2, spit 3" in user.sees
        await user.type("19.8\n<escape>\n")
    assert (bones(stored()), stored().fragments[0].spit) == ([("left", "2", [19.8])], "3")


async def test_a_pit_is_measured_bone_after_bone(using, urn, stored):
    async with using() as user:
        await user.type("<ctrl+n>pit<down>d\nfemur L<f2>unb\n431\n")
        assert "Bicondylar length usually" in user.sees
        assert "Joins" in user.sees
        await user.type("<ctrl+n>\n420\n44\n")
    assert bones(stored("pit")) == [("left", "", [431]), ("left", "", [420, 44])]
    assert {fragment.condition for fragment in stored("pit").fragments} == {"unburnt"}


async def test_a_value_measured_again_after_undo_goes_where_the_undone_one_was(using, urn, stored):
    async with using() as user:
        await user.type("\npatella L<f2>38.0\n39.9\n<ctrl+z>37.5\n")
    [patella] = stored().fragments
    assert [(take.key, take.value) for take in patella.measurements] == [
        ("patella_height", 38),
        ("patella_width", 37.5),
    ]


async def test_weights_typed_down_the_form_stay_with_their_spits(using, urn, stored):
    async with using() as user:
        await user.type("\n<ctrl+w><pagedown>1\n5\n<pagedown>2\n<escape>")
        await user.type("<ctrl+w>510" + "\n" * 11 + "520\n<escape>")
        await user.type("<ctrl+w><up>top\n511\n")
    assert {weights.spit: weights.over_10 for weights in stored().weights} == {"top": 511, "2": 520}


async def test_no_command_drops_the_line_or_changes_the_record_beneath_it(using, urn, path):
    async with using() as user:
        await user.type("\nrad head L 19.8\nrad head L 16.9\ndens ap 9")
        before = path.read_bytes()
        for key in ("ctrl+n", "ctrl+g", "ctrl+d", "ctrl+k", "ctrl+a", "f2"):
            await user.press(key)
            assert "“dens ap 9” is not saved yet" in user.sees, key
        await user.press("ctrl+z")
        assert "Cleared “dens ap 9”" in user.sees
        assert path.read_bytes() == before


async def test_an_undo_out_of_sight_is_called_out(using, urn):
    async with using() as user:
        await user.type("<ctrl+n>113\ndens\n<escape>112\n<ctrl+z>")
        assert "! Undone in burial 113: axis (dens). Ctrl+Y redoes it." in user.sees


async def test_a_burial_deleted_elsewhere_closes_and_names_what_was_typed(using, urn, path, stored):
    async with using() as user:
        await user.type("\nrad head L 19.8")
        with Season.open(path) as season:
            season.delete(stored())
        user.app.look_for_changes()
        await user.settle()
        assert "“rad head L 19.8” was not saved" in user.sees


@pytest.mark.parametrize("size", [(20, 5), (44, 12)])
async def test_a_tiny_terminal_records_all_the_same(using, urn, stored, size):
    async with using(size) as user:
        await user.type("\nrad head L 19.8\nrad head L 16.9\n")
        for key in ("f1", "f2", "f3", "f4", "ctrl+f", "ctrl+g", "ctrl+w", "ctrl+r"):
            await user.press(f"{key} escape")
        await user.type("lunate R<f2>14.1\n")
    assert len(stored().fragments) == 3


async def test_a_fault_of_the_parser_refuses_the_line_and_keeps_the_app_open(using, urn, stored, monkeypatch):
    monkeypatch.setattr("fieldsex.tui.screens.burial_screen.parse_line", lambda text, _: {}[text])
    async with using() as user:
        await user.type("\nskull\n")
        for shown in ("A fault in fieldsex", "send this file"):
            assert shown in user.sees
        await user.press("f10")
    assert "skull" in str(stored())
