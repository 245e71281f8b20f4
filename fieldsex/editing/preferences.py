"""What the app remembers on this laptop. It is a convenience, so a failure to keep it stops nothing."""

from contextlib import suppress

from fieldsex.files import find_home_folder


def recall(name: str) -> str:
    try:
        return (find_home_folder() / "preferences" / name).read_text("utf-8", "replace")
    except OSError:
        return ""


def remember(name: str, value: str) -> None:
    with suppress(OSError):
        (find_home_folder() / "preferences").mkdir(parents=True, exist_ok=True)
        (find_home_folder() / "preferences" / name).write_text(value, "utf-8", "replace")
