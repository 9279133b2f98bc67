"""The driver of the manual fails on a page that is wrong."""

import pytest

from tests.manual.pages import blocks_of, unaccounted
from tests.manual.running import run_blocks


def fenced(language, text, *notes):
    return "".join(f"<!-- {note} -->\n" for note in notes) + f"```{language}\n{text}\n```\n\n"


SAVED = fenced("csv", "a,1\nb,2\nc,3", "file: data/t.csv")


@pytest.mark.process
@pytest.mark.parametrize(
    "page",
    [
        SAVED + fenced("console", "$ cd data\n$ cat t.csv\na,...\n...\n$ false\n$ echo $?\n1"),
        SAVED + fenced("text", "c,3", "output of: tail -1 data/t.csv"),
        SAVED + fenced("console", "$ ls", "new folder"),
        fenced("console", "$ echo a \\\n> b >&2\na b"),
        fenced(
            "sh", "test -f a -a -f tools/recheck.py", "setup: touch a", "copy: tools/recheck.py"
        ),
        fenced("sh", "false", "not run: it needs a network"),
    ],
)
def test_a_true_page_passes(page, tmp_path):
    assert unaccounted("a.md", blocks_of(page)) == []
    run_blocks(blocks_of(page), tmp_path)


@pytest.mark.process
@pytest.mark.parametrize(
    "page",
    [
        fenced("console", "$ echo 1\n2"),
        fenced("console", "$ echo 1; echo 2\n1"),
        fenced("console", "$ echo 1\n...\n$ echo 2\n1"),
        fenced("console", "$ python -c 1/0\n..."),
        fenced("sh", "false\ntrue"),
        fenced("sh", "true", "setup: false"),
        fenced("text", "2", "output of: echo 1"),
        fenced("rule", "rule broken\ninputs\n  a : nothing"),
    ],
)
def test_a_false_page_fails(page, tmp_path):
    with pytest.raises(AssertionError):
        run_blocks(blocks_of(page), tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        SAVED,
        "    indented code\n",
        fenced("python", "print(1)"),
        fenced("rule", "table fragment"),
        fenced("console", "rulec check"),
        fenced("sh", "true", "not run:"),
        fenced("sh", "true", "set up: true"),
        fenced("sh", "true", "tested by: tests/missing.py"),
        fenced("sh", "true", "tested by: tests/evaluate/test_arithmetic.py"),
        "<!-- not run: too far above -->\n\nProse.\n\n" + fenced("text", "1"),
    ],
)
def test_a_block_that_nothing_runs_is_listed(page):
    assert len(unaccounted("a.md", blocks_of(page))) == 1
