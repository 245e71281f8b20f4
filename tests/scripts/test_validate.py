"""The script that writes the accuracy page."""

from scripts.validate import PAGE, SECTIONS, replace_section


def test_redoing_one_section_leaves_the_others():
    page = replace_section(replace_section("", "Children", "Old."), "The patella", "| Kept |")
    assert page.endswith("## The patella\n\n| Kept |\n\n## Children\n\nOld.\n")
    assert replace_section(page, "Children", "New.") == page.replace("Old.", "New.")


def test_the_page_has_every_section():
    page = PAGE.read_text(encoding="utf-8")
    assert all(f"\n## {heading}\n" in page for heading, _ in SECTIONS.values())
