"""Messages that carry a code and their parameters, so that code can tell them apart without matching their text.

@message
def not_adult(age: str) -> str:
    return f"{age}: only adults are scored"
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Generic, ParamSpec, Self

Parameters = ParamSpec("Parameters")

_WRITERS: dict[str, Callable[..., str]] = {}  # by code
_is_for_print: ContextVar[bool] = ContextVar("is_for_print", default=False)


def to_recorder(text: str, in_print: str = "") -> str:
    """Mark the part of a message that asks or tells the recorder something. A printed report has `in_print` there."""
    return in_print if _is_for_print.get() else text


class Message(str):
    """A sentence for the user. It is an ordinary string, and `code` says which sentence it is.

    Adding to it, or using it in an f-string, gives a plain string with no code. `parameters` holds the arguments that
    were passed, and not those left at their default.
    """

    code: str
    parameters: Mapping[str, object]
    _parts: tuple["Message", ...] = ()  # of one that `followed_by` made

    def __new__(cls, text: str, code: str = "", parameters: Mapping[str, object] | None = None) -> Self:
        self = super().__new__(cls, text)
        self.code, self.parameters = code, parameters or {}
        return self

    def followed_by(self, addition: "Message") -> "Message":
        """Return both sentences as one Message with this one's code. The second is kept in `parameters` by its code."""
        both = Message(f"{self} {addition}", self.code, {**self.parameters, addition.code: addition})
        both._parts = self, addition
        return both


def reword_for_print(text: str) -> str:
    """Return a message as a printed report words it, for a reader who cannot change the record. It may be blank."""
    if not isinstance(text, Message) or text.code not in _WRITERS:
        return text
    if text._parts:
        return " ".join(filter(None, map(reword_for_print, text._parts)))
    parameters = {name: reword_for_print(one) if isinstance(one, str) else one for name, one in text.parameters.items()}
    token = _is_for_print.set(True)
    try:
        return _WRITERS[text.code](**parameters).strip()
    finally:
        _is_for_print.reset(token)


class MessageTemplate(Generic[Parameters]):
    """Builds one kind of Message when called. Every message that it builds has its `code`."""

    def __init__(self, format_text: Callable[Parameters, str]) -> None:
        self.code = format_text.__name__
        self._format_text = _WRITERS[self.code] = format_text
        self._parameter_names = format_text.__code__.co_varnames[: format_text.__code__.co_argcount]

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Message:
        return Message(
            self._format_text(*args, **kwargs),
            self.code,
            dict(zip(self._parameter_names, args, strict=False), **kwargs),
        )


def message(format_text: Callable[Parameters, str]) -> MessageTemplate[Parameters]:
    """Declare a message by the function that writes it. The function's name is the message's code."""
    return MessageTemplate(format_text)
