"""Saying in the app what a table's columns mean."""


async def test_columns_are_confirmed_with_a_key_each_and_remembered(using, urn, path, stored):
    table = "Befund;rite;AgeGroup;F1 li;T1 li;Notiz\n7;inhumation;4;468;381;x\n"
    path.with_name("graves.csv").write_text(table)
    async with using() as user:
        await user.press("ctrl+o")
        await user.type("graves.csv\n")
        assert "F1 li 468 ? left femur length" in user.sees and "4 marked ? to confirm" in user.sees
        await user.press("enter enter f2")
        await user.type("left tibia medial length\n")
        await user.press("f5")
        assert "The code 4 has no meaning yet" in user.sees
        await user.press("enter")
        await user.type("old\n")
        assert "Would add 1 burial" in user.sees
        await user.press("f5 ctrl+o")
        await user.type("graves.csv\n")
        assert "as you confirmed earlier" in user.sees
    burial = stored("7")
    assert [one.measurements[0].key for one in burial.fragments] == ["femur_length", "tibia_medial_length"]
    assert burial.individuals[0].age == "old adult"
