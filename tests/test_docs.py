"""The manual is run: every command in an `sh` block, and every `python` block, page by page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from fieldsex.cli.shared_options import program

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_commands_work_and_its_links_lead_somewhere(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "fieldsex" / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(block, names)
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "mkdir":
                Path(*arguments).mkdir()
                continue
            assert program == "fieldsex", line
            result = run(*arguments)
            assert result.status in ((0, 1) if arguments[0] == "check" else (0,)), (line, result.err)
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_a_section_find_its_heading(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], target


def test_every_command_and_option_is_documented_and_has_an_example(run):
    run("--help")
    commands = typer.main.get_command(program).commands
    assert len(commands) >= 13
    for name, command in commands.items():
        assert f"fieldsex {name}" in MANUAL
        assert f"fieldsex {name}" in " ".join(command.help.split())
        for option in command.params:
            if option.opts[0].startswith("-"):
                assert any(re.search(rf"{spelling}\b", MANUAL) for spelling in option.opts), (name, option.opts)


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "bin/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")
