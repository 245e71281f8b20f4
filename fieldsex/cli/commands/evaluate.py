from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.console import (
    AgeOption,
    ConditionOption,
    ElementOption,
    Force,
    Json,
    KnownTable,
    Paper,
    app,
    print_json,
    print_paragraphs,
    print_section,
    print_table,
    progress_bar,
    tell,
)
from fieldsex.cli.opening import read_asking
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.evaluation_results import Evaluation


@app.command()
def evaluate(
    table: KnownTable,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .pdf with curves.")] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also rank the measurements, and score eight classifiers and a stack.")
    ] = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    force: Force = False,
    element: ElementOption = "",
    paper: Paper = "A4",
    json: Json = False,
) -> None:
    """Score every method, and each measurement, on people of known sex.

    Example: fieldsex evaluate known_sex.xlsx -o accuracy.pdf
    """
    from fieldsex.reports import paper_size
    from fieldsex.reports.overwriting import check_replaceable
    from fieldsex.training.evaluation import evaluate

    paper_size(paper)
    if output and (output.suffix.lower() != ".pdf" or not output.parent.is_dir()):
        raise FieldsexError(f"Cannot write the report to {output}.", "Name a .pdf file in a folder that exists.")
    if output:
        check_replaceable(output, force)
    burials = read_asking([table], condition, element, age=age).burials
    with progress_bar("Evaluating") as progress:
        evaluation = evaluate(burials, table.name, compare=compare, progress=progress)
    if output:
        from fieldsex.reports.pdf.evaluation_report import write_evaluation

        tell(*write_evaluation(evaluation, output, paper, force), f"Wrote {output}.")
    if json:
        print_json(evaluation)
    else:
        _print(evaluation)


def _print(evaluation: "Evaluation") -> None:

    from fieldsex.reports import evaluation_tables as report

    print_paragraphs([report.summary(evaluation), *evaluation.notes])
    for kind in (
        report.method_exhibits,
        report.reliability_exhibits,
        report.trait_exhibits,
        report.comparison_exhibits,
    ):
        for title, caption, headers, rows in kind(evaluation):
            print()
            print_section(title, [caption])
            print_table(headers, rows)
