"""What the reader has to say about a file: each thing once, with the first few places."""

from collections import defaultdict
from collections.abc import Iterator

from fieldsex.formatting import join_first_few, make_printable


class Remarks:
    """Sentences about how a file was read. Iterating gives each once, with the places that it concerns."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = defaultdict(list)

    def add(self, remark: str, *places: str) -> None:
        self._places[remark] += places

    def __iter__(self) -> Iterator[str]:
        for remark, places in self._places.items():
            yield f"{remark}: {join_first_few(dict.fromkeys(places))}." if places else f"{remark}."


def quote(text: str) -> str:
    """Put a user's text in quotation marks, on one line and short enough for a message."""
    text = " ".join(make_printable(text[:200]).split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"
