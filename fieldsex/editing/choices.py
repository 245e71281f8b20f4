"""A question about a typed line, with the answers that one key can pick."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from fieldsex.editing.edits import Edit
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import join_with_or


class Choice(NamedTuple):
    """One answer. `apply` may raise a further question."""

    label: str
    apply: Callable[[], Edit]


class ChoiceNeeded(FieldsexError):
    """The line could mean several things. With `on_enter`, pressing Enter a second time gives that answer."""

    def __init__(self, problem: str, choices: Iterable[Choice], on_enter: Choice | None = None) -> None:
        self.choices, self.on_enter = tuple(choices), on_enter
        labels = [choice.label for choice in (on_enter, *self.choices) if choice]
        super().__init__(problem, join_with_or(labels))


def continue_after(step: Callable[[], Edit], then: Callable[[Edit], Edit]) -> Edit:
    """Pass the step's edit on to `then`. If the step asks a question, each of its answers is passed on in that way."""
    try:
        edit = step()
    except ChoiceNeeded as question:

        def extend(choice: Choice) -> Choice:
            return Choice(choice.label, partial(continue_after, choice.apply, then))

        on_enter = extend(question.on_enter) if question.on_enter else None
        raise ChoiceNeeded(question.problem, map(extend, question.choices), on_enter) from None
    return then(edit)
