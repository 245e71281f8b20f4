"""The two looks: one for the hut, one for sunlight."""

from textual.theme import Theme

HUT = Theme(
    "hut",
    primary="#6cb2e8",
    secondary="#f0a078",
    accent="#e3c078",
    warning="#f2c14e",
    error="#f27878",
    success="#8fce8f",
    foreground="#e8e3d8",
    background="#1b1d21",
    surface="#25282e",
    panel="#32363e",
    variables={"text-muted": "#a3a39d", "rule": "#565b66", "cursor-row": "#41506a", "cursor-text": "#ffffff"},
)

_INKS = {"primary": "#002a8f", "secondary": "#7a1f00", "accent": "#000000"}
_INKS |= {"warning": "#5c2e00", "error": "#9c0000", "success": "#004a14"}
SUNLIGHT = Theme(
    "sunlight",
    **_INKS,  # type: ignore[arg-type]
    foreground="#000000",
    background="#ffffff",
    surface="#ffffff",
    panel="#e4e4e4",
    dark=False,
    text_alpha=1,
    variables={f"text-{name}": ink for name, ink in _INKS.items()}
    | dict.fromkeys(("text", "rule", "cursor-row", "input-cursor-background"), "#000000")
    | dict.fromkeys(("cursor-text", "input-cursor-foreground"), "#ffffff")
    | {"text-muted": "#222222", "text-disabled": "#555555", "input-selection-background": "#ffe94d"},
)
