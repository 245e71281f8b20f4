"""Sentences that remember their code and parameters, so that no program has to read their English."""

from collections.abc import Callable, Mapping
from typing import Generic, ParamSpec, Self

Parameters = ParamSpec("Parameters")


class Message(str):
    """A sentence for the user. It is an ordinary string, and `code` says which sentence it is."""

    code: str
    parameters: Mapping[str, object]

    def __new__(cls, text: str, code: str = "", parameters: Mapping[str, object] | None = None) -> Self:
        self = super().__new__(cls, text)
        self.code, self.parameters = code, parameters or {}
        return self

    def followed_by(self, addition: "Message") -> "Message":
        """Add a further sentence. The code stays this message's, and the addition becomes one of its parameters."""
        return Message(f"{self} {addition}", self.code, {**self.parameters, addition.code: addition})


class MessageTemplate(Generic[Parameters]):
    """Call it to get a Message. Compare a message's `code` with this `code` to see whether it came from here."""

    def __init__(self, write: Callable[Parameters, str]) -> None:
        self.code = write.__name__
        self._write = write
        self._names = write.__code__.co_varnames[: write.__code__.co_argcount]

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Message:
        return Message(self._write(*args, **kwargs), self.code, dict(zip(self._names, args, strict=False), **kwargs))


def message(write: Callable[Parameters, str]) -> MessageTemplate[Parameters]:
    """Declare a message by the function that writes it. The function's name is the message's code."""
    return MessageTemplate(write)
