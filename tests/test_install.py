"""Install as a crew would, outside the checkout. Building the kit needs a package index."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(
    not os.environ.get("FIELDSEX_TEST_INSTALL") or sys.platform != "linux",
    reason="FIELDSEX_TEST_INSTALL is not set: this test downloads wheels for Linux",
)
OPEN_THE_APP = """
import asyncio, pathlib
from fieldsex.tui.app import FieldApp

async def look():
    async with FieldApp(pathlib.Path("season.db")).run_test() as pilot:
        await pilot.pause()
        print(pilot.app.export_screenshot())

asyncio.run(look())
"""


def call(*command, cwd, allowed=(0,), **environment):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", env=os.environ | environment)
    assert done.returncode in allowed, done.stderr
    return done.stdout


def use(program, folder):
    folder.mkdir()
    (examples,) = program.glob("lib/*/site-packages/fieldsex/examples")
    graves, known = examples / "graves.csv", examples / "known_sex.csv"
    (folder / "stick").mkdir()
    (folder / "patella.csv").write_text("grave,condition,maxh,maxb,maxt\n1,unburnt,44,46,21\n")

    def fieldsex(*arguments, allowed=(0,)):
        return call(program / "bin" / "fieldsex", *arguments, cwd=folder, allowed=allowed)

    assert "patella_stack" in fieldsex("sex", "patella.csv", "--json")
    assert "longbone_ensemble" in fieldsex("methods")
    fieldsex("sex", graves, "-o", "sexed.xlsx")
    fieldsex("template", "blank.xlsx")
    fieldsex("import", graves)
    assert "duplicate" in fieldsex("check", "--json", allowed=(1,))
    fieldsex("sort")
    fieldsex("export", "catalogue.pdf")
    fieldsex("sync", "stick")
    fieldsex("restore")
    fieldsex("train", known, "-o", "own")
    fieldsex("evaluate", known)
    fieldsex("measure", graves, allowed=(2,))
    assert b"DejaVuSans" in (folder / "catalogue.pdf").read_bytes()
    assert "cremation" in call(program / "bin" / "python", "-c", OPEN_THE_APP, cwd=folder)


def test_the_kit_installs_with_no_index_and_so_does_a_git_url(tmp_path):
    kit, program, version = tmp_path / "kit", tmp_path / "program", "{}.{}".format(*sys.version_info)
    call(sys.executable, ROOT / "scripts" / "build_kit.py", "linux", version, kit, cwd=tmp_path)
    assert "Installed" in call(sys.executable, kit / "install.py", program, cwd=tmp_path, PIP_NO_INDEX="1")
    use(program, tmp_path / "from the kit")

    reinstall = ["install", "--no-deps", "--force-reinstall", f"git+{ROOT.as_uri()}"]
    call(program / "bin" / "python", "-m", "pip", *reinstall, cwd=tmp_path)
    use(program, tmp_path / "from git")
