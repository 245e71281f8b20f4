"""Paragraphs and tables for the accuracy page."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence


def format_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table. A float is a share from 0 to 1, and is printed as per cent."""
    first, *others = ("| " + " | ".join(map(_format_cell, row)) + " |" for row in [headings, *rows])
    return "\n".join([first, "|---" * len(headings) + "|", *others])


def format_by_sex(figures: Mapping[str, float | None]) -> str:
    """Return an accuracy as "all (men, women)", or as one figure for a group of one sex."""
    overall, men, women = (_format_cell(figures[key]) for key in ("accuracy", "male", "female"))
    return f"{overall} ({men}, {women})" if men and women else overall


def join_blocks(blocks: Iterable[str]) -> str:
    """Join paragraphs and tables, wrapping the paragraphs."""
    wrapped = (
        block if block.startswith("|") else textwrap.fill(block, 120, break_on_hyphens=False) for block in blocks
    )
    return "\n\n".join(wrapped)


def _format_cell(cell: object) -> str:
    if cell is None:
        return ""
    return f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell)
