"""Read what is said of some teeth: `loose`, `slight calculus`, `no caries or abscess`, `wear 4`."""

from typing import Any, NamedTuple

from fieldsex.editing.grammar.vocabulary import TABLES, index_phrases, load_word_sets
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.errors import FieldsexError
from fieldsex.records.dentition import ABSENT_STATES, Tooth
from fieldsex.records.scales import PRESENCE

Details = dict[str, Any]

TOOTH_FIELDS = {
    name: field for name, field in list_editable_fields(Tooth).items() if name not in ("number", "individual")
}
FINDINGS = {name: name for name in TOOTH_FIELDS if name not in ("state", "formation")} | {"calc": "calculus"}
GRADES = index_phrases(TABLES["tooth_grades"])
ANY_GRADE = "?"  # of a finding whose grade has to be asked for
# Words that give a value with no field's name before them.
_VALUES = {
    value.casefold(): (name, value)
    for name in ("state", "formation", "resorption")
    for value in TOOTH_FIELDS[name].scale.options
    if value != "none"
}
_VALUES |= {"root": ("state", "root only"), "edentulous": ("state", "lost in life")}
_WORDS = load_word_sets("tooth_words")


class Findings(NamedTuple):
    """What is said of some teeth."""

    details: Details
    is_present: bool = False  # they are said to be there, which leaves a state such as "loose" as it is
    is_lost: bool = False  # with no word on how
    says_more: bool = False  # than the chart holds, such as the surface that has caries

    @property
    def is_empty(self) -> bool:
        return not (self.details or self.is_present or self.is_lost)


def read_findings(typed: list[str]) -> Findings | None:
    """Return None unless every word is understood, and no two contradict each other."""
    says_more = not _WORDS["surfaces"].isdisjoint(typed)
    if says_more and FINDINGS.keys().isdisjoint(typed):
        return None
    if len(typed) > 1 and typed[-1].isdecimal() and set(typed[:-1]) <= {"moorrees", "formation", "stage"}:
        return Findings({"formation": ANY_GRADE})  # schools number the stages differently
    if typed == ["no"]:
        return Findings({}, is_lost=True)
    words = ["no" if word == "not" else word for word in typed if word not in _WORDS["surfaces"] | _WORDS["silent"]]
    details: Details = {}
    is_present = is_lost = False
    grade = ""
    while words:
        if graded := _take_finding(words):
            name = graded[0]
            grade = graded[1] or ("no" if grade == "no" else "")  # `no caries or calculus`
            value = _read_grade(name, grade)
            says_more = says_more or (value == "present" and grade not in ("", "present"))  # `large cavity`
        elif (word := words.pop(0)) in _VALUES:
            name, value = _VALUES[word]
        elif word == "present" or word in _WORDS["loss"]:
            is_present, is_lost = is_present or word == "present", is_lost or word != "present"
            continue
        else:
            return None
        if name == "formation" and details.get(name) == "Crc" and value.startswith("R"):
            del details[name]  # `crown complete, root 1/4` is the later stage
        if value is None or details.setdefault(name, value) != value:
            return None
    if is_lost and "state" in details and details["state"] not in (*ABSENT_STATES, "unerupted"):
        return None
    return Findings(details, is_present, is_lost and "state" not in details, says_more)


def _take_finding(words: list[str]) -> tuple[str, str] | None:
    """Remove a finding from the start of the words, with any grade before or after it. Return both."""

    def is_grade(word: str) -> bool:
        return word in GRADES or word.isdecimal()

    if len(words) > 1 and words[1] in FINDINGS and is_grade(words[0]) and words[0] != "absent":
        grade, name = words.pop(0), FINDINGS[words.pop(0)]
        if words[:1] == ["present"]:
            words.pop(0)
        return name, grade
    if words[0] not in FINDINGS:
        return None
    name = FINDINGS[words.pop(0)]
    is_next_denied = words[:1] == ["no"] and len(words) > 1 and words[1] in FINDINGS
    has_grade = words and (is_grade(words[0]) or words[0] in ("present", "not observable")) and not is_next_denied
    return name, words.pop(0) if has_grade else ""


def _read_grade(name: str, word: str) -> Any:
    """Return a finding's value, or None if the word is no grade of it. After "heavy", wear's is asked for."""
    field = TOOTH_FIELDS[name]
    if field.scale is PRESENCE:
        if word.isdecimal():
            return None  # it may be how many there are
        return word if word == "not observable" else "absent" if GRADES.get(word) == "0" else "present"
    if "0" in field.scale.options:
        word = ANY_GRADE if word in ("", "present") else GRADES.get(word, word)
    elif not word.isdecimal() and GRADES.get(word) != "0" and word != "not observable":
        word = ANY_GRADE
    if word.isdecimal() and field.scale.read(word) is None:
        raise FieldsexError(f"{field.label} takes {field.scale.expected}.", field.help)
    return word if word == ANY_GRADE else field.scale.read(word)
