"""Find every published method. Adding one takes a module in `sex/`, `age/` or `stature/`, and nothing here."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import get_args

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


def run_methods(readings: Readings, condition: Condition, thresholds: Sequence[float]) -> list[dict[str, MethodResult]]:
    """Return for each person the result of every method that applies, by the method's name."""
    results: list[dict[str, MethodResult]] = [{} for _ in range(readings.people)]
    for method in load_methods().values():
        if condition in method.conditions:
            for person, result in method.score(readings, thresholds):
                results[person][method.name] = result
    return results
