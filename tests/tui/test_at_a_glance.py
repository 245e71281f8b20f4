"""What must be in view without another key, on the demo season."""


async def test_a_small_terminal_shows_the_menu_key_and_a_flagged_urns_colour(using, demo):
    async with using() as user:
        assert "M, not sexed adult, infant" in user.sees
        await user.type("2\n")
        assert "Ctrl+P Menu" in user.sees
        await user.type("<escape><escape>3\n")
        for shown in ("! Duplicate", "Colour white 100%", "Ctrl+P Menu"):
            assert shown in user.sees


async def test_forty_lines_show_a_skeleton_with_its_teeth_and_position(using, demo):
    async with using((140, 40)) as user:
        await user.type("2\n")
        for shown in ("▒▒▒▒▒ Teeth", "Position: body position", "██ ██"):
            assert shown in user.sees


async def test_a_new_burial_says_that_its_area_is_copied(using, demo):
    async with using() as user:
        await user.press("ctrl+n")
        assert "Trench A copied from burial 1" in user.sees
        await user.press("enter")
        assert "Area Trench A is copied from burial 1" in user.sees


async def test_a_number_finds_labels_and_context_numbers_but_no_coordinates(using, demo):
    async with using() as user:
        await user.type("2")
        assert all("2" in user.app.session.headers[one].label for one in user.app.season_screen.listed_ids)
        await user.type("<escape>1005\n")
        assert "Burial 2 · inhumation" in user.sees
        await user.type("<escape><escape>This is burial 114.")
        assert "Ctrl+N adds burial 114. " in user.sees
