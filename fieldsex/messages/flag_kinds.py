"""The kinds of flag, each with what screens and reports need to know about it."""

from typing import Self


class FlagKind(str):
    """The kind's name, such as "duplicate". Seasons store it with each dismissal, so a name must never change."""

    suggests_second_person: bool
    blames_all_fragments: bool  # otherwise the flag's first fragment is the one in question
    leaves_value_out: bool  # the flag is about an entry that is kept but not scored

    def __new__(
        cls,
        name: str,
        *,
        suggests_second_person: bool = False,
        blames_all_fragments: bool = False,
        leaves_value_out: bool = False,
    ) -> Self:
        self = super().__new__(cls, name)
        self.suggests_second_person = suggests_second_person
        self.blames_all_fragments = blames_all_fragments
        self.leaves_value_out = leaves_value_out
        return self

    @property
    def label(self) -> str:
        """The name in print, such as "size mismatch"."""
        return self.replace("_", " ")


DUPLICATE = FlagKind("duplicate", suggests_second_person=True, blames_all_fragments=True)
AGE_CONFLICT = FlagKind("age_conflict", suggests_second_person=True)
CONDITION_CONFLICT = FlagKind("condition_conflict", suggests_second_person=True)
PAIR_MISMATCH = FlagKind("pair_mismatch", suggests_second_person=True, blames_all_fragments=True)
SIZE_MISMATCH = FlagKind("size_mismatch", suggests_second_person=True)
SEX_CONFLICT = FlagKind("sex_conflict")
POSSIBLE_CHILD = FlagKind("possible_child")
INVENTORY_CONFLICT = FlagKind("inventory_conflict")
UNCOUNTED = FlagKind("uncounted", blames_all_fragments=True)
ATYPICAL = FlagKind("atypical")
IMPLAUSIBLE = FlagKind("implausible", leaves_value_out=True)
UNREADABLE = FlagKind("unreadable", leaves_value_out=True)
WEIGHTS = FlagKind("weights")
