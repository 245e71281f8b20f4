"""What to ask the user about a sheet's columns, with the answers that fieldsex proposes. None is used unconfirmed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.formatting import join_first_few
from fieldsex.importers.tables.headers import Header, format_meaning, read_profile_meaning
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.mapping import check_code, check_meaning
from fieldsex.importers.tables.proposals import drop_repeated_proposals, propose_centimetres, propose_meanings
from fieldsex.importers.tables.remarks import quote
from fieldsex.importers.tables.roles import FIELD_OF_ROLE, IGNORED, KEPT_AS_NOTE, MEASUREMENT
from fieldsex.importers.tables.value_fit import list_sizes, measure_fit
from fieldsex.parsing.ages import AGE_CLASSES, age_span
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.header_guesses import complete_bone, guess_bone, guess_code, guess_roles
from fieldsex.parsing.profiles import Profile
from fieldsex.parsing.words import parse_sex
from fieldsex.records.observations import find_scale

_MOST_CODES = 40
_CODED_ROLES = ("sex", "side", "age", "rite", "condition", "element")
# Without these a table gives wrong answers, and not merely fewer. So a column that may be one stops the reading.
_ESSENTIAL_ROLES = ("burial", "individual", "site", "side", "age", "rite", "condition", "element")
_AGE_CODE_HEADER = re.compile(r"group|grp|class|cat|code|cohort|stage|klasse|grup|stufe|clase", re.IGNORECASE)


class ColumnQuestion(NamedTuple):
    """What a column means or, with `code`, what one of its cells does."""

    header: str
    samples: tuple[str, ...]
    proposals: tuple[str, ...]  # the likeliest first; for a column that is not in doubt, how it is read
    role: str = ""  # the field or score that the code is of
    code: str = ""
    is_open: bool = True
    is_essential: bool = False  # the table is not read until this is answered

    @property
    def subject(self) -> str:
        """What stands before the = in --map."""
        return f"{self.role}:{self.code}" if self.code else self.header

    @property
    def refusal(self) -> str:
        """The answer that leaves the column or the code as a note."""
        return self.code or KEPT_AS_NOTE

    def proposes_measurement(self) -> bool:
        header = read_profile_meaning(self.proposals[0]) if self.proposals and not self.code else None
        return header is not None and header.role == MEASUREMENT

    def format_option(self) -> str:
        return f'--map "{" ".join(self.subject.replace(chr(34), "").split())}={"".join(self.proposals[:1]) or "?"}"'


class MappingNeeded(FieldsexError):
    """The user must say what some columns mean. `questions` has every column of the sheet, and any codes."""

    def __init__(self, title: str, questions: Sequence[ColumnQuestion]) -> None:
        super().__init__(f"{title}: {describe_doubts(questions)}", advise_on_mapping(questions))
        self.title, self.questions = title, tuple(questions)


def collect_answers(answers: Sequence[tuple[ColumnQuestion, str]]) -> Profile:
    """Return the user's answers as a profile."""
    profile = Profile()
    for question, answer in answers:
        if question.code:
            profile.codes.setdefault(question.role, {})[question.code] = answer
        elif question.is_open or answer != question.proposals[0]:
            profile.columns[question.header] = answer
    return profile


def check_answer(question: ColumnQuestion, answer: str) -> None:
    """Refuse an answer that means nothing."""
    if question.code:
        check_code(question.role, question.code, answer)
    else:
        check_meaning(question.header, answer)


def list_possible_answers(question: ColumnQuestion) -> list[str]:
    """Return the proposals, and after them everything else that a user can pick."""
    if not question.code:
        others = [KEPT_AS_NOTE, IGNORED, *FIELD_OF_ROLE]
        for key, kind in MEASUREMENT_TYPES.items():
            sides = ("", "_left", "_right") if ELEMENTS[kind.element].paired else ("",)
            others += [key + side for side in sides if not kind.section]
    elif question.role == "age":
        others = ["adult", "young adult", "middle adult", "old adult", *reversed(AGE_CLASSES), "non-adult", "unknown"]
    elif question.role == "element":
        others = [element.name for element in ELEMENTS.values()]
    else:
        scale = find_scale("fusion_femur_head") if question.role == "fusion" else FIELD_OF_ROLE[question.role].scale
        others = list(scale.options)
    return list(dict.fromkeys((*question.proposals, *others, question.refusal)))


def describe_doubts(questions: Sequence[ColumnQuestion]) -> str:
    """Give a line to each column in doubt, those that look like measurements first, and count the unknown rest."""
    columns = [question for question in questions if question.is_open and not question.code]
    lines = [
        f"{quote(question.header)} is probably {question.proposals[0]}."
        for question in sorted(columns, key=lambda question: not question.proposes_measurement())
        if question.proposals
    ]
    lines += [f"{quote(one.header)} holds numbers, and may be a measurement." for one in columns if not one.proposals]
    for header in dict.fromkeys(question.header for question in questions if question.code):
        codes = (question.code for question in questions if question.code and question.header == header)
        lines.append(f"{quote(header)} looks like codes: {join_first_few(codes, 8)}.")
    others = [quote(one.header) for one in questions if not one.is_open and one.proposals == (KEPT_AS_NOTE,)]
    if others:
        lines.append(f"Other columns that would be kept as notes: {len(others)} ({join_first_few(others, 3)}).")
    return "".join(f"\n  {line}" for line in lines) + "\n" if len(lines) > 1 else "".join(lines) or "check its columns."


