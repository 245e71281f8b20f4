"""Divide a line into statements.

A clause ends at a comma or a word such as "and". Each clause that can stand by itself is a statement. One that cannot
is read together with its neighbour, as in `radius and ulna absent`. Within a clause, a statement may also end after a
value or a state, if what follows is understood too.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fieldsex.editing.grammar.burial_details import list_opening_words, read_burial_detail
from fieldsex.editing.grammar.burial_edits import join_texts_of_one_field
from fieldsex.editing.grammar.codes import read_coded_measurement
from fieldsex.editing.grammar.fragments import read_exact_name, read_fragment
from fieldsex.editing.grammar.inventory import read_inventory
from fieldsex.editing.grammar.note_edits import with_remark
from fieldsex.editing.grammar.notes import is_observation, make_note_statement
from fieldsex.editing.grammar.pathology import read_lesion, read_lesion_detail
from fieldsex.editing.grammar.person import read_person
from fieldsex.editing.grammar.rewording import spell_out
from fieldsex.editing.grammar.scores import read_fusion_of_all, read_list_of_scores
from fieldsex.editing.grammar.statements import Context, Statement, Subject, Words, join_remarks
from fieldsex.editing.grammar.teeth import read_teeth
from fieldsex.editing.grammar.tokens import Token
from fieldsex.editing.grammar.vocabulary import CLOSING_WORDS, DOUBTS, LINKS, SEPARATORS
from fieldsex.editing.grammar.weights import read_weights, start_spit
from fieldsex.editing.typed_values import is_age_word
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import find_singular
from fieldsex.parsing.words import find_element

_READERS = (
    read_exact_name,
    read_weights,
    read_person,
    read_teeth,
    read_inventory,
    read_burial_detail,
    read_lesion,
    read_list_of_scores,
    read_fusion_of_all,
    read_fragment,
    read_coded_measurement,
    read_lesion_detail,
)
_NOTE_READERS = (read_person, read_lesion, read_fragment)  # of records that have a note or a description
_LABEL = re.compile(r"(individual|spit)=(.+)")


def read_statement(words: Words, context: Context) -> Statement | None:
    """Return the first reading of all these words. A reader raises an error if it knows them, but not the value."""
    context, tokens = take_labels(words.tokens, context)
    if not tokens and context.spit and not (context.individual or context.note) and words.sentence == words.line:
        return Statement(partial(start_spit, context.spit))
    if not (tokens or context.note) or any(_LABEL.fullmatch(token.word) for token in tokens):
        return None
    for read in (_NOTE_READERS if tokens else (read_person,)) if context.note else _READERS:
        if statement := read(Words(words.line, tokens, words.sentence), context):
            if not statement.is_loose and (respelt := [token.respelt for token in tokens if token.respelt]):
                return statement._replace(apply=with_remark(statement.apply, join_remarks(respelt)))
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


class _Run(NamedTuple):
    """Statements that reach to the end of a clause."""

    statements: list[Statement]
    end: int
    context: Context  # for what follows


class LineSplitter:
    """The statements of one line."""

    def __init__(self, line: str, tokens: list[Token]) -> None:
        self.line, self.tokens = line, spell_out(tokens)
        self._runs: dict[tuple[int, int, Context], _Run | None] = {}

    def split(self, context: Context) -> list[Statement]:
        """Return the statements in their order. Words that are not understood become notes."""
        statements: list[Statement] = []
        start = 0
        while (start := self._skip_separators(start)) < len(self.tokens):
            context = context._replace(is_first=not statements, follows_separator=bool(statements))
            run = self._read_from(start, context)
            if run and not (run.statements[-1].is_bare and self._is_unread(run.end, run.context)):
                statements, start, context = statements + run.statements, run.end, run.context
                continue
            end = self._find_clause_end(run.end if run else start)
            if not run:
                read_statement(self._cut(start, end), context)  # which may raise a reader's own error
            unrelated = context._replace(earlier=Subject(), is_first=False)
            while self._is_unread(end, unrelated) or self._is_bare(end, unrelated):
                end = self._find_clause_end(end)
            statements.append(self._make_note(start, end, context))
            start, context = end, take_labels(self.tokens[start:end], unrelated)[0]
        return join_texts_of_one_field(_drop_totals(statements))

    def _cut(self, start: int, end: int) -> Words:
        first = self.tokens[start - 1].end if start else 0
        sentence = self.line[first : self.tokens[end].start if end < len(self.tokens) else None]
        return Words(self.line, self.tokens[start:end], sentence.strip(" ,;").removesuffix("."))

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

    def _list_clause_ends(self, start: int) -> Iterator[int]:
        """Yield the ends of the clauses that may be read together. A semicolon stops that, except in a description."""
        end = start
        while end < len(self.tokens):
            yield (end := self._find_clause_end(end))
            words = [token.word for token in self.tokens[start : end + 1]]
            if words[-1] == ";" and ":" not in words:
                return

    def _read_next(self, index: int, context: Context) -> _Run | None:
        """Return the shortest reading of what follows a clause."""
        start, context = self._skip_separators(index), context._replace(follows_separator=True)
        return next(filter(None, (self._read_run(start, end, context) for end in self._list_clause_ends(start))), None)

    def _is_unread(self, index: int, context: Context) -> bool:
        return self._skip_separators(index) < len(self.tokens) and not self._read_next(index, context)

    def _is_bare(self, index: int, context: Context) -> bool:
        """Say whether all that follows is the name of a bone, as in `green stain, left femur`."""
        run = self._read_next(index, context)
        return run is not None and run.statements[0].is_bare and run.end == len(self.tokens)

    def _read_from(self, start: int, context: Context) -> _Run | None:
        """Read one clause, or more of them until the next one can stand by itself."""
        longest: _Run | None = None
        for end in self._list_clause_ends(start):
            if not (run := self._read_run(start, end, context)):
                continue
            if longest and len(run.statements) > len(longest.statements) and not longest.statements[-1].is_bare:
                continue  # it would take only the start of the next clause
            longest, last = run, run.statements[-1]
            following = None if last.is_bare or last.is_open else self._read_next(end, run.context)
            if following and not following.statements[0].is_bare:
                break
        return longest

    def _read_run(self, start: int, end: int, context: Context) -> _Run | None:
        if (start, end, context) not in self._runs:
            whole = self._read_whole(start, end, context)
            is_loose = whole is not None and whole.statements[0].is_loose
            divided = self._read_divided(start, end, context, is_loose) if is_loose or not whole else None
            self._runs[start, end, context] = divided or whole
        return self._runs[start, end, context]

    def _read_whole(self, start: int, end: int, context: Context) -> _Run | None:
        """Read the words as one statement. A spit that was named earlier holds for it, if it can have one."""
        words = self._cut(start, end)
        statement = _try_reading(words, context)
        if not statement and context.spit:
            statement = _try_reading(words, context._replace(spit=""))
        # The `femur` of `longest fragment 84 mm, femur` says more of what came before.
        is_remark = (
            not (context.is_first or context.is_skeleton) and context.earlier == Subject() and find_element(words.typed)
        )
        if not statement or (statement.is_bare and is_remark):
            return None
        after = take_labels(words.tokens, context)[0]
        return _Run(
            [statement], end, after._replace(earlier=statement.subject, is_first=False, follows_separator=False)
        )

    def _read_divided(self, start: int, end: int, context: Context, only_after_value: bool) -> _Run | None:
        """Read the last clause as several statements with no commas, the first of them as long as it can be."""
        words = [token.word for token in self.tokens]
        for cut in range(end - 1, start, -1):
            if words[cut - 1] in SEPARATORS:
                break
            if not _may_end_between(words[max(cut - 2, start) : cut], words[cut], only_after_value):
                continue
            first = self._read_whole(start, cut, context)
            if not first or first.statements[0].is_bare:
                continue
            if (rest := self._read_run(cut, end, first.context)) and not rest.statements[0].is_bare:
                return rest._replace(statements=first.statements + rest.statements)
            if first.context.earlier.element and is_observation(words[cut:end]):  # `femur L 432 bowed`
                return _Run([*first.statements, self._make_note(cut, end, first.context)], end, first.context)
        return None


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


def _may_end_between(before: list[str], following: str, only_after_value: bool) -> bool:
    """Say whether a statement may end after these two words, although no comma follows."""
    if following in DOUBTS or following in LINKS - {"on"} or "=" in before[-1]:
        return False
    if before[0] in SEPARATORS and not before[-1].isalpha():  # `mandible with 5 teeth`
        return False
    is_value = [word[0].isdigit() or word in CLOSING_WORDS or bool(re.fullmatch(r"x\d+", word)) for word in before]
    is_sided_value = is_value[0] and before[-1] in ("left", "right", "both", "unsided")
    if before[0].isdecimal() and is_age_word(before[-1]) and following.isdecimal():  # `crania 8 adult 2 juvenile`
        return True
    if before[0] in ("left", "right") and find_singular(before[-1]) and following.isdecimal():
        return True  # `11 left ribs 10 right`
    is_opening = following == "no" or following in list_opening_words() or "=" in following
    return is_value[-1] or is_sided_value or (is_opening and not only_after_value)
