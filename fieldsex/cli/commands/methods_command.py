"""`fieldsex methods` and `fieldsex train`, which both print models' cards."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldsex.cli.column_questions import MapOption, ProfileOption, build_mapping
from fieldsex.cli.console import print_json, print_notices, print_section, print_table, show_progress
from fieldsex.cli.opening import read_inputs
from fieldsex.cli.shared_options import (
    AgeOption,
    ConditionOption,
    ElementOption,
    ForceOption,
    JsonOption,
    KnownTableArgument,
    program,
)

if TYPE_CHECKING:
    from fieldsex.methods.cards import Card


@program.command()
def methods(
    reference: Annotated[Path | None, typer.Option(metavar="DIR", help="Show your own references instead.")] = None,
    json: JsonOption = False,
) -> None:
    """Show each method's source, sample and measured accuracy.

    Example: fieldsex methods
    """
    from fieldsex.methods.onnx_runtime import check_runtime
    from fieldsex.reports.methods_text import collect_cards

    cards = collect_cards(reference)
    if json:
        print_json(cards)
    else:
        _print_cards(cards)
    check_runtime()


@program.command()
def train(
    table: KnownTableArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    condition: ConditionOption = "",
    age: AgeOption = "",
    map_options: MapOption = None,
    profile: ProfileOption = None,
    force: ForceOption = False,
    element: ElementOption = "",
) -> None:
    """Fit a reference to your own people of known sex.

    Example: fieldsex train known_sex.xlsx -o my_reference
    """
    from fieldsex.reports.overwriting import check_reference_folder
    from fieldsex.training.own_reference import train

    check_reference_folder(output, force)
    mapping = build_mapping(map_options, profile)
    burials = read_inputs([table], condition, element, age=age, mapping=mapping).burials
    with show_progress("Training") as progress:
        cards, remarks = train(burials, output, table.name, progress)
    _print_cards(cards)
    print_notices(*remarks, f"Use it with: fieldsex sex FILE --reference {output}")


def _print_cards(cards: "list[Card]") -> None:
    from fieldsex.reports.methods_text import describe_card

    for card in cards:
        topic = describe_card(card.name, card)
        print_section(topic.title, topic.list_all_paragraphs())
        if topic.accuracy:
            print_table(topic.accuracy[0], topic.accuracy[1:])
            print()
