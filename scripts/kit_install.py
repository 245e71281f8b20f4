"""Install fieldsex from the kit that this file is in, with no network: python install.py [FOLDER]"""

import os
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent


def install(folder: Path) -> str:
    needed = (KIT / "python.txt").read_text(encoding="utf-8")
    if needed != "{}.{}".format(*sys.version_info):
        raise SystemExit(f"This kit is for Python {needed}, and this is Python {sys.version.split()[0]}.")
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    wheels = sorted((KIT / "wheels").glob("[!.]*.whl"))
    pip = [programs / "python", "-m", "pip", "install", "--quiet", "--no-index", "--force-reinstall", *wheels]
    if subprocess.call(pip):
        raise SystemExit("The installation failed: see above. Is this kit the one for this system?")
    return f'Installed. In a terminal, go to your season\'s folder and run:\n\n    "{programs / "fieldsex"}"\n'


if __name__ == "__main__":
    try:
        print(install(Path(sys.argv[1]).resolve() if sys.argv[1:] else Path.home() / "fieldsex-program"))
    except SystemExit as stop:
        print(stop)
        raise SystemExit(1) from None
    finally:
        if os.name == "nt" and not sys.argv[1:]:  # a double-clicked window would close at once
            input("Press Enter to close.")
