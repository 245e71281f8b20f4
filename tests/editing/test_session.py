from fieldsex.records.burial import Burial
from fieldsex.storage import Season


def test_a_season_opened_again_sees_later_changes_and_leaves_the_first_alone(tmp_path):
    with Season.open(tmp_path / "season.db", create=True) as season:
        first = season.save(None, Burial("1"), "Add")
        open_again = season.make_opener()
        season.save(None, Burial("2"), "Add")
        with open_again() as other:
            other.delete(first)
            assert [burial.label for burial in other.burials()] == ["2"]
        assert [burial.label for burial in season.burials()] == ["2"]
