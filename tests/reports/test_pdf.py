import re
from dataclasses import dataclass, replace
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from fieldsex.assessment import assess, explain
from fieldsex.demo import simulate_burials
from fieldsex.methods.cards import read_card
from fieldsex.methods.registry import load_methods
from fieldsex.records.burial import Burial, Fragment, Measurement, Weights
from fieldsex.records.fields import Field
from fieldsex.records.scales import TEXT
from fieldsex.records.site import Site
from fieldsex.reports import export
from fieldsex.reports.pdf.paragraphs import make_paragraph
from fieldsex.reports.pdf.typeface import SMALL, prepare_text
from fieldsex.reports.tally import SEX_GROUPS, count_people
from fieldsex.results import MethodResult, format_sex_with_probability


def entries(text):
    """Each burial's text by its label."""
    parts = re.split(
        r"Burial (\w+) (?=(?:(?:[MF]\?*|Ambiguous|Unsexed|Adult|(?:Child|Infant|Perinate)(?: to \w+)?)"
        r"(?: \([\w ]+\))? · )?"
        r"(?:[Cc]remation|[Ii]nhumation|Disarticulated · unburnt) · MNI)",
        text,
    )
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def find_text_positions(page):
    """Where on the page each piece of text starts, leaving out that within stored forms."""
    places, open_forms = [], []

    def before(operator, operands, matrix, text_matrix):
        if operator == b"Do":
            open_forms.append(operands)
        elif operator == b"Tj" and not open_forms:
            places.append((matrix[4] + text_matrix[4], matrix[5] + text_matrix[5]))

    def after(operator, *_):
        if operator == b"Do":
            open_forms.pop()

    page.extract_text(visitor_operand_before=before, visitor_operand_after=after)
    return places


def test_every_entry_says_what_assess_found(demo, printed):
    found = entries(printed(assess([one.burial for one in reversed(demo)])))
    assert list(found) == [str(n) for n in range(1, 41)]
    for one in demo:
        text = found[one.burial.label]
        assert f"· MNI {one.mni} " in text
        for estimate in one.estimates:
            if not estimate.individual and estimate.p_male is None:
                continue  # loose bone with no estimate is counted, and is nobody's
            said = "not estimated" if estimate.p_male is None else format_sex_with_probability(estimate.p_male)
            assert said in text or not estimate.individual
            if crisp := estimate.published.get("crisp"):
                assert f"CRISP: {format_sex_with_probability(crisp.p_male)}" in text
        for fragment in one.burial.fragments:
            assert all(f"{take.value:g}" in text for take in fragment.measurements)
        assert all(flag.message[:40] in text for flag in one.flags)
        assert not re.search(r"100% (fe)?male", text)


def test_the_summary_has_the_tally_and_the_site_against_the_reference(demo, printed):
    text, total = printed(demo), count_people(demo)
    men, women, others = (total.count(*words) for words in SEX_GROUPS.values())
    assert f"is {total.mni}: {men} male, {women} female and {others} unsexed" in text
    assert total.basis in text
    assert re.search(rf"All ages ([\d–]+ ){{9}}{total.mni} ", text)
    assert f"Calcined bone: {demo.sites['DEMO'].sizes[0].people} people" in text


def test_contents_and_bookmarks_lead_to_the_right_pages(demo, tmp_path):
    export(demo, tmp_path / "out.pdf")
    pdf = PdfReader(tmp_path / "out.pdf")
    summary, burials, each, methods, bibliography = pdf.outline
    assert bibliography.title == "Bibliography"
    assert [mark.title for mark in (summary, burials, methods)] == ["Summary", "Burials", "Methods"]
    contents, pages = pdf.pages[0].extract_text(), [page.extract_text() for page in pdf.pages]
    assert len(each) == 40
    for mark in each:
        page = pdf.get_destination_page_number(mark)
        assert re.search(rf"{mark.title}\s+(.+ · )?([Cc]remation|[Ii]nhumation|Disarticulated)", pages[page])
        assert re.search(rf"\b{mark.title.split()[1]}\s+{pdf.page_labels[page]}\b", contents)


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("letter", (612, 792))])
def test_all_text_stays_on_the_paper_in_embedded_fonts(awkward, tmp_path, paper, size):
    long = "Κ" * 900 + " word" * 3000
    export(
        assess([*awkward, Burial(long[:300], notes=long, site=Site("Z", long[:400]))]), tmp_path / "o.pdf", paper=paper
    )
    for page in PdfReader(tmp_path / "o.pdf").pages:
        assert (round(page.mediabox.width), round(page.mediabox.height)) == size
        assert all(
            "/FontFile2" in font.get_object()["/FontDescriptor"] for font in page["/Resources"]["/Font"].values()
        )
        places = find_text_positions(page)
        assert places and all(55 < x < size[0] - 55 and 30 < y < size[1] - 30 for x, y in places)


