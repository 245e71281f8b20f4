"""Build the zipped folder that runs fieldsex on 64-bit Windows 10 or 11, with nothing to install.

python scripts/build_windows.py dist/fieldsex-windows.zip

Run it on Linux or macOS. It needs the `kit` extra, micromamba and a network.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.12"

# The conda-forge packages that are shipped, each with the files that go beside python.exe. onnxruntime needs the two
# msvcp140 files, which Windows does not bring. The Universal C Runtime is left out, since it is part of Windows 10.
RUNTIME = {
    "python": ["python.exe", "python3*.dll"],
    "vc14_runtime": ["vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll", "msvcp140_1.dll"],
    "bzip2": ["Library/bin/libbz2.dll"],
    "libexpat": ["Library/bin/libexpat.dll"],
    "libffi": ["Library/bin/ffi-*.dll"],
    "liblzma": ["Library/bin/liblzma.dll"],
    "libsqlite": ["Library/bin/sqlite3.dll"],
    "libzlib": ["zlib.dll"],
    "openssl": ["Library/bin/libcrypto-*.dll", "Library/bin/libssl-*.dll"],
}
UNUSED_IN_PYTHON = shutil.ignore_patterns(
    *("__pycache__", "site-packages", "test", "ensurepip", "venv", "idlelib", "lib2to3", "tkinter", "turtle*"),
    *("_test*", "_ctypes_test.pyd", "_tkinter.pyd", "xxlimited*", "*.pdb"),
)
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
PUBLIC_DOMAIN = {"libsqlite"}

# -I keeps any other Python on the laptop out, and -B keeps the folder unchanged. Paths are quoted, and never stand
# inside brackets, which a folder such as "fieldsex (1)" would close.
LAUNCHER = r"""@echo off
setlocal DisableDelayedExpansion
title fieldsex
if exist "%~dp0program\python.exe" goto run
echo Unzip the whole folder first: right-click the zip file and choose Extract All.
pause
exit 1
:run
"%~dp0program\python.exe" -I -B -m fieldsex.cli.launcher {arguments}
set status=%errorlevel%
{pause}
{exit} %status%
"""
LAUNCHERS = {
    "fieldsex.bat": LAUNCHER.format(arguments="open %*", pause='if not "%status%"=="0" pause', exit="exit /b"),
    # A plain `exit` stops Windows from running the end of a dropped name, such as a&b.xlsx, as a second command.
    "Drop a spreadsheet here.bat": LAUNCHER.format(arguments="drop %*", pause="pause", exit="exit"),
}
INSTRUCTIONS = """fieldsex, for 64-bit Windows 10 and 11

1. Right-click the zip file and choose Extract All. Any place will do, also a USB stick.
2. Double-click "fieldsex" to record burials.
3. Or drag a spreadsheet onto "Drop a spreadsheet here". A workbook with the sexes appears beside the spreadsheet.

Your seasons are kept in the folder "fieldsex" in your Documents, or in "fieldsex-seasons" in your home
folder if OneDrive copies your Documents. To upgrade, delete the folder that holds this file, and unzip the new one.

Nothing is installed, and nothing uses a network. The manual starts at README.md in the folder "manual"; Notepad
opens it. The folder "licences" has the terms of every part.
"""
MICROSOFT_TERMS = (
    "The folder holds Microsoft's Visual C++ runtime, whose enclosed licence allows use but not passing it on. "
    "Before you publish the zip, check that you have that right, which Microsoft grants with Visual Studio."
)


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True, cwd=ROOT)


def fetch_python(prefix: Path, *options: str) -> None:
    cache = ["--root-prefix", prefix.parent / "cache"]
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", *cache, "--prefix", prefix, *channel, *options, f"python={PYTHON}")


def copy_python(prefix: Path, program: Path) -> None:
    for folder in ("Lib", "DLLs"):
        shutil.copytree(prefix / folder, program / folder, ignore=UNUSED_IN_PYTHON)
    for package, patterns in RUNTIME.items():
        for pattern in patterns:
            if not (files := list(prefix.glob(pattern))):
                raise SystemExit(f"{package} no longer has {pattern}. Correct RUNTIME in this script.")
            for file in files:
                shutil.copy(file, program)


def install_packages(site_packages: Path, scratch: Path) -> None:
    """Install fieldsex and its dependencies. uv resolves them for Windows, where pip would for this machine."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    run(*uv, "build", "--wheel", "--out-dir", scratch / "wheel")
    (wheel,) = (scratch / "wheel").glob("*.whl")
    windows = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON, "--only-binary", ":all:"]
    target = ["--python", sys.executable, "--target", site_packages, "--link-mode", "copy"]
    run(*uv, "pip", "install", *windows, *target, "--constraints", "constraints.txt", wheel)


