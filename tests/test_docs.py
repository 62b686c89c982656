"""Every example in the manual runs, in a scratch folder, page by page from top to bottom."""

import doctest
import io
import re
import shlex
import sys
from pathlib import Path

import pytest

from prodsys import cli
from prodsys.errors import Source
from prodsys.language.parsing.parse import parse_file

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run_command(line, capsys, monkeypatch):
    """A `prodsys` command, which `echo` or `printf` may feed and `>` may send to a file."""
    words = shlex.split(line, comments=True)
    typed = ""
    if "|" in words:
        typed, words = " ".join(words[1 : words.index("|")]).replace("\\n", "\n"), words[words.index("|") + 1 :]
    target = words[-1] if words[-2:-1] == [">"] else None
    if words[0] == "cat":
        return Path(words[1]).read_text("utf-8")
    assert words[0] == "prodsys"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode()), "utf-8"))
    cli.run(words[1:-2] if target else words[1:])
    out, err = capsys.readouterr()
    if target:
        Path(target).write_text(out, "utf-8")
    return err + ("" if target else out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for language, title, text in FENCE.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(text, "utf-8")
        elif language == "prodsys":
            parse_file(Source(page.name, text))
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            report = []
            doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = test.globs
        elif language == "console":
            for example in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                line, _, expected = example.partition("\n")
                printed = run_command(line, capsys, monkeypatch).strip()
                assert doctest.OutputChecker().check_output(expected.strip(), printed, doctest.ELLIPSIS), printed


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/\w+\.md)\)", prose(PAGES[0])))
    assert listed == {page.relative_to(ROOT).as_posix() for page in PAGES[1:]}
