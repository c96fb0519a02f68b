import re
import shlex
from pathlib import Path

import pytest

from sixtries.cli import build

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def found(pattern):
    return [
        pytest.param(page, match, id=f"{page.name}-{number}")
        for page, text in sorted(PAGES.items())
        for number, match in enumerate(re.findall(pattern, text, re.DOTALL | re.MULTILINE))
    ]


@pytest.mark.parametrize(("page", "code"), found(r"^```python\n(.*?)^```"))
def test_python_examples_run(page, code, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec(compile(code, page.name, "exec"), {})


@pytest.mark.parametrize(("page", "line"), found(r"^(?:\$ )?sixtries ([^\n#]+)"))
def test_commands_use_options_that_exist(page, line):
    command, *_ = build().parse_args(shlex.split(line), exit_on_error=False)
    assert command.__module__.startswith("sixtries.cli.")


@pytest.mark.parametrize(("page", "link"), found(r"\]\((?!https?:)([^)]+)\)"))
def test_links_lead_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = (page.parent / file).resolve() if file else page
    assert target.exists()
    if anchor:
        headings = re.findall(r"^#+ (.+)", PAGES[target], re.MULTILINE)
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
