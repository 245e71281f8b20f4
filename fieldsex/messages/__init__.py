"""The flags and notes of a result. Each is a code with parameters, and its sentence is written only in this package."""

from fieldsex.messages.declaration import Message, message

__all__ = ["Message", "message"]