def advise_on_mapping(questions: Sequence[ColumnQuestion]) -> str:
    """Give the options that confirm the proposals, ready to paste."""
    options = list(dict.fromkeys(question.format_option() for question in questions if question.is_open))
    fill_in = ", with a meaning in place of each ?" if any(option.endswith('=?"') for option in options) else ""
    return (
        f"To confirm, add these options{fill_in}. For a column that means none of it, write =note. {' '.join(options)}"
    )


def list_questions(layout: Layout) -> list[ColumnQuestion]:
    """Return a question for each filled column, open only where it is in doubt, and then those on codes."""
    proposed_roles: dict[str, int] = {}
    proposals = {}
    for column in layout.unknown:
        if column not in layout.confirmed and layout.headers[column] is None:
            proposals[column] = propose_meanings(layout, column, proposed_roles)
    drop_repeated_proposals(layout, proposals)
    questions = []
    for column, header in enumerate(layout.headers[: len(layout.cells)]):
        texts = layout.list_texts(column, most=200)
        if not texts:
            continue
        name, samples = layout.name_uniquely(column), tuple(dict.fromkeys(texts[:50]))[:4]
        options = proposals.get(column) or (propose_centimetres(layout, column, texts) if header else [])
        meaning = read_profile_meaning(options[0]) if options else None
        if meaning:
            is_only_bones = meaning.role == MEASUREMENT and (not layout.measures or (bool(header) and len(texts) > 2))
            is_essential = is_only_bones or meaning.role in _ESSENTIAL_ROLES
            if meaning.role == "burial" and not guess_roles(layout.name(column)):  # it is only the first column
                is_essential = len(set(texts)) < len(texts) and not layout.roles.keys().isdisjoint(("side", "element"))
            questions.append(ColumnQuestion(name, samples, tuple(options), is_essential=is_essential))
        elif column in proposals and _may_be_measurement(layout, column, texts):
            questions.append(ColumnQuestion(name, samples, ()))
        else:
            current = KEPT_AS_NOTE if column in layout.unknown else format_meaning(header or Header(IGNORED))
            current = next((role for role, own in layout.roles.items() if own == column and not header), current)
            questions.append(ColumnQuestion(name, samples, (current,), is_open=False))
    coded = {role: column for role, column in (proposed_roles | layout.roles).items() if role in _CODED_ROLES}
    fusion = [("fusion", column) for column, header in layout.measures.items() if header.key.startswith("fusion_")]
    codes = (
        question for role, column in (*coded.items(), *fusion) for question in _ask_about_codes(layout, role, column)
    )
    return questions + list({question.subject: question for question in codes}.values())


def _may_be_measurement(layout: Layout, column: int, texts: list[str]) -> bool:
    """Say whether a column of numbers for which there is no proposal is still worth asking about."""
    is_expected = guess_bone(layout.name(column)) or not (layout.has_bones or layout.is_register)
    return bool(is_expected) and min(list_sizes(texts), default=0) > 5


def _ask_about_codes(layout: Layout, role: str, column: int) -> Iterator[ColumnQuestion]:
    """Yield a question for each cell of a field's column that cannot be read and may be a code."""
    codes, name = layout.find_codes(role), layout.name_uniquely(column)
    texts = list(dict.fromkeys(text.removesuffix(".0") for text in dict.fromkeys(layout.list_texts(column))))
    if len(texts) > _MOST_CODES and role != "element":
        return
    folded = {text.casefold() for text in texts}
    are_digits = all(text.isdigit() and len(text) < 3 for text in texts)
    are_age_codes = role == "age" and are_digits and bool(_AGE_CODE_HEADER.search(name))
    is_m_mujer = role == "sex" and bool(folded & {"h", "v"}) and not folded & {"f", "w"}
    for text in sorted(texts):
        if text.casefold() in codes or "?" in text:
            continue
        if is_m_mujer and text.casefold() == "m":
            proposal = "F"
        elif are_age_codes or (role == "sex" and are_digits and folded & {"4", "5"}):  # 1 to 5 runs either way
            proposal = ""
        elif _is_readable(role, text):
            continue
        else:
            proposal = {"0": "M", "1": "F"}.get(text, "") if role == "sex" and "0" in texts and "2" not in texts else ""
            if not (proposal := proposal or guess_code(role, text)) and not are_digits:
                continue
        is_essential = are_age_codes or is_m_mujer or role in ("rite", "condition")
        yield ColumnQuestion(name, (), (proposal,) if proposal else (), role, text, is_essential=is_essential)


def _is_readable(role: str, text: str) -> bool:
    if role == "age":
        return age_span(text) is not None
    if role == "element":
        return bool(parse_bone(text) or complete_bone(text))
    if role == "fusion":
        return bool(measure_fit([text], "fusion_femur_head"))
    return FIELD_OF_ROLE[role].scale.read(text) is not None or (role == "sex" and parse_sex(text) == "")
