"""Text for the screen. It is never read as markup, and its colour only repeats what the words say."""

from collections.abc import Iterable

from textual.content import Content

from fieldsex.formatting import make_printable

# Each tone's style, in the colours of the theme.
TONES = {
    "": "",
    "strong": "bold",
    "muted": "$text-muted",
    "key": "bold $text-accent",
    "good": "$text-success",
    "warning": "bold $text-warning",
    "error": "bold $text-error",
    "cursor": "bold reverse",
    "male": "bold $text-primary",
    "female": "bold $text-secondary",
}
BLANK_LINE = Content()

TonedText = str | tuple[str, str]  # text, or text and one of TONES


def make_line(*parts: TonedText) -> Content:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Content.assemble(*((make_printable(text), TONES[tone]) for text, tone in pairs))


def join_lines(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)


def wrap_line(line: Content, width: int) -> list[Content]:
    """Most lines fit, and Textual's wrapping is slow even for those."""
    return line.wrap(width) if line.cell_length > width else [line]


def pack_lines(items: Iterable[Content], width: int, gap: str = " ") -> list[Content]:
    """Put items side by side, breaking lines only between one item and the next."""
    lines: list[Content] = []
    for item in items:
        if lines and len(lines[-1]) + len(gap) + len(item) <= width:
            lines[-1] += gap + item
        else:
            lines.append(item)
    return lines


def lay_out_keys(keys: Iterable[tuple[str, str]], width: int, gap: str = "   ") -> list[Content]:
    """Write keys with their meanings, keeping each key beside its meaning."""
    return pack_lines((make_line((key, "key"), f" {meaning}") for key, meaning in keys), width, gap)


def choose_sex_tone(result: str) -> str:
    """Choose by the result's first letter: M, F, or the m of "mixed"."""
    return {"M": "male", "F": "female", "m": "warning"}.get(result[:1], "muted")


def replace_commands_with_keys(message: object) -> str:
    """Make a message that was written for the command line point to the app's key."""
    return str(message).replace("`fieldsex check`", "Ctrl+G")


def format_key(key: str) -> str:
    """Turn Textual's "ctrl+z" into "Ctrl+Z"."""
    names = {"escape": "Esc", "down": "↓"}
    return "+".join(names.get(part, part.capitalize()) for part in key.split("+"))
