"""Make the README's picture of the app, with a skeleton of the demo. Needs rsvg-convert and DejaVu Sans Mono.

python scripts/screenshot.py
"""

import asyncio
import os
import re
import subprocess
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from fieldsex.demo import write_demo
from fieldsex.tui.app import FieldApp

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "app.png"


async def picture(season: Path) -> str:
    app = FieldApp(season, demo=True)
    async with app.run_test(size=(116, 44)) as pilot:
        await pilot.press("2", "enter", *"hum L head 45,5")
        while not app.session.is_fitted:
            await pilot.pause(0.2)
        await pilot.pause()
        return app.export_screenshot()


def rasterise(svg: str) -> Image.Image:
    """Viewers differ in their fonts and in keeping spaces, so the picture is shipped as pixels."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # they would be fetched from the web
    svg = svg.replace("font-size: 20px", "font-size: 20.26px")  # at which this font fills a cell
    svg = svg.replace("Fira Code", "DejaVu Sans Mono").replace("<svg ", '<svg xml:space="preserve" ', 1)
    png = subprocess.run(["rsvg-convert"], input=svg.encode(), stdout=subprocess.PIPE, check=True).stdout
    return Image.open(BytesIO(png))


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["FIELDSEX_HOME"] = folder
        svg = asyncio.run(picture(write_demo(Path(folder, "demo.db"))))
    rasterise(svg).quantize(128, Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
