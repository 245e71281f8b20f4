"""Text for the screen. It is never read as markup, and a tone only ever repeats what the words say."""

from textual.content import Content

from fieldsex.formatting import make_printable

TONES = {
    "": "",
    "strong": "bold",
    "muted": "$text-muted",
    "key": "bold $text-accent",
    "good": "$text-success",
    "warning": "bold $text-warning",
    "error": "bold $text-error",
    "male": "bold $text-primary",
    "female": "bold $text-secondary",
}

Toned = str | tuple[str, str]  # text, or text and one of TONES


def line(*parts: Toned) -> Content:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Content.assemble(*((make_printable(text), TONES[tone]) for text, tone in pairs))


def stacked(lines: list[Content]) -> Content:
    return Content("\n").join(lines)


def sex_tone(word: str) -> str:
    return {"M": "male", "F": "female", "m": "warning"}.get(word[:1], "muted")


def in_keys(said: object) -> str:
    """A message written for the command line, pointing to the app's key instead."""
    return str(said).replace("`fieldsex check`", "Ctrl+G")


def key_name(key: str) -> str:
    names = {"escape": "Esc", "down": "↓"}
    return "+".join(names.get(part, part.capitalize()) for part in key.split("+"))
