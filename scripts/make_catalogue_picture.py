"""Render a page of the demo's catalogue as docs/images/catalogue.png. Needs Poppler's pdftoppm.

python scripts/make_catalogue_picture.py
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from fieldsex import Season, assess
from fieldsex.demo import write_demo
from fieldsex.reports import export

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "catalogue.png"
PAGE = "4"  # with the commingled urn


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FIELDSEX_HOME"] = scratch
        pdf, page = Path(scratch, "catalogue.pdf"), Path(scratch, "page")
        with Season.open(write_demo(Path(scratch, "demo.db"))) as season:
            export(assess(season.burials()), pdf)
        subprocess.run(["pdftoppm", "-r", "110", "-f", PAGE, "-l", PAGE, "-singlefile", "-png", pdf, page], check=True)
        PICTURE.parent.mkdir(exist_ok=True)
        with Image.open(page.with_suffix(".png")) as image:
            image.quantize(16, Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
