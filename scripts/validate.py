"""Measure accuracy and write docs/accuracy.md. It needs FIELDSEX_REFERENCE_DATA, and about ten minutes for everything.

Name sections to redo only those. The others stay as they are.
"""

import argparse
import re
from pathlib import Path

from scripts.validation import commingling_tables, evidence_tables, published_tables, scan_changes, sex_tables
from scripts.validation.age_tables import write_age_section
from scripts.validation.children_check import write_children_section
from scripts.validation.markdown import join_blocks

PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
# By the name to give on the command line: the heading, and the function that yields the paragraphs and tables.
SECTIONS = {
    "pelvis": ("Sex from scores", evidence_tables.write_pelvis_section),
    "combined": ("Sex from all the evidence", evidence_tables.write_combined_section),
    "unburnt": ("Sex from unburnt bone", sex_tables.write_unburnt_section),
    "skull": ("Sex from the measured hip and skull", evidence_tables.write_hip_and_skull_section),
    "calcined": ("Sex from calcined bone", sex_tables.write_calcined_section),
    "sections": ("Sex from cross-sections", sex_tables.write_cross_section_section),
    "ensemble": ("The long-bone ensemble", published_tables.write_ensemble_section),
    "patella": ("The patella", published_tables.write_patella_section),
    "age": ("Age at death", write_age_section),
    "children": ("Children", write_children_section),
    "commingling": ("Commingling", commingling_tables.write_commingling_section),
    "scans": ("Recognising scans", scan_changes.write_scan_section),
}
INTRODUCTION = (
    "# Accuracy",
    "**In short:** from Bruzek's traits of a whole hip bone, fieldsex gets the sex right about 98 times in 100. From "
    "the measured long bones of a cemetery it is about 90 in 100, and from one femoral head about 85. On cremations, "
    "and on the scores from 1 to 5, it has not been tested on real people of known sex.",
    "The tables say how often fieldsex is right, measured on people whom its models were not fitted to, unless "
    "the text says "
    "otherwise. Figures are per cent. A person's two sides always stay together. The [data page](data.md) names the "
    "collections. To see how it does on your own people of known sex, use `fieldsex evaluate`.",
    "<!-- scripts/validate.py writes this page, so change that script and not this text. -->",
)


def replace_section(page: str, heading: str, text: str) -> str:
    """Return the page with this text under the heading, and its sections in the order of SECTIONS."""
    _, *parts = re.split(r"^## (.*)\n", page, flags=re.MULTILINE)
    texts = dict(zip(parts[::2], parts[1::2], strict=True)) | {heading: text}
    sections = [f"## {title}\n\n{texts[title].strip()}" for title, _ in SECTIONS.values() if title in texts]
    return "\n\n".join([join_blocks(INTRODUCTION), *sections]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(SECTIONS), help=", ".join(SECTIONS))
    names = parser.parse_args().sections
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no section called {', '.join(sorted(unknown))}")
    for name in names:
        print(name, flush=True)
        heading, write_section = SECTIONS[name]
        text = join_blocks(write_section())
        page = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
        PAGE.write_text(replace_section(page, heading, text), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
