"""Build a kit that installs fieldsex on macOS or Linux from a USB stick. Needs the `kit` extra, and a network.

python scripts/build_kit.py linux 3.12 /media/stick/fieldsex-kit
python scripts/build_kit.py --check
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = {  # the name that uv knows, and the wheel tags that pip should accept
    "macos": ("aarch64-apple-darwin", ["macosx_14_0_arm64"]),
    "macos-intel": ("x86_64-apple-darwin", ["macosx_13_0_x86_64"]),
    "linux": ("x86_64-manylinux_2_28", ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(5, 29))]),
}
INSTRUCTION = """fieldsex for {system}, Python {python}

1. Install Python {python} if this laptop lacks it. Its installer is at python.org: copy that to the stick too.
2. Run install.py with it: python{python} install.py
3. It names the launcher to double-click. The manual is in README.md and the docs folder.

Nothing here uses a network. To upgrade, run the install.py of a newer kit: your season files are not touched.
"""


def run(*arguments: object, **options: object) -> str:
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT, **options).stdout


def resolve_requirements(system: str, python: str) -> list[str]:
    """Resolved for the other laptop, as wheels only. pip alone would resolve for this machine."""
    target = ["--python-platform", SYSTEMS[system][0], "--python-version", python, "--only-binary", ":all:"]
    quiet = ["--quiet", "--no-header", "--no-annotate", "--system-certs"]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0" if system == "macos" else "13.0"}
    return run(
        "uv", "pip", "compile", "pyproject.toml", "-c", "constraints.txt", *target, *quiet, env=environment
    ).split()


def build(system: str, python: str, kit: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tags = [f"--platform={tag}" for tag in SYSTEMS[system][1]]
        target = ["--python-version", python, "--only-binary", ":all:", *tags]
        run(
            "pip", "download", "--quiet", "--no-deps", "--dest", scratch, *target, *resolve_requirements(system, python)
        )
        run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT)
        shutil.copytree(scratch, kit / "wheels")
    shutil.copytree(ROOT / "docs", kit / "docs")
    shutil.copy(ROOT / "README.md", kit)
    shutil.copy(ROOT / "scripts" / "kit_install.py", kit / "install.py")
    (kit / "python.txt").write_text(python, encoding="utf-8")
    (kit / "INSTALL.txt").write_text(INSTRUCTION.format(system=system, python=python), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", nargs="?", choices=SYSTEMS)
    parser.add_argument("python", nargs="?", choices=PYTHONS)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--check", action="store_true", help="only check that every system and Python resolves")
    options = parser.parse_args()
    if options.check:
        for system in SYSTEMS:
            for python in PYTHONS:
                print(f"{system}, Python {python}: {len(resolve_requirements(system, python))} wheels")
    elif not options.folder or (options.folder / "wheels").exists():
        parser.error("name a system, a Python version and a new folder")
    else:
        build(options.system, options.python, options.folder.resolve())


if __name__ == "__main__":
    main()
