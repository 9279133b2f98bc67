"""What the README and the manual show is what rulec prints, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from rulec.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "rules/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("README.md", {"parcel_fee.rule": "rule"}),
        ("docs/contracts.md", {"basket_fee.rule": "rule", "order.json": "json"}),
        ("docs/vectors.md", {}),
    ],
)
def test_the_first_console_of_a_page(page, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path if files else ROOT)
    monkeypatch.delenv("RULEC_LANG", raising=False)
    for name, language in files.items():
        Path(name).write_text(block(page, language), "utf-8")
    command, _, shown = block(page, "console").partition("\n")
    main(shlex.split(command)[2:])
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub("```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
