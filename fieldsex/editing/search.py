"""Find the burials that match typed words."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.entry_text import format_field_value
from fieldsex.editing.session import EditSession
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.formatting import clean_label
from fieldsex.records.burial import Burial, Fragment, Individual
from fieldsex.records.fields import Field
from fieldsex.records.scales import LABEL, SEX
from fieldsex.reports.tally import SEX_GROUPS

_GROUP_OF_SEX = {word: group for group, words in SEX_GROUPS.items() for word in words}


def search_burials(session: EditSession, text: str) -> list[str]:
    """Return the ids of the burials in which each typed word is in the label, or begins a word of the record.

    A number finds only labels, and the burials whose area, cut, fill, skeleton number or phase it is.
    """
    burial_ids = list(session.headers)
    for word in clean_label(text).casefold().split():
        burial_ids = [burial_id for burial_id in burial_ids if _matches(session, burial_id, word)]
    return burial_ids


def _matches(session: EditSession, burial_id: str, word: str) -> bool:
    header = session.headers[burial_id]
    if word in header.label.casefold():
        return True
    if word[0].isdigit():  # most likely a label, so it is not looked for among coordinates, ages and weights
        numbers = (header.site.code, header.area, header.cut, header.fill, header.skeleton_number, header.phase)
        return word in " ".join(numbers).casefold().split()
    words = [header.site.code, *_list_words(Burial, [header])]
    if assessment := session.assessments.get(burial_id):
        if burial_id not in session.search_words:
            session.search_words[burial_id] = " ".join(_list_words_within(assessment.burial))
        words.append(session.search_words[burial_id])
        if session.count_unsettled(burial_id):
            words += ("flagged", "flags")
        if assessment.mni > 1:
            words.append("commingled")
        for estimate in assessment.estimates:
            if estimate.individual:
                words += (estimate.final_sex, _GROUP_OF_SEX.get(estimate.final_sex, ""), estimate.age)
    return f" {word}" in f" {' '.join(words).casefold()}"


def _list_words_within(burial: Burial) -> Iterator[str]:
    """What is recorded of the burial's individuals and fragments, and the names of their scores."""
    yield from _list_words(Individual, burial.individuals)
    yield from _list_words(Fragment, burial.fragments)
    keys = {take.key for fragment in burial.fragments for take in fragment.measurements}
    yield from (MEASUREMENT_TYPES[key].name for key in keys if MEASUREMENT_TYPES[key].is_score)


def _list_words(record_type: type, records: Sequence[object]) -> Iterator[str]:
    """Yield the values of the searched fields. A field that is set to yes is found by its label."""
    for field in _list_searched_fields(record_type):
        for value in set(map(attrgetter(field.name), records)):
            if value != field.default:
                yield field.label if value is True else format_field_value(field, value)


@cache
def _list_searched_fields(record_type: type) -> list[Field]:
    """Labels and dates would match any number, and only the final sex is searched."""
    fields = list_editable_fields(record_type).values()
    return [
        field
        for field in fields
        if not field.is_required and field.scale is not LABEL and field.scale is not SEX and field.name != "date"
    ]
