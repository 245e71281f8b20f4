"""What a statement about one bone says, such as `femur L head 44`, before anything is recorded."""

from typing import Any, NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.parsing.bones import Words


class BoneEntry(NamedTuple):
    """One meaning of a statement: a bone with either a measurement and its typed value, or landmarks."""

    element: str
    details: dict[str, Any]  # see `take_details`
    typed: str
    key: str = ""
    value: str = ""
    landmarks: Words = ()
    shared_side: str = ""  # of the bone before it on the line, as in `left humerus 321, radius 238`
    is_piece: bool = False  # the statement says that it is a piece, so no landmark is asked for
    says_fragments: bool = False  # so several may be of one bone, although a landmark is named
    has_ends: bool = False  # a child's long bone was measured with its epiphyses
    joins_latest: bool = False  # it adds to the bone that the line has just recorded
    follows_count: bool = False  # the line has just counted other bones, as in `tibiae 8 left 10 right`
    follows_whole: bool = False  # and said itself that those were whole, which does not hold for these
    is_annotation: bool = False  # it has the word `note`, and so may be about a fragment on record
    is_among: bool = False  # it is said of bones that are counted already, as in `2 of the mandibles are a child's`
    is_described: bool = False  # the line says more of it, so it may be a bone that is counted already
    may_be_among: bool = False  # as in `one mandible is a child's`

    def add(self, **details: Any) -> "BoneEntry":
        return self._replace(details=self.details | details)

    def add_note(self, text: str) -> "BoneEntry":
        return self.add(note="\n".join(filter(None, (text, self.details.get("note")))))

    def measure(self, key: str, value: str) -> "BoneEntry":
        return self._replace(element=MEASUREMENT_TYPES[key].element, key=key, value=value)
