"""What the commands share: common options, and the way they speak. Results go to stdout, all else to stderr."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from fieldsex.formatting import make_printable

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

SEASON = Path("season.db")
Db = Annotated[Path, typer.Option("--db", metavar="PATH", help="The season file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would come in, and change nothing.")]
Paper = Annotated[str, typer.Option("--paper", metavar="SIZE", help="A4 or Letter.")]
KnownTable = Annotated[Path, typer.Argument(help="A table with a `sex` column.")]
SiteOption = Annotated[str | None, typer.Option("--site", metavar="CODE", help="Only this site, or the burial's site.")]
ConditionOption = Annotated[
    str, typer.Option("--condition", metavar="NAME", help="unburnt, charred or calcined, where the file does not say.")
]
AgeOption = Annotated[
    str, typer.Option("--age", metavar="AGE", help="Such as adult, child or 30-40, where the file gives no age.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output even if it is not fieldsex's own file.")]
RegionOption = Annotated[
    str | None, typer.Option("--region", metavar="NAME", help="africa, americas, asia_pacific, europe or modern.")
]
ElementOption = Annotated[str, typer.Option("--element", metavar="BONE", help="The bone of a scan or of its table.")]
SideOption = Annotated[str, typer.Option("--side", metavar="SIDE", help="The side of a scan: left or right.")]


def tell(*messages: str) -> None:
    for message in messages:
        print(wrapped(message) if sys.stderr.isatty() else message, file=sys.stderr)


def wrapped(text: str, indent: str = "") -> str:
    """Broken between words to fit the terminal, with its own line ends kept and each later line indented."""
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
    """Plain aligned columns: users' text is never markup, and 10,000 rows print at once."""
    from rich.cells import cell_len

    lines = [["" if cell is None else make_printable(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, max(40, len(name))) for width, name in zip(widths, headers, strict=True)])

    def padded(line: list[str]) -> str:
        return "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))

    print("\n".join(padded(line).rstrip() for line in lines))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that moves a bar on a terminal, and does nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
