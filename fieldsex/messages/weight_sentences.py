"""What a flag says when a burial's weights cannot all be true. A blank `spit` is the whole burial."""

from fieldsex.messages.declaration import message, to_recorder


def _name_place(spit: str) -> str:
    return f"spit {spit}" if spit else "the burial"


@message
def parts_outweigh_total(spit: str, parts: str, grams: float, total: float) -> str:
    return f"The {parts} bone weighs {grams:g} g, but all the bone of {_name_place(spit)} weighs {total:g} g."


@message
def fractions_miss_total(spit: str, grams: float, total: float) -> str:
    return (
        f"The sieve fractions of {_name_place(spit)} add up to {grams:g} g, but its total is recorded as {total:g} g."
    )


@message
def spits_miss_whole(what: str, grams: float, whole: float) -> str:
    question = to_recorder("Is a weight mistyped?" if grams > whole else "Is a spit missing?")
    return f"The spits add up to {grams:g} g ({what}), but the whole burial has {whole:g} g. {question}"


@message
def fragment_shorter_than_mesh(spit: str, length: float, mesh: int) -> str:
    return (
        f"The longest fragment of {_name_place(spit)} is {length:g} mm, but the {mesh} mm sieve held bone. "
        + to_recorder("Is the length in centimetres?", "The length may be in centimetres.")
    )


@message
def spit_has_longer_fragment(spit: str, length: float, longest: float) -> str:
    return f"Spit {spit} has a fragment of {length:g} mm, but the burial's longest is recorded as {longest:g} mm."


@message
def too_heavy(grams: float, people: int, most: int) -> str:
    who = "one person" if people == 1 else f"{people} people"
    doubt = to_recorder("Is there another person?", "There may be another person.")
    return f"{grams:g} g is more than the bone of {who} weighs (about {most} g at most). {doubt}"
