"""Divide a line into statements.

From each place, the longest run of words that a reader understands is one statement. A statement may end at a comma
or the like. It may also end with no comma, after a value or a state, if what follows is understood too.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from fieldsex.editing.choices import continue_after
from fieldsex.editing.edits import Edit
from fieldsex.editing.grammar.burial_details import list_opening_words, read_burial_detail
from fieldsex.editing.grammar.fragments import read_exact_name, read_fragment
from fieldsex.editing.grammar.inventory import read_inventory
from fieldsex.editing.grammar.notes import is_observation, make_note_statement
from fieldsex.editing.grammar.pathology import read_lesion
from fieldsex.editing.grammar.person import read_person
from fieldsex.editing.grammar.scores import read_list_of_scores
from fieldsex.editing.grammar.statements import Action, Context, Statement, Subject, Words, join_remarks
from fieldsex.editing.grammar.teeth import read_teeth
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import CLOSING_WORDS, DOUBTS, LINKS, SEPARATORS
from fieldsex.editing.grammar.weights import read_weights
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial

_READERS = (
    read_exact_name,
    read_weights,
    read_person,
    read_teeth,
    read_inventory,
    read_burial_detail,
    read_lesion,
    read_list_of_scores,
    read_fragment,
)
_NOTE_READERS = (read_person, read_lesion, read_fragment)  # of records that have a note or a description
_LABEL = re.compile(r"(individual|spit)=(.+)")


def read_statement(words: Words, context: Context) -> Statement | None:
    """Return the first reading of all these words. A reader raises an error if it knows them, but not the value."""
    context, tokens = take_labels(words.tokens, context)
    if not (tokens or context.note) or any(_LABEL.fullmatch(token.word) for token in tokens):
        return None
    for read in (_NOTE_READERS if tokens else (read_person,)) if context.note else _READERS:
        if statement := read(Words(words.line, tokens, words.sentence), context):
            if respelt := [token for token in tokens if token.respelt]:
                return statement._replace(apply=partial(_tell_respellings, statement.apply, words.line, respelt))
            return statement
    return None


def take_labels(tokens: Sequence[Token], context: Context) -> tuple[Context, list[Token]]:
    """Move the first individual and the first spit into the context, and drop any comma that is left at an end."""
    labels: dict[str, str] = {}
    others: list[Token] = []
    for token in tokens:
        if "=" in token.word and (label := _LABEL.fullmatch(token.word)) and label[1] not in labels:
            labels[label[1]] = label[2]
        elif others or token.word not in (*SEPARATORS, ":"):
            others.append(token)
    while others and others[-1].word in SEPARATORS:
        others.pop()
    return context._replace(
        individual=labels.get("individual", context.individual), spit=labels.get("spit", context.spit)
    ), others


def _tell_respellings(action: Action, line: str, tokens: list[Token], burial: Burial) -> Edit:
    def tell(edit: Edit) -> Edit:
        changed = [token.respelt for token in tokens if line[token.start : token.end] not in edit.summary]
        return edit._replace(remark=join_remarks([*changed, edit.remark]))

    return continue_after(partial(action, burial), tell)


class LineSplitter:
    """The statements of one line."""

    def __init__(self, line: str, tokens: list[Token]) -> None:
        self.line, self.tokens = line, tokens
        self._dead_ends: set[int] = set()  # places from which the rest of a clause could not be read

    def split(self, context: Context) -> list[Statement]:
        """Return the statements in their order. Words that are not understood become notes."""
        statements: list[Statement] = []
        start = 0
        while (start := self._skip_separators(start)) < len(self.tokens):
            context = context._replace(is_first=not statements, follows_separator=bool(statements))
            if found := self._read_from(start, context):
                read, end, after = found
                if not (read[-1].is_bare and self._is_unread(end, after)):
                    statements, start, context = statements + read, end, after
                    continue
            end = self._find_clause_end(found[1] if found else start)
            if not found:
                read_statement(self._cut(start, end), context)  # which may raise a reader's own error
            unrelated = context._replace(earlier=Subject(), is_first=False)
            while self._is_unread(end, unrelated):
                end = self._find_clause_end(end)
            statements.append(self._make_note(start, end, context))
            start, context = end, take_labels(self.tokens[start:end], unrelated)[0]
        return _drop_totals(statements)

    def _cut(self, start: int, end: int) -> Words:
        first = self.tokens[start - 1].end if start else 0
        sentence = self.line[first : self.tokens[end].start if end < len(self.tokens) else None]
        return Words(self.line, self.tokens[start:end], sentence.strip(" ,;"))

    def _make_note(self, start: int, end: int, context: Context) -> Statement:
        def read(tokens: Sequence[Token]) -> Statement | None:
            return _try_reading(Words(self.line, tokens), context)

        words = self._cut(start, end)
        return make_note_statement(words, take_labels(words.tokens, context)[0], read)._replace(is_unread=True)

    def _skip_separators(self, index: int) -> int:
        while index < len(self.tokens) and self.tokens[index].word in SEPARATORS:
            index += 1
        return index

    def _find_clause_end(self, start: int) -> int:
        ends = (
            index
            for index in range(self._skip_separators(start), len(self.tokens))
            if self.tokens[index].word in SEPARATORS
        )
        return next(ends, len(self.tokens))

    def _is_unread(self, index: int, context: Context) -> bool:
        """Say whether a clause follows this place, and is not understood."""
        start = self._skip_separators(index)
        return start < len(self.tokens) and not self._read_from(start, context._replace(follows_separator=True))

    def _read_from(self, start: int, context: Context) -> tuple[list[Statement], int, Context] | None:
        """Read up to a comma or the line's end. Return the statements, where they end, and the context after them."""
        for end, is_clause_end in self._list_ends(start):
            tokens = self.tokens[start:end]
            statement = _try_reading(self._cut(start, end), context)
            # The `femur` of `longest fragment 84 mm, femur` says more of what came before.
            if not statement or (statement.is_bare and not context.is_first and context.earlier == Subject()):
                continue
            after = take_labels(tokens, context)[0]._replace(
                earlier=statement.subject, is_first=False, follows_separator=False
            )
            if is_clause_end:
                return [statement], end, after
            if statement.is_bare or end in self._dead_ends:
                continue
            if (rest := self._read_from(end, after)) and not rest[0][0].is_bare:
                return [statement, *rest[0]], *rest[1:]
            clause_end = self._find_clause_end(end)
            if statement.subject.element and is_observation([token.word for token in self.tokens[end:clause_end]]):
                return [statement, self._make_note(end, clause_end, after)], clause_end, after  # `femur L 432 bowed`
            self._dead_ends.add(end)
        return None

    def _list_ends(self, start: int) -> Iterator[tuple[int, bool]]:
        """Yield each place where a statement may end, the farthest first, and whether a clause ends there too."""
        words = [token.word for token in self.tokens]
        is_free_text = ":" in words[start:]
        limit = words.index(";", start) if ";" in words[start:] and not is_free_text else len(words)
        for end in range(limit, start, -1):
            if end == len(words) or words[end] in SEPARATORS:
                yield end, True
            elif _may_end_between(words[max(end - 2, start) : end], words[end]):
                yield end, False


