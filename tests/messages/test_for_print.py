import ast
import re
from collections import Counter
from pathlib import Path

from fieldsex import messages
from fieldsex.messages import flag_sentences, note_sentences
from fieldsex.messages.declaration import reword_for_print

_TO_THE_RECORDER = re.compile(r"\?( |$)|\b(Check|Correct|Record|Write|you|state the|record the)\b|[a-z]_[a-z]")


def list_message_functions():
    trees = (ast.parse(path.read_text("utf-8")) for path in Path(messages.__file__).parent.glob("*_sentences.py"))
    return [node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)]


def list_printed_texts(node):
    """Yield the strings of a function but for its docstring and what it marks as for the recorder."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_marked = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "to_recorder"
    for child in node.args[1:] if is_marked else ast.iter_child_nodes(node):
        if not isinstance(child, ast.Expr):
            yield from list_printed_texts(child)


def test_no_printed_sentence_addresses_the_recorder():
    texts = [text for function in list_message_functions() for text in list_printed_texts(function)]
    assert len(texts) > 100
    assert [text for text in texts if _TO_THE_RECORDER.search(text)] == []


def test_no_two_messages_share_a_code():
    codes = Counter(function.name for function in list_message_functions() if function.decorator_list)
    assert [code for code, count in codes.items() if count > 1] == []


def test_print_rewords_the_parts_of_a_message_too():
    hint = flag_sentences.hint_decimal_point(44.5)
    value = flag_sentences.implausible_value("head", "", 445, "unburnt", (30, 60), "mm", hint)
    both = value.followed_by(flag_sentences.outstanding_value("length", 500, True, False))
    assert reword_for_print(both) == (
        "Head: 445 is outside what unburnt adult bone measures (30 to 60 mm). It may be a slip for 44.5. "
        "It is left out. The length (500) is large for the rest."
    )
    assert "Did you mean 44.5? It is left out until corrected or confirmed. Check the length" in both
    assert reword_for_print(note_sentences.length_gives_no_age()) == ""
    assert reword_for_print("Is this plain text?") == "Is this plain text?"