def test_users_text_is_printed_as_typed(awkward, printed):
    text = printed(assess(awkward))
    for typed in ("Νεκρόπολη Łódź", "Şişli, İzmir: Погребение", "A<B & <left> [/]", "<r>pin</r>", "burial =1+1"):
        assert typed in text


def test_doubtful_values_are_marked_and_flags_say_how_they_were_settled(awkward, printed):
    first = awkward[-1].fragments[0]
    disputed = replace(first, measurements=(replace(first.measurements[0], value=18.1, status="conflict"),))
    text = printed(assess([*awkward, Burial("C", (disputed,), rite="cremation")]))
    for mark in ("175‡", "‡ implausible", "37.5*", "* estimated", "29.1†", "† pathological", "18.1§", "§ in conflict"):
        assert mark in text
    assert "Open Unreadable." in text and "“4o.5”" in text
    assert "Dismissed by CD: Token bone of a relative." in text
    assert "The dens AP diameter of the axis [A5] was confirmed as 16 mm." in text


def test_a_blank_weight_is_not_zero_and_spits_are_not_counted_twice(awkward, printed):
    text = printed(assess(awkward[-1:]))
    assert "2 200.0 – 100.0 ≥300.0 – – – – –" in text
    assert "All 300.0 ≥50.0 150.0 ≥500.0" in text
    both = (Weights("", 60.0, 30.0, 10.0), Weights("1", 20.0, 10.0, 5.0, skull=7.0))
    text = printed(assess([Burial("1", weights=both)]))
    assert "All 60.0 30.0 10.0 100.0 7.0 – – – – share 60% 30% 10%" in text and "– not weighed" in text


def test_a_character_that_the_font_lacks_is_reported_and_printed_as_its_code(tmp_path):
    burials = [Burial("1"), Burial("2", notes="中 and \x00, א"), Burial("3", notes="中 and \x00, א")]
    warnings = export(assess(burials), tmp_path / "out.pdf")
    assert [warning.split(":")[0] for warning in warnings] == ["Burial 2, page 2", "Burial 3, page 2"]
    assert "中 (U+4E2D)" in warnings[0]
    assert "[U+4E2D] and [U+0000], [U+05D0]" in PdfReader(tmp_path / "out.pdf").pages[2].extract_text()


def test_a_very_long_note_runs_over_pages_whole(printed):
    text = printed(assess([Burial("1", notes=" ".join(f"w{n}" for n in range(4000)) + " " + "ж" * 9000)]))
    assert re.findall(r"\bw(\d+)", text) == [str(n) for n in range(4000)]
    assert text.count("ж") == 9000
    assert text.count("Burial 1, continued") >= 3


@given(st.text(), st.floats(60, 400))
def test_wrapping_loses_nothing_and_fits(words, width):
    paragraph = make_paragraph(words, SMALL)
    paragraph.wrap(width, 1000)
    assert "".join(paragraph.getPlainText().split()) == "".join(prepare_text(words).split())
    assert all(line <= width * 1.02 for line in paragraph.getActualLineWidths0())


def test_methods_name_only_what_was_used(printed):
    burials = simulate_burials(12)
    cremations = printed(assess([one for one in burials if one.rite == "cremation"], threshold=0.75, calibrate=True))
    assert "The cremation model has not been tested on real cremations." in cremations
    assert "Published method: CRISP" in cremations and "10.1371/journal.pone.0346813" in cremations
    assert "The threshold is 75%" in cremations and "calibrated with" in cremations
    assert "Reference: unburnt" not in cremations and "Patella functions" not in cremations
    graves = printed(assess([one for one in burials if one.rite == "inhumation"], region="europe"))
    assert read_card("unburnt").sample in graves and "region europe" in graves and "not calibrated" in graves
    assert "CRISP" not in graves and "The cremation model" not in graves
    assert "those of a published method, described below: CRISP" in printed(assess(burials, method="crisp"))


