"""Every block that the README and the manual show is run, and their links lead somewhere.

A page's blocks run from top to bottom in one folder, which starts empty.

    rule      is saved as NAME.rule, after its `rule` line. Unless a later command names that
              file, it must pass `rulec check`.
    console   is a bash session: `$ command` (continued by `> ` lines), then exactly what it prints
              on both streams. `...` stands for any text in a line, and alone for any lines.
              `$ echo $?` shows a status. `cd` and `export` last until the block ends.
    sh        is run by `bash -e`, and must succeed. What it prints is not compared.

Comments on the lines just above a block say more. Any other block needs one of the first four.

    <!-- file: rules/fee.rule -->        save the block there, for a later command
    <!-- output of: cat out.md -->       the block is what this command prints
    <!-- tested by: tests/a.py::test --> that test reads the block, with `block(page, language)`
    <!-- not run: needs a network -->    why no test can run it
    <!-- copy: rules/tax tools/x.py -->  first copy these from the checkout, to the same paths
    <!-- setup: git init -q -->          first run this, unseen. It must succeed.
    <!-- needs: node -->                 without this program, skip the page from here on
    <!-- needs: toolchain cbmc -->       the same for a toolchain, in an image or on the host
    <!-- new folder -->                  go on in an empty folder

Run one page with `pytest tests/test_manual.py -k PAGE.md`.
"""

import re

import pytest

from tests.manual.pages import ROOT, blocks_of, unaccounted
from tests.manual.running import run_blocks

PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("README.md", "rules/README.md", "docs/**/*.md", "internals/*.md")
    for path in sorted(ROOT.glob(pattern))
]
# Written from the ledger, each of whose rules tests/report/test_ledger.py runs.
GENERATED = {"docs/diagnostics.md"}
WRITTEN = [page for page in PAGES if page not in GENERATED]


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def block(page, language, index=0):
    """The text of one of a page's blocks in that language."""
    return [found.text for found in blocks_of(text_of(page)) if found.language == language][index]


@pytest.mark.parametrize("page", WRITTEN)
def test_something_runs_each_block(page):
    assert unaccounted(page, blocks_of(text_of(page))) == []


@pytest.mark.toolchain
@pytest.mark.parametrize("page", WRITTEN)
def test_a_page_shows_what_happens(page, tmp_path):
    run_blocks(blocks_of(text_of(page)), tmp_path)


def anchors_of(path):
    prose = re.sub("```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall("(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_files_and_headings(page):
    prose = re.sub("```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"
