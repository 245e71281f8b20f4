from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.console import ConditionOption, ElementOption, Json, app, print_json, print_table, progress_bar, tell
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.performance import Evaluation


@app.command()
def evaluate(
    table: Annotated[Path, typer.Argument(help="A table with a `sex` column.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .pdf with curves.")] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also rank the measurements, and score eight classifiers and a stack.")
    ] = False,
    condition: ConditionOption = "",
    element: ElementOption = "",
    paper: Annotated[str, typer.Option(metavar="SIZE", help="A4 or Letter.")] = "A4",
    json: Json = False,
) -> None:
    """Score every method, and each measurement, on people of known sex.

    Example: fieldsex evaluate known_sex.xlsx -o accuracy.pdf
    """
    from fieldsex.cli.asking import read_asking
    from fieldsex.reports import paper_size
    from fieldsex.training.evaluation import evaluate

    paper_size(paper)
    if output and (output.suffix.lower() != ".pdf" or not output.parent.is_dir()):
        raise FieldsexError(f"Cannot write the report to {output}.", "Name a .pdf file in a folder that exists.")
    burials = read_asking([table], condition, element).burials
    with progress_bar("Evaluating") as progress:
        evaluation = evaluate(burials, table.name, compare=compare, progress=progress)
    if output:
        from fieldsex.reports.pdf.evaluation import write_evaluation

        tell("\n".join([*write_evaluation(evaluation, output, paper), f"Wrote {output}."]))
    if json:
        print_json(evaluation)
    else:
        _print(evaluation)


def _print(evaluation: "Evaluation") -> None:
    from textwrap import fill

    from fieldsex.reports import evaluation as report

    print(*(fill(text, 79) for text in (report.summary(evaluation), *evaluation.notes)), sep="\n")
    for kind in (
        report.method_exhibits,
        report.reliability_exhibits,
        report.trait_exhibits,
        report.comparison_exhibits,
    ):
        for title, caption, headers, rows in kind(evaluation):
            print("", title, "=" * len(title), fill(caption, 79), "", sep="\n")
            print_table(headers, rows)
