"""Install fieldsex on macOS or Linux from the kit that this file is in, with no network: python install.py [FOLDER]"""

import shlex
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent
LAUNCHER = """#!/bin/sh
{python} -I -m fieldsex.cli.launcher open "$@" && exit
status=$?
[ -t 0 ] && printf 'Press Enter to close. ' && read -r _
exit $status
"""
DESKTOP_ENTRY = """[Desktop Entry]
Type=Application
Name=fieldsex
Path={folder}
Exec=sh fieldsex.sh
Terminal=true
"""


def write_program(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)
    return path


def write_launcher(folder: Path) -> Path:
    """Write the file that opens the app in a terminal at a double-click, and return it."""
    script = LAUNCHER.format(python=shlex.quote(str(folder / "bin" / "python")))
    if sys.platform == "darwin":
        return write_program(folder / "fieldsex.command", script)
    write_program(folder / "fieldsex.sh", script)
    return write_program(folder / "fieldsex.desktop", DESKTOP_ENTRY.format(folder=folder))


def install(folder: Path) -> str:
    needed = (KIT / "python.txt").read_text(encoding="utf-8")
    if needed != "{}.{}".format(*sys.version_info):
        raise SystemExit(f"This kit is for Python {needed}, and this is Python {sys.version.split()[0]}.")
    venv.create(folder, with_pip=True)
    wheels = sorted((KIT / "wheels").glob("[!.]*.whl"))
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-index", "--force-reinstall", *wheels]
    if subprocess.call(pip):
        raise SystemExit("The installation failed: see above. Is this kit the one for this system?")
    command = shlex.quote(str(folder / "bin" / "fieldsex"))
    return (
        f"Installed. Double-click {write_launcher(folder)}, or copy it to your desktop.\nIn a terminal, run: {command}"
    )


if __name__ == "__main__":
    print(install(Path(sys.argv[1]).resolve() if sys.argv[1:] else Path.home() / "fieldsex-program"))
