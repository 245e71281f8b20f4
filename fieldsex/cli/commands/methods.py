"""The models' cards: those that `methods` shows, and those that `train` writes."""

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
    app,
    print_json,
    print_section,
    print_table,
    tell,
)
from fieldsex.cli.opening import read_asking

if TYPE_CHECKING:
    from fieldsex.methods.cards import Card


@app.command()
def methods(
    reference: Annotated[Path | None, typer.Option(metavar="DIR", help="Show your own references instead.")] = None,
    json: Json = False,
) -> None:
    """Show each method's source, sample and measured accuracy.

    Example: fieldsex methods
    """
    from fieldsex.assessment.settings import load_references
    from fieldsex.methods.cards import SHIPPED_MODELS, list_cards, read_card
    from fieldsex.methods.normal_model.reference import REFERENCE_NAMES

    load_references(str(reference or ""))
    names = sorted(
        list_cards(reference or SHIPPED_MODELS), key=lambda name: (*REFERENCE_NAMES, name).index(name)
    )  # references first
    cards = [read_card(name, reference or SHIPPED_MODELS) for name in names]
    if json:
        print_json(cards)
    else:
        _print_cards(cards)


@app.command()
def train(
    table: KnownTable,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    condition: ConditionOption = "",
    age: AgeOption = "",
    force: Force = False,
    element: ElementOption = "",
) -> None:
    """Fit a reference to your own people of known sex.

    Example: fieldsex train known_sex.xlsx -o my_reference
    """
    from fieldsex.reports.overwriting import check_reference_folder
    from fieldsex.training.own_reference import train

    check_reference_folder(output, force)
    cards, remarks = train(read_asking([table], condition, element, age=age).burials, output, table.name)
    _print_cards(cards)
    tell(*remarks, f"Use it with: fieldsex sex FILE --reference {output}")


def _print_cards(cards: "list[Card]") -> None:

    from fieldsex.reports.methods_text import describe_card

    for card in cards:
        topic = describe_card(card.name, card)
        print_section(topic.title, topic.paragraphs)
        if topic.accuracy:
            print_table(topic.accuracy[0], topic.accuracy[1:])
            print()
