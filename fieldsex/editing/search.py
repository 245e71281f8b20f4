"""Finding burials by what is typed."""

from fieldsex.editing.session import EditSession
from fieldsex.formatting import clean_label
from fieldsex.reports.tally import SEX_GROUPS

_GROUP = {word: group for group, words in SEX_GROUPS.items() for word in words}


def search_burials(notebook: EditSession, text: str) -> list[str]:
    """The ids of the burials in which each typed word is in the label, or begins a word of their description."""
    found = list(notebook.headers)
    for word in clean_label(text).casefold().split():
        found = [one for one in found if word in notebook.headers[one].label.casefold() or _fits(notebook, one, word)]
    return found


def _fits(notebook: EditSession, burial_id: str, word: str) -> bool:
    one = notebook.headers[burial_id]
    words = [one.site.code, one.rite, one.area, one.deposit, one.disturbance, one.recorder, one.grave_goods, one.notes]
    if assessment := notebook.assessed.get(burial_id):
        words += ["flagged flags"] * bool(notebook.unsettled(burial_id)) + ["commingled"] * (assessment.mni > 1)
        for estimate in assessment.estimates:
            sex = estimate.final_sex
            words += (sex, _GROUP.get(sex, ""), estimate.age) if estimate.individual else ()
    return f" {word}" in f" {' '.join(words).casefold()}"
