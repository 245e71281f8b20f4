"""The catalogue from title to methods, and the sheet of one burial."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from fieldsex import __version__
from fieldsex.assessment import Findings
from fieldsex.formatting import format_count
from fieldsex.progress import Progress
from fieldsex.records.site import Site
from fieldsex.reports.methods_text import Topic, describe_methods
from fieldsex.reports.pdf import blocks
from fieldsex.reports.pdf.blocks import Block, Column, Heading, Link, chapter, paragraph, path, rule, section, text
from fieldsex.reports.pdf.document import Document
from fieldsex.reports.pdf.entry import MARGIN, entry, labelled
from fieldsex.reports.pdf.plots import plots
from fieldsex.reports.pdf.summary import summary
from fieldsex.reports.pdf.type import (
    ACCENT,
    BODY,
    BODY_BOLD,
    CELL,
    CELL_BOLD,
    CHAPTER,
    GREY,
    NOTE,
    SUBTITLE,
    TITLE,
    Style,
    shortened,
    text_width,
)
from fieldsex.reports.phrases import format_burial_name, format_site_name, list_sites, sort_for_catalogue

_TITLE = "Catalogue of human remains"
_KEY = (
    "Each entry gives the context, the weights of cremated bone, the MNI and its evidence, the individuals, the "
    "bones from head to foot, and any flags. A person's sex is given with its basis; the metric estimate and the "
    "published methods rest on the measurements alone. L is left and R right, and a number in square brackets is a "
    "fragment's. Shares of the sieve fractions are of their total, and those of the regions are of the identified bone."
)


def write_catalogue(findings: Findings, file: Path, paper: str, progress: Progress) -> list[str]:
    ordered = sort_for_catalogue(findings)
    sites = list_sites(ordered)
    document = Document(_running_title(sites), paper)
    width = document.width
    document.add(summary(findings, width))
    steps = len(ordered) + len(ordered) // 4 + 1  # the last ones stand for writing the file
    code: str | None = None
    labels: dict[Heading, str] = {}
    for done, assessment in enumerate(ordered, 1):
        burial, opening = assessment.burial, []
        if burial.site.code != code:
            title = format_site_name(burial.site) if len(sites) > 1 else "Burials"
            opening = chapter(title, width, new_page=code is None)
            opening += paragraph(_KEY, width, NOTE, 4) if code is None else []
            code = burial.site.code
        heading = Heading(format_burial_name(burial, len(sites) > 1), 1)
        labels[heading] = burial.label
        document.add(opening + entry(assessment, heading, width))
        if progress:
            progress(done, steps)
    document.add([*chapter("Methods", width), *_topics(describe_methods(findings), width)])
    front = [*_title_page(sites, len(ordered), width), *_contents(document.headings, labels, width)]
    warnings = document.save(file, front)
    if progress:
        progress(steps, steps)
    return warnings


def write_sheets(findings: Findings, file: Path, paper: str, progress: Progress) -> list[str]:
    sites = list_sites(findings)
    document = Document(
        format_burial_name(findings[0].burial, True) if len(findings) == 1 else _running_title(sites), paper
    )
    width = document.width
    for done, assessment in enumerate(sort_for_catalogue(findings), 1):
        site = assessment.burial.site
        heading = Heading(format_burial_name(assessment.burial, False))
        top = blocks.kept(paragraph(_site_line(site), width, BODY._replace(colour=GREY)))
        own = top + entry(assessment, heading, width, CHAPTER)
        own[0].new_page, own[len(top)].before = True, 2
        document.add(own + plots(assessment, findings.sites, width))
        if progress:
            progress(done, len(findings))
    document.add([*chapter("Methods", width, new_page=False), *_topics(describe_methods(findings), width, brief=True)])
    return document.save(file)


def _running_title(sites: Sequence[Site]) -> str:
    named = len(sites) == 1 and (sites[0].name or sites[0].code)
    return f"{named}: {_TITLE.lower()}" if named else _TITLE


def _site_line(site: Site) -> str:
    name = format_site_name(site) if site.name or site.code else ""
    return " · ".join(filter(None, (name, site.period, site.season)))


def _title_page(sites: Sequence[Site], burials: int, width: float) -> Iterator[Block]:
    yield Block(70, [])
    yield from paragraph(_TITLE, width, TITLE)
    yield Block(14, [rule(6, width, ACCENT, 1.5)])
    for line in map(_site_line, sites) if len(sites) <= 6 else [format_count(len(sites), "site")]:
        yield from paragraph(line, width, SUBTITLE, 2)
    today = date.today()
    made = f"{format_count(burials, 'burial')} · {today.day} {today:%B %Y} · fieldsex {__version__}"
    yield from paragraph(made, width, BODY._replace(colour=GREY), 8)
    yield Block(30, [])


def _contents(headings: Sequence[Heading], labels: dict[Heading, str], width: float) -> list[Block]:
    """Each chapter, with its burials in columns beneath it. The pages are known, as the body is already laid out."""
    found = blocks.kept(paragraph("Contents", width, CHAPTER, 10))
    chapters: dict[Heading, list[Heading]] = {}
    for heading in headings:
        if heading.level:
            chapters[next(reversed(chapters))].append(heading)
        else:
            chapters[heading] = []
    for heading, burials in chapters.items():
        found.append(_leader(heading.title, heading, BODY_BOLD, width))
        found[-1].before, found[-1].keep = 7, bool(burials)
        if burials:
            widest = max(text_width(labels[one], CELL_BOLD) for one in burials)
            count = max(1, min(6, int(width // (widest + 52))))
            step = (width + 24) / count
            rows = [_leader(labels[one], one, CELL_BOLD, step - 24) for one in burials]
            bands = blocks.in_columns(rows, count, step, 10)
            bands[0].before = 3
            found += bands
    return found


def _leader(title: str, target: Heading, style: Style, width: float) -> Block:
    page, y = str(target.page), blocks.baseline(style)
    end = width - text_width(page, style) - 3
    title = shortened(title, style, end - 6)
    dots = path([(text_width(title, style) + 3, y), (end, y)], GREY, weight=0.5, dash="0.5 2")
    marks = [
        text(0, y, title, style),
        dots,
        text(width, y, page, style._replace(bold=not target.level), 1),
        (0, 0, Link(width, target)),
    ]
    return Block(style.leading, marks)


def _topics(topics: Sequence[Topic], width: float, brief: bool = False) -> Iterator[Block]:
    """A sheet has the same account in small type, without the tables."""
    for topic in topics:
        title, paragraphs, accuracy = topic.title, topic.list_all_paragraphs(), topic.accuracy
        if brief:
            yield from paragraph(f"{title}. {' '.join(paragraphs)}", width, NOTE, 3)
            continue
        yield from section(title, width)
        for words in paragraphs:
            label, _, rest = words.partition(": ")
            if label in dict(topic.facts):
                yield from labelled(label, paragraph(rest, width - MARGIN, CELL))
            else:
                yield from paragraph(words, width, before=3)
        if accuracy:
            titles, *rows = accuracy
            columns = [Column(title, max(38, text_width(title, NOTE) + 9), True) for title in titles[1:]]
            first = Column(titles[0], width - MARGIN - sum(column.width for column in columns))
            yield from labelled("Accuracy", blocks.table([first, *columns], rows, gap=1))
