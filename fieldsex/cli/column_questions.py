"""--map and --profile, and asking at the terminal what a table's columns mean."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.console import print_notices
from fieldsex.errors import FieldsexError
from fieldsex.formatting import make_printable

if TYPE_CHECKING:
    from fieldsex.importers.tables.mapping import ColumnMapping
    from fieldsex.importers.tables.questions import ColumnQuestion, MappingNeeded

MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="HEADER=KEY", help='What a column means, as in "F1 li=femur_length_left". Repeatable.'
    ),
]
ProfileOption = Annotated[
    Path | None, typer.Option("--profile", metavar="FILE", help="A TOML file that says what columns and codes mean.")
]


def build_mapping(map_options: list[str] | None = None, profile: Path | None = None) -> "ColumnMapping":
    """Return what the options say of the columns. --map wins over --profile, and both over what is remembered."""
    from fieldsex.importers.tables.mapping import ColumnMapping, find_profile_folder, parse_map_options
    from fieldsex.parsing.profiles import merge_profiles, read_profile

    typed = parse_map_options(map_options or ())
    profiles = [read_profile(profile), typed] if profile else [typed]
    is_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
    return ColumnMapping(merge_profiles(*profiles), find_profile_folder(), is_terminal, must_match=tuple(typed.columns))


def ask_about_columns(need: "MappingNeeded", mapping: "ColumnMapping") -> "ColumnMapping":
    """Return the mapping with the user's answers. If nobody can answer, raise `need`, which gives the options."""
    from fieldsex.importers.tables.questions import collect_answers

    if not mapping.asks_everything:
        raise need
    print_notices(
        f"{need.title} has columns that fieldsex is not sure of. Enter accepts the first proposal. Otherwise type",
        "another's letter, or the meaning itself, or - if it is nothing that fieldsex records.",
    )
    answers = []
    for question in (question for question in need.questions if question.is_open):
        if (answer := _ask(question)) is None:
            raise need
        answers.append((question, answer))
    return mapping.with_answers(collect_answers(answers))


def _ask(question: "ColumnQuestion") -> str | None:
    """Ask until the answer means something. Return None if the input has ended."""
    from fieldsex.importers.tables.questions import check_answer, list_possible_answers

    offered = question.proposals or (list_possible_answers(question)[:8] if question.code else ())
    choices = dict(zip("abcdefgh", offered, strict=False))
    about = f"the code {question.code}" if question.code else ", ".join(sample[:20] for sample in question.samples)
    print_notices(
        "", make_printable(f"“{question.header}”: {about}"), *(f"  {key}  {one}" for key, one in choices.items())
    )
    default = "".join(question.proposals[:1]) or ("" if question.code else question.refusal)
    while True:
        print(f"It means [{default}]: " if default else "It means: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return None
        typed = line.strip()
        answer = question.refusal if typed == "-" else choices.get(typed, typed) or default
        try:
            if answer:
                check_answer(question, answer)
                return answer
        except FieldsexError as error:
            print_notices(str(error))
