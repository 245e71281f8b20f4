"""What a reader is given, and what it returns. `no feet, adult female` is a line of two statements."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from fieldsex.editing.choices import continue_after
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import LINKS, SEPARATORS
from fieldsex.records.burial import Burial
from fieldsex.records.pathology import Lesion

Meaning = TypeVar("Meaning")
Action = Callable[[Burial], Edit]

_LINKS_AND_SEPARATORS = LINKS | SEPARATORS


class Subject(NamedTuple):
    """What a statement was about. The next one may leave it out, as in `femur L length 432, head 44`."""

    element: str = ""
    side: str = ""
    name: tuple[str, ...] = ()  # the words that named the bone and its measurement or landmarks
    is_side_shared: bool = False  # it came first, as in `left humerus 321, radius 238`, and so holds for other bones
    number: int = 0  # of bones, where it counted them
    is_absent: bool = False
    teeth: tuple[str, ...] = ()
    lesions: tuple[Lesion, ...] = ()  # one for each place


class Context(NamedTuple):
    """What a reader knows besides the words."""

    rite: str
    numbered: tuple[tuple[str, str], ...] = ()  # each fragment that the line names, as "#12", with its bone
    individual: str = ""
    spit: str = ""
    note: str = ""  # the text after the word `note`
    earlier: Subject = Subject()
    is_first: bool = True  # on its line
    follows_separator: bool = False
    is_correction: bool = False  # the line says so, as in `actually 13 left femora`
    is_described: bool = False  # the line has a value, a lesion or something else that was seen
    is_child: bool = False  # the burial is of one person, who is a child

    @property
    def is_skeleton(self) -> bool:
        """Whether the bones are one person's, and so can be ticked."""
        return self.rite in ("inhumation", "") or bool(self.individual and not self.spit)


class Statement(NamedTuple):
    """Words that have been understood. `apply` makes the edit, or raises a question."""

    apply: Action
    subject: Subject = Subject()
    is_bare: bool = False  # it only names bones, so words that follow may change its meaning
    is_open: bool = False  # the next clause may belong to it, even if that could stand by itself
    is_loose: bool = False  # it keeps words as a description without understanding them
    is_unread: bool = False  # no reader understood it, so it is a note
    field: tuple[str, str] | None = None  # the name of the burial's field that it sets, and the text

    def with_subject(self, **changes: Any) -> "Statement":
        return self._replace(subject=self.subject._replace(**changes))


class Words:
    """The words of one statement, from which a reader takes those that it understands."""

    def __init__(self, line: str, tokens: Sequence[Token], sentence: str = "") -> None:
        self.line, self.tokens = line, list(tokens)
        self.typed = self.quote(tokens)
        self.sentence = sentence or self.typed  # for a note: with any words at its ends that mean nothing to a reader

    def quote(self, tokens: Sequence[Token]) -> str:
        """Return these tokens as they were typed, with what lies between them."""
        text = self.line[tokens[0].start : tokens[-1].end] if tokens else ""
        return text + ")" if text.count("(") > text.count(")") else text

    @property
    def all(self) -> list[str]:
        """The words that have not been taken."""
        return [token.word for token in self.tokens]

    @property
    def rest(self) -> list[str]:
        """The words that have not been taken, without separators and links such as "of"."""
        return [token.word for token in self.tokens if token.word not in _LINKS_AND_SEPARATORS]

    @property
    def clauses(self) -> list[list[str]]:
        """The words that have not been taken, divided at each comma or "and"."""
        return [list(run) for is_separator, run in groupby(self.all, SEPARATORS.__contains__) if not is_separator]

    def has(self, words: Container[str]) -> bool:
        return any(token.word in words for token in self.tokens)

    def take(self, words: Container[str]) -> list[str]:
        """Remove these words, and return those that were there."""
        taken = [token.word for token in self.tokens if token.word in words]
        if taken:
            self.tokens = [token for token in self.tokens if token.word not in words]
        return taken

    def take_meanings(self, table: Mapping[str, Meaning]) -> list[Meaning]:
        """Remove the table's words, and return their different meanings."""
        return list(dict.fromkeys(table[word] for word in self.take(table)))

    def take_matching(self, pattern: str) -> list[str]:
        """Remove the words that match a regular expression, and return them."""
        return self.take({word for word in self.all if re.fullmatch(pattern, word)})


def apply_in_turn(actions: Sequence[Action], burial: Burial) -> Edit:
    """Apply several actions as one edit. If any of them fails, nothing is changed."""

    def go_on(remaining: Sequence[Action], done: Edit) -> Edit:
        if not remaining:
            return done
        return continue_after(partial(remaining[0], done.burial), lambda edit: go_on(remaining[1:], _join(done, edit)))

    return go_on(actions, Edit(burial, ""))


def _join(first: Edit, second: Edit) -> Edit:
    """Two edits under one heading, such as "Inventory", share it."""
    if not second.heading or second.heading != first.heading:
        summary = join_remarks([first.summary, second.summary])
    else:
        summary = first.summary if second.details == first.details else f"{first.summary}, {second.details}"
    remark = join_remarks(dict.fromkeys(f"{first.remark}; {second.remark}".split("; ")))
    return second._replace(summary=summary, remark=remark, fragment=second.fragment or first.fragment)


def join_remarks(remarks: Iterable[str]) -> str:
    return "; ".join(filter(None, remarks))
