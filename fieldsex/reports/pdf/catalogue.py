"""The catalogue from its title page to its methods, and the sheets of single burials."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from reportlab.platypus import CondPageBreak, Flowable, PageBreak, Spacer

from fieldsex.assessment import Findings
from fieldsex.progress import Progress, return_freed_memory
from fieldsex.records.site import Site
from fieldsex.reports.burial_text import KEY_TO_ENTRIES
from fieldsex.reports.content import TextColumn, TextTable
from fieldsex.reports.methods_text import BIBLIOGRAPHY, Topic, describe_methods
from fieldsex.reports.pdf.document import Bookmark, Document
from fieldsex.reports.pdf.entry_layout import lay_out_entry, lay_out_part
from fieldsex.reports.pdf.front_pages import CATALOGUE_TITLE, format_site_line, lay_out_contents, lay_out_title_page
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_chapter_title, make_paragraph, make_section_title
from fieldsex.reports.pdf.sheet_plots import lay_out_plots
from fieldsex.reports.pdf.summary_pages import lay_out_summary
from fieldsex.reports.pdf.typeface import BODY_GREY, CAPTION, CHAPTER, REFERENCE, SECTION
from fieldsex.reports.phrases import format_burial_name, format_site_name, list_sites, sort_for_catalogue

# With less room than this left on a page, they start on the next. A short entry needs only a little for each part.
_ROOM_FOR_A_CHAPTER, _ROOM_FOR_AN_ENTRY, _ROOM_FOR_A_PART = 300.0, 230.0, 26.0
_GAP_BETWEEN_ENTRIES = 17.0


def write_catalogue(findings: Findings, path: Path, paper: str, progress: Progress) -> list[str]:
    """Write the whole catalogue, and return any warnings."""
    assessments = sort_for_catalogue(findings)
    sites = list_sites(assessments)
    document = Document(_format_running_title(sites), paper)
    summary, methods = Bookmark("summary", "Summary"), Bookmark("methods", "Methods")
    topics = describe_methods(findings)
    return_freed_memory()  # the sites are fitted now, and the working of the assessment is gone
    works = [work for topic in topics if topic.title == BIBLIOGRAPHY for work in topic.paragraphs]
    bibliography = Bookmark("bibliography", BIBLIOGRAPHY)
    entries = {
        Bookmark(f"burial-{index}", format_burial_name(assessment.burial, len(sites) > 1), 1, is_entry=True): assessment
        for index, assessment in enumerate(assessments)
    }
    chapters: dict[Bookmark, dict[Bookmark, str]] = {}
    for site, (_, group) in zip(sites, groupby(entries, lambda entry: entries[entry].burial.site.code), strict=True):
        chapter = Bookmark(f"site-{len(chapters)}", format_site_name(site) if len(sites) > 1 else "Burials")
        chapters[chapter] = {entry: entries[entry].burial.label for entry in group}
    steps = len(entries) + 1  # the last is the methods

    def lay_out_sections() -> Iterator[list[Flowable]]:
        yield lay_out_title_page(sites, len(entries))
        ending = [methods, bibliography] if works else [methods]
        yield lay_out_contents({one: chapters.get(one, {}) for one in (summary, *chapters, *ending)}, document.width)
        yield [PageBreak(), summary, *make_chapter_title(summary.title)]
        yield from lay_out_summary(findings, document.width)
        done = 0
        for chapter, burials in chapters.items():
            if done:
                yield [
                    CondPageBreak(_ROOM_FOR_A_CHAPTER + _ROOM_FOR_AN_ENTRY),
                    chapter,
                    *make_chapter_title(chapter.title),
                ]
            else:
                yield [
                    PageBreak(),
                    chapter,
                    *make_chapter_title(chapter.title),
                    make_paragraph(KEY_TO_ENTRIES, CAPTION),
                ]
            for entry in burials:
                entry.spaceBefore = _GAP_BETWEEN_ENTRIES
                flowables = lay_out_entry(entries[entry], entry.title, SECTION, document.width)
                entry.keepWithNext = flowables[0].getKeepWithNext()
                yield [CondPageBreak(min(_ROOM_FOR_AN_ENTRY, _ROOM_FOR_A_PART * len(flowables))), entry, *flowables]
                done += 1
                if progress:
                    progress(done, steps)
        yield [PageBreak(), methods, *make_chapter_title(methods.title)]
        yield from (_lay_out_topic(topic, document.width) for topic in topics if topic.title != BIBLIOGRAPHY)
        if works:
            yield [CondPageBreak(_ROOM_FOR_A_CHAPTER), bibliography, *make_chapter_title(bibliography.title)]
            yield [make_paragraph(work, REFERENCE) for work in works]
        if progress:
            progress(steps, steps)  # not after saving, when it would be too late to stop

    return document.write(path, lay_out_sections())


def write_sheets(findings: Findings, path: Path, paper: str, progress: Progress) -> list[str]:
    """Write each burial's entry and plots from a new page, then the methods in brief, and return any warnings."""
    if len(findings) == 1:
        document = Document(format_burial_name(findings[0].burial, True), paper)
    else:
        document = Document(_format_running_title(list_sites(findings)), paper)

    def lay_out_sections() -> Iterator[list[Flowable]]:
        for index, assessment in enumerate(sort_for_catalogue(findings)):
            title = format_burial_name(assessment.burial, False)
            yield [
                *([PageBreak()] if index else []),
                Bookmark(f"burial-{index}", title, is_entry=True),
                make_paragraph(format_site_line(assessment.burial.site), BODY_GREY),
                Spacer(0, 2),
                *lay_out_entry(assessment, title, CHAPTER, document.width),
                *lay_out_plots(assessment, findings.sites, document.width),
            ]
            if progress:
                progress(index + 1, len(findings))
        topics = [f"{topic.title}. {' '.join(topic.list_all_paragraphs())}" for topic in describe_methods(findings)]
        yield [
            CondPageBreak(_ROOM_FOR_AN_ENTRY),
            Bookmark("methods", "Methods"),
            *make_chapter_title("Methods"),
            *(make_paragraph(text, CAPTION) for text in topics),
        ]

    return document.write(path, lay_out_sections())


def _format_running_title(sites: Sequence[Site]) -> str:
    if len(sites) == 1 and (name := sites[0].name or sites[0].code):
        return f"{name}: {CATALOGUE_TITLE.lower()}"
    return CATALOGUE_TITLE


def _lay_out_topic(topic: Topic, width: float) -> list[Flowable]:
    flowables = [make_section_title(topic.title), *map(make_paragraph, topic.paragraphs)]
    if topic.facts:
        keep_with_next(*flowables)
    for label, text in topic.facts:
        flowables += lay_out_part(label, [text], width)
    if topic.accuracy:
        (first_title, *titles), *rows = topic.accuracy
        columns = [TextColumn(first_title), *(TextColumn(title, "numbers") for title in titles)]
        flowables += lay_out_part("Accuracy", [TextTable(columns, rows)], width)
    return flowables
