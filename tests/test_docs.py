"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest
from support import ROOT, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(python|console)\n(.*?)```", text, re.S):
        if language == "python":
            exec(code, {})
            continue
        for command, shown in re.findall(r"\$ roomgraph (.*)\n([^$]*)", code):
            output = run(*shlex.split(command)).stdout
            for line in shown.splitlines():
                assert re.search(".*".join(map(re.escape, line.split("…"))), output), line