def test_a_sheet_plots_each_scored_measurement(demo, printed, tmp_path):
    findings = assess([demo[1].burial])
    text = printed(findings, burial_sheet=True)
    contributions = explain(findings[0], findings[0].estimates[0]).contributions
    plots = text.split("measurements against the reference")[1]
    assert contributions and all(f"{one.value:g}" in plots for one in contributions)
    pages = PdfReader(tmp_path / "out.pdf").pages
    dashed = sum(page.get_contents().get_data().count(b"[3 2] 0 d") for page in pages)
    assert dashed == len({one.curve for one in contributions}) + 1  # the women's curves, and the legend
    assert not any(page.images for page in pages)


def test_a_sheet_draws_the_five_outlines_of_a_scan(awkward, printed, tmp_path):
    text = printed(assess(awkward[1:2]), burial_sheet=True)
    assert "Cross-sections of the left femur [S1]" in text and "20% 35% 50% 65% 80% 10 mm" in text
    drawn = PdfReader(tmp_path / "out.pdf").pages[0].get_contents().get_data().splitlines()
    assert sum(line.count(b" l ") == 23 for line in drawn) == 5  # each outline has 24 points


def test_an_empty_season_has_a_catalogue(printed):
    assert "No burial is recorded." in printed(assess([]))


def test_every_scanned_bone_has_its_call_level_and_typicality():
    bones = [
        {"bone": "right femur", "call": "F", "level": 1, "typical": True},
        {"bone": "left tibia", "call": "M", "level": 4, "typical": False},
    ]
    said = load_methods()["longbone_ensemble"].describe(MethodResult("ambiguous", 0.5, bones[0] | {"bones": bones}))
    assert said == "right femur F, level 1, typical; left tibia M, level 4, not typical"


def test_an_imported_fragments_number_is_not_broken_over_lines(printed):
    bone = Fragment("radius", "left", (Measurement("radius_head_max", 19.8),), number="TWMWMQGWM")
    assert "TWMWMQGWM L radius" in printed(assess([Burial("1", (bone,), rite="cremation")]))


def test_a_published_headline_credits_no_reference(printed):
    assert "Reference: calcined" not in printed(assess(simulate_burials(3), method="crisp"))


def test_a_very_long_table_cell_runs_over_pages_whole(awkward, printed):
    burial = awkward[2]
    dismissal = replace(burial.dismissals[1], reason=" ".join(f"w{n}" for n in range(3000)))
    text = printed(assess([replace(burial, dismissals=(dismissal,))]))
    assert re.findall(r"\bw(\d+)", text) == [str(n) for n in range(3000)]


def test_a_newly_declared_field_and_kind_of_record_are_printed(printed):
    @dataclass(frozen=True)
    class Sample:
        laboratory: Annotated[str, Field(TEXT)] = ""

    @dataclass(frozen=True)
    class SampledBurial(Burial):
        orientation: Annotated[str, Field(TEXT)] = ""
        samples: tuple[Sample, ...] = ()

    text = printed(assess([SampledBurial("1", orientation="head to west", samples=(Sample("Poznań"),))]))
    assert "Context Orientation: head to west" in text
    assert "Samples Laboratory Poznań" in text


def test_a_skeleton_stays_on_the_page_of_its_heading(demo, tmp_path):
    export(demo, tmp_path / "out.pdf")
    pdf = PdfReader(tmp_path / "out.pdf")
    drawn = [(one, mark) for one, mark in zip(demo, pdf.outline[2], strict=True) if one.burial.inventories]
    assert len(drawn) > 10
    for one, mark in drawn:
        forms = pdf.pages[pdf.get_destination_page_number(mark)]["/Resources"]["/XObject"]
        age = "adult" if one.estimates[0].age in ("", "adult") else "child"
        assert any(f".{age}-" in name for name in forms), mark.title
