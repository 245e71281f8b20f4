"""Everyday phrases, with what each must record. The phrases and their meanings are model-written."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from fieldsex.editing.choices import ChoiceNeeded
from fieldsex.editing.entry_line import keep_as_note, parse_line
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.owners import map_ticks


def read_cases():
    for row in Path(__file__).with_name("everyday_phrases.txt").read_text("utf-8").splitlines():
        if row.startswith("["):
            rite = row.strip("[]")
        elif row and not row.startswith("# "):
            yield pytest.param(rite, *row.split(" => "), id=row.partition(" => ")[0])


def enter(line, burial):
    """Return the edit that Enter, and then the answers in the line's braces, would save."""
    text, *answers = re.split(r" ?\{(.*?)\}", line)
    step = lambda: parse_line(text, burial)  # noqa: E731
    for answer in filter(None, answers):
        with pytest.raises(ChoiceNeeded) as asked:
            step()
        choices = {choice.label: choice for choice in asked.value.choices} | {"Enter": asked.value.on_enter}
        step = choices[answer].apply
    return step()


@pytest.mark.parametrize(("rite", "lines", "echo"), list(read_cases()))
def test_a_phrase_records_what_it_says(rite, lines, echo):
    burial = Burial("1", rite=rite)
    for line in lines.split(" >> "):
        edit = enter(line, burial)
        burial = edit.burial
    assert edit.summary == echo


GRAVE = Burial("1", rite="inhumation")


@pytest.mark.parametrize("word", ["zzz", "not", "never", "perhaps", "?", "unlikely"])
@pytest.mark.parametrize(
    "line",
    ["left femur present", "36 caries", "femur L length 432", "supine", "male", "distal radius fused", "total 1200 g"],
)
def test_no_word_is_dropped_in_silence(line, word):
    plain, words = parse_line(line, GRAVE), line.split()
    for place in range(len(words) + 1):
        try:
            edit = parse_line(" ".join([*words[:place], word, *words[place:]]), GRAVE)
        except FieldsexError:
            continue
        assert edit.burial != plain.burial


def test_several_statements_are_saved_together_or_not_at_all():
    burial = parse_line("no feet; supine, adult female and sciatic notch L 1", GRAVE).burial
    assert set(map_ticks(burial, "1").values()) == {"absent"}
    assert (burial.body_position, burial.individuals[0].conclusion, len(burial.fragments)) == ("supine", "F", 1)
    with pytest.raises(FieldsexError, match="not a score"):
        parse_line("no feet; sciatic notch L 7", GRAVE)


def test_a_line_is_kept_as_a_note_on_the_bone_that_it_names():
    burial = parse_line("tibia L length 350", GRAVE).burial
    [tibia] = burial.fragments
    assert keep_as_note("left tibia girth 9x", burial).burial.fragments == (replace(tibia, note="left tibia girth 9x"),)
    assert keep_as_note("right tibia odd", burial).burial.notes == "right tibia odd"


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        ("10 mandibles, 2 of them subadult {whole}", [8, 2]),
        ("6 mandibles, of which 2 non-adult {whole}", [4, 2]),
        ("6 whole mandibles, 2 non-adult {yes}", [4, 2]),
        ("8 whole crania >> one cranium with craniotomy {one of cranium (whole), ×8}", [7, 1]),
        ("right petrous x2 >> one right petrous is juvenile", [1, 1]),
        ("12 whole crania >> cranium with a wound on the left parietal {one of cranium (whole), ×12}", [11, 1]),
        ("4 whole right radii >> sorry, 5 right radii", [5]),
    ],
)
def test_no_bone_is_counted_twice(lines, counts):
    burial = Burial("1", rite="disarticulated")
    for line in lines.split(" >> "):
        burial = enter(line, burial).burial
    assert [fragment.count for fragment in burial.fragments] == counts


def test_words_after_a_lesion_describe_it_and_add_no_other():
    burial = parse_line("OA right hip, eburnation on the femoral head, grade 3, active", GRAVE).burial
    assert [(lesion.side, lesion.element, lesion.activity) for lesion in burial.lesions] == [
        ("right", "femur", "active"),
        ("right", "os_coxae", "active"),
    ]
    assert all("eburnation" in lesion.description and "grade 3" in lesion.description for lesion in burial.lesions)
