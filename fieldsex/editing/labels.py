"""Suggest the label of a new burial."""

import re
from collections.abc import Iterable

_NUMBERED = re.compile(r"(?P<prefix>.*?)(?P<number>[0-9]{1,9})(?P<suffix>[^0-9]*)")


def suggest_next_label(labels: Iterable[str], model: str = "") -> str:
    """Count on from the highest label that is written like the model: C1013 after C1012, and 008 after 007.

    `labels` are those of the site. A letter after the number is dropped, so 12a is followed by 13.
    """
    pattern = _NUMBERED.fullmatch(model)
    prefix, width = (pattern["prefix"], len(pattern["number"])) if pattern else ("", 1)
    width = width if pattern and pattern["number"].startswith("0") else 1
    closing = pattern["suffix"] if pattern and not pattern["suffix"].strip().isalpha() else ""  # as in [104]
    matches = filter(None, map(_NUMBERED.fullmatch, (*labels, model)))
    highest = max((int(match["number"]) for match in matches if match["prefix"] == prefix), default=0)
    return f"{prefix}{highest + 1:0{width}}{closing}"


def extract_label(text: str) -> str:
    """Return the label in words such as "This is burial 14.", or else the whole text."""
    named = re.search(r"(?i)\bburial\s+(\S+?)\.?$", text)
    return named[1] if named else text
