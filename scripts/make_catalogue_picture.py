"""Render two pages of the demo's catalogue as docs/images/catalogue.png. Needs Poppler's pdftoppm.

python scripts/make_catalogue_picture.py
"""

import os
import subprocess
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from pypdf import PdfReader

from fieldsex import Season, assess
from fieldsex.demo import write_demo
from fieldsex.reports import export

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "catalogue.png"
BURIALS = ("Burial 2", "Burial 4")  # an adult's skeleton and a child's


def render_page(pdf: Path, number: int) -> Image.Image:
    command = ["pdftoppm", "-r", "110", "-f", str(number), "-l", str(number), "-png", str(pdf)]
    return Image.open(BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FIELDSEX_HOME"] = scratch
        pdf = Path(scratch, "catalogue.pdf")
        with Season.open(write_demo(Path(scratch, "demo.db"))) as season:
            export(assess(season.burials()), pdf)
        reader = PdfReader(pdf)
        numbers = [reader.get_destination_page_number(mark) + 1 for mark in reader.outline[2] if mark.title in BURIALS]
        left, right = (render_page(pdf, number) for number in numbers)
        spread = Image.new("RGB", (2 * left.width, left.height))
        spread.paste(left)
        spread.paste(right, (left.width, 0))
        spread.quantize(32, Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