def _try_reading(words: Words, context: Context) -> Statement | None:
    with suppress(FieldsexError):
        return read_statement(words, context)
    return None


def _drop_totals(statements: list[Statement]) -> list[Statement]:
    """In `5 tali, 3 left and 2 right`, the first count is the sum of the others."""
    kept = []
    for index, statement in enumerate(statements):
        total = statement.subject
        parts = [later.subject for later in statements[index + 1 :] if later.subject.name == total.name]
        sided = sum(part.number for part in parts if part.side)
        if not (total.number and sided) or total.side:
            kept.append(statement)
        elif sum(part.number for part in parts) != total.number:
            raise FieldsexError(
                f"Are the others among those {total.number}?", "Count each once: 3 left, 2 right, 1 unsided"
            )
    return kept


def _may_end_between(before: list[str], following: str) -> bool:
    """Say whether a statement may end after these two words, although no comma follows."""
    if (
        SEPARATORS.intersection(before)
        and not before[-1].isalpha()
        or before[-1] in SEPARATORS
        or following in DOUBTS
        or following in LINKS - {"on"}
        or "=" in before[-1]
    ):
        return False
    is_value = [word[0].isdigit() or word in CLOSING_WORDS or bool(re.fullmatch(r"x\d+", word)) for word in before]
    is_sided_value = is_value[0] and before[-1] in ("left", "right", "both", "unsided")
    return is_value[-1] or is_sided_value or following in ("no", *list_opening_words()) or "=" in following