def remove_unused(site_packages: Path) -> None:
    """Remove what names this machine, and the libraries' own tests, which make unzipping slow."""
    for folder in [
        site_packages / "bin",
        *site_packages.glob("scipy/**/tests"),
        *site_packages.glob("sklearn/**/tests"),
    ]:
        if folder.exists():
            shutil.rmtree(folder)
    for file in [*site_packages.glob("*.dist-info/direct_url.json"), *site_packages.glob(".lock")]:
        file.unlink()


def copy_runtime_licences(prefix: Path, licences: Path) -> list[str]:
    """Return a line for each package, with its version and licence."""
    records = [json.loads(file.read_bytes()) for file in sorted(prefix.glob("conda-meta/*.json"))]
    lines = []
    for record in (record for record in records if record["name"] in RUNTIME):
        name = record["name"]
        if name in PUBLIC_DOMAIN:
            lines.append(f"{name} {record['version']}: public domain")
        else:
            shutil.copytree(Path(record["link"]["source"], "info", "licenses"), licences / name)
            lines.append(f"{name} {record['version']}: {record['license']}")
    return lines


def copy_package_licences(site_packages: Path, licences: Path) -> list[str]:
    """Return a line for each package, with its version and licence. A package with no licence stops the build."""
    lines = []
    for package in distributions(path=[str(site_packages)]):
        metadata = package.metadata
        classifiers = (text for text in metadata.get_all("Classifier", []) if text.startswith("License ::"))
        terms = metadata.get("License-Expression") or ", ".join(text.split(" :: ")[-1] for text in classifiers)
        terms = terms or metadata.get("License", "").partition("\n")[0]
        files = [file for file in package.files or () if LICENCE_FILE.search(file.name) and file.suffix != ".py"]
        if not files and "Apache" not in terms:
            raise SystemExit(f"{package.name} has no licence file. Find its terms before shipping it.")
        if not files:  # the Apache licence has one text for everybody
            shutil.copytree(licences / "openssl", licences / package.name)
        for file in files:
            folders = [part for part in file.parts[1:-1] if part != "licenses"]
            copy = licences.joinpath(package.name, *folders, file.name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), copy)
        lines.append(f"{package.name} {package.version}: {terms or 'see its folder'}")
    return lines


def compile_modules(python: Path, program: Path) -> None:
    """Compile now, so that the first start is quick. Unzipping changes files' times, so those are not checked."""
    options = ["-q", "--invalidation-mode", "unchecked-hash", "-s", program]
    run(python, "-I", "-W", "ignore", "-m", "compileall", *options, program / "Lib")


def copy_manual(manual: Path) -> None:
    shutil.copytree(ROOT / "docs", manual / "docs")
    for file in [*ROOT.glob("*.md"), ROOT / "LICENSE"]:
        shutil.copy(file, manual)


def write_for_windows(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\r\n")


def build(archive: Path, scratch: Path) -> None:
    # The folder is not called "fieldsex": unzipped into Documents, it would then be the one that holds the seasons.
    folder, windows, host = scratch / "fieldsex-program", scratch / "windows", scratch / "host"
    program, licences = folder / "program", folder / "licences"
    site_packages = program / "Lib" / "site-packages"

    fetch_python(windows, "--platform", "win-64")
    copy_python(windows, program)
    install_packages(site_packages, scratch)
    parts = copy_runtime_licences(windows, licences) + copy_package_licences(site_packages, licences)
    write_for_windows(licences / "INDEX.txt", "\n".join(sorted(parts, key=str.casefold)) + "\n")
    remove_unused(site_packages)
    fetch_python(host)  # compiled modules suit one version of Python, on any system
    compile_modules(host / "bin" / "python", program)

    copy_manual(folder / "manual")
    for name, text in {**LAUNCHERS, "READ ME.txt": INSTRUCTIONS}.items():
        write_for_windows(folder / name, text)
    zipped = shutil.make_archive(str(folder), "zip", scratch, folder.name)
    archive.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(zipped, archive)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="the zip file to write")
    archive = parser.parse_args().archive.resolve()
    if archive.suffix != ".zip" or archive.exists():
        parser.error("name a new file that ends in .zip")
    if not shutil.which("micromamba"):
        parser.error("install micromamba, which fetches Python for Windows")
    with tempfile.TemporaryDirectory() as scratch:
        build(archive, Path(scratch))
    print(f"Wrote {archive}: {archive.stat().st_size / 10**6:.0f} MB.\n{MICROSOFT_TERMS}")


if __name__ == "__main__":
    main()
