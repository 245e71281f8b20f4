"""Find every published method. Adding one takes a module in `sex/`, `age/` or `stature/`, and nothing here."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import get_args

from fieldsex.methods import HEADLINE_METHOD, HEADLINE_TITLE
from fieldsex.methods.cards import Card, list_cards, read_card
from fieldsex.methods.method import Method, Methods, Target
from fieldsex.methods.readings import Readings
from fieldsex.records.burial import Condition
from fieldsex.results import MethodResult


@cache
def load_methods() -> Methods:
    """Return the methods by name, in the order in which reports list them."""
    methods: list[Method] = []
    for target in get_args(Target):
        package = import_module(f"fieldsex.methods.{target}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            methods.append(import_module(module.name).METHOD)
    return {method.name: method for method in sorted(methods, key=lambda method: (method.position, method.name))}


def list_methods(target: Target = "sex") -> list[Method]:
    """Return the published methods that estimate this target, in order."""
    return [method for method in load_methods().values() if method.target == target]


def list_headline_names() -> list[str]:
    """Return the names that `assess(method=...)` accepts: the fieldsex model's, then each published sex method's."""
    return [HEADLINE_METHOD, *(method.name for method in list_methods("sex"))]


def find_title(name: str) -> str:
    """Return the title in print of a published method or of the fieldsex model."""
    return HEADLINE_TITLE if name == HEADLINE_METHOD else load_methods()[name].title


def find_card(name: str) -> Card:
    """Return a published method's card. One that ships none gets a short card made from its `Method`."""
    if name in list_cards():
        return read_card(name)
    method = load_methods()[name]
    return Card(name, method.title, method.source, sample="", accuracy={})


def run_methods(readings: Readings, condition: Condition, thresholds: Sequence[float]) -> list[dict[str, MethodResult]]:
    """Run every sex method on readings that need no screening, and return each person's results by method name."""
    results: list[dict[str, MethodResult]] = [{} for _ in range(readings.people)]
    for method in list_methods("sex"):
        for person, result in method.score(readings, thresholds) if condition in method.conditions else ():
            if isinstance(result, MethodResult):
                results[person][method.name] = result
    return results
