"""How the commands print. Results go to stdout, and notices and progress to stderr."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from fieldsex.formatting import make_printable


def print_notices(*messages: str) -> None:
    for message in messages:
        print(wrap_for_terminal(message) if sys.stderr.isatty() else message, file=sys.stderr)


def wrap_for_terminal(text: str, indent: str = "") -> str:
    """Break the text between words to fit the terminal. Its own line ends are kept, and added lines are indented."""
    width = shutil.get_terminal_size().columns - 1
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))


def print_json(result: object) -> None:
    import orjson

    print(orjson.dumps(result, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())


def print_section(title: str, paragraphs: Iterable[str]) -> None:
    print(title, "=" * len(title), sep="\n")
    print_paragraphs(paragraphs)
    print()


def print_paragraphs(paragraphs: Iterable[str]) -> None:
    print(*(textwrap.fill(paragraph, 79) for paragraph in paragraphs), sep="\n")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print plain aligned columns: users' text is never markup, and 10,000 rows print at once."""
    from rich.cells import cell_len

    def measure(cell: str) -> int:
        return len(cell) if cell.isascii() else cell_len(cell)

    lines = [["" if cell is None else make_printable(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(measure, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, max(40, len(name))) for width, name in zip(widths, headers, strict=True)])

    def pad_line(line: list[str]) -> str:
        return "  ".join(cell + " " * (width - measure(cell)) for cell, width in zip(line, widths, strict=True))

    sys.stdout.writelines(pad_line(line).rstrip() + "\n" for line in lines)


@contextmanager
def show_progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that moves a bar on a terminal. Until something is done, it only pulses."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total if done else None)
