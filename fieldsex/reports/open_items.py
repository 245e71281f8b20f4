"""What is still to be settled in a season: its conflicts and its open flags."""

from collections.abc import Sequence

from fieldsex.results import Assessment
from fieldsex.storage.conflicts import Conflict


def list_open_items(conflicts: Sequence[Conflict], assessments: Sequence[Assessment]) -> list[dict[str, object]]:
    """Return a JSON object for each conflict, and then for each open flag."""
    items: list[dict[str, object]] = [
        {"site": one.site, "burial": one.burial, "kind": "conflict", "message": one.message, "choices": one.choices}
        for one in conflicts
    ]
    for assessment in assessments:
        place = {"site": assessment.burial.site.code, "burial": assessment.burial.label}
        items += [{**place, "kind": flag.kind, "message": flag.message} for flag in assessment.open_flags]
    return items
