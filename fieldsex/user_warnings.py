"""The warning for something that the user should know of, but that does not stop the work."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class FieldsexWarning(UserWarning):
    """A Python program gets it as any warning. The command line prints it as a plain notice."""


@contextmanager
def redirect_warnings(report: Callable[[str], None]) -> Iterator[None]:
    """Pass the text of each FieldsexWarning to `report`, once. Other warnings appear as Python shows them."""
    show_other, reported = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **options: Any) -> None:
        if category is not FieldsexWarning:
            show_other(message, category, *place, **options)
        elif str(message) not in reported:
            reported.add(str(message))
            report(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", FieldsexWarning)
        warnings.showwarning = show
        yield
