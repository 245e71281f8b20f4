"""`fieldsex evaluate`: accuracy on people of known sex."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.column_questions import MapOption, ProfileOption, build_mapping
from fieldsex.cli.console import print_json, print_notices, print_paragraphs, print_section, print_table, show_progress
from fieldsex.cli.opening import read_inputs
from fieldsex.cli.shared_options import (
    AgeOption,
    ConditionOption,
    ElementOption,
    ForceOption,
    JsonOption,
    KnownTableArgument,
    PaperOption,
    program,
)
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.evaluation_results import Evaluation


@program.command()
def evaluate(
    table: KnownTableArgument,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .pdf with curves.")] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also rank the measurements, and score eight classifiers and a stack.")
    ] = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    map_options: MapOption = None,
    profile: ProfileOption = None,
    force: ForceOption = False,
    element: ElementOption = "",
    paper: PaperOption = "A4",
    json: JsonOption = False,
) -> None:
    """Score every method, and each measurement, on people of known sex.

    Example: fieldsex evaluate known_sex.xlsx -o accuracy.pdf
    """
    from fieldsex.reports.file_kinds import find_paper_size
    from fieldsex.reports.overwriting import check_replaceable

    find_paper_size(paper)
    if output and (output.suffix.lower() != ".pdf" or not output.parent.is_dir()):
        raise FieldsexError(f"Cannot write the report to {output}.", "Name a .pdf file in a folder that exists.")
    if output:
        check_replaceable(output, force)
    burials = read_inputs([table], condition, element, age=age, mapping=build_mapping(map_options, profile)).burials
    with show_progress("Evaluating") as progress:
        from fieldsex.training.evaluation import evaluate  # scikit-learn takes over a second to load

        evaluation = evaluate(burials, table.name, compare=compare, progress=progress)
    if output:
        from fieldsex.reports.pdf.evaluation_report import write_evaluation

        with show_progress(f"Writing {output.name}"):
            warnings = write_evaluation(evaluation, output, paper, force)
        print_notices(*warnings, f"Wrote {output}.")
    if json:
        print_json(evaluation)
    else:
        _print_evaluation(evaluation)


def _print_evaluation(evaluation: "Evaluation") -> None:
    from fieldsex.reports.evaluation_tables import describe_sample, tabulate_all

    print_paragraphs([describe_sample(evaluation), *evaluation.notes])
    for table in tabulate_all(evaluation):
        print()
        print_section(table.title, [table.caption])
        print_table(table.headers, table.rows)
