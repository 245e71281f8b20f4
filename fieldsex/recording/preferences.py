"""What the app remembers on this laptop. It is a convenience, so a failure to keep it stops nothing."""

from contextlib import suppress

from fieldsex.season.laptop import home


def recall(name: str) -> str:
    try:
        return (home() / "preferences" / name).read_text("utf-8", "replace")
    except OSError:
        return ""


def remember(name: str, value: str) -> None:
    with suppress(OSError):
        (home() / "preferences").mkdir(parents=True, exist_ok=True)
        (home() / "preferences" / name).write_text(value, "utf-8", "replace")
