"""What the tree keeps of a file that has errors, and the file that its spans name."""

from random import Random

import pytest
from msgspec import Struct
from msgspec.structs import astuple

from rulec.front.syntax import parse, tree
from rulec.report.finding import Span
from tests.front.syntax.mutations import mistyped
from tools.corpus import CORPUS

HEAD = "rule r\ninputs\n  size : number\n"


def partial(text):
    parsed = parse((HEAD + text).encode())
    assert parsed.findings and parsed.tree is None
    return parsed.partial


def cells(grid):
    return [[cell.text for cell in row.cells if cell.kind != "invalid"] for row in grid.rows]


def test_the_lines_around_a_wrong_one_are_kept():
    file = partial("  weight : :\n  zone : bool\nenum = a\nenum e = b\ndefine x : bool = size < 1")
    assert [given.name.text for given in file.inputs] == ["size", "zone"]
    assert [declared.name.text for declared in file.enums + file.items] == ["e", "x"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("table t\n| size | -> fee |\n| >= | 1 |\n| 2 | 3 |", [["1"], ["2", "3"]]),
        ("table 1\n| size | -> fee |\n| 2 | 3 |", [["2", "3"]]),
        ("table t\n| size | fee |\n| 2 | 3 |", [["2", "3"]]),
        ("table t\n| size size | -> fee |\n| 2 | 3 |", [["2", "3"]]),
        ("table t\n| size | -> fee |\n| 2 |\n| 4 | 5 | 6 |", [["2"], ["4", "5"]]),
        ("table t\n| size | -> fee |\na b | 2 | 3 |", [["2", "3"]]),
    ],
    ids=["cell", "heading line", "arrow", "column heading", "ragged rows", "label"],
)
def test_a_table_keeps_every_cell_that_parses(text, kept):
    (table,) = partial(text).items
    assert cells(table.grid) == kept


def test_the_lines_under_a_wrong_heading_are_kept():
    file = partial(
        "elements\n  price : number\n\napply a =\n  x = size\n\nclause c ->\n  when size 1\n\n"
        "fold\n  big -> next\n\nmachine\n  initial open\n"
    )
    apply, clause = file.items
    assert file.fields[0].name.text == "price"
    assert apply.bindings[0].value.text == "size"
    assert clause.grid.inputs[0].name.text == "size"
    assert [cell.kind for cell in clause.grid.rows[0].cells] == ["members", "invalid"]
    assert file.folds[0].arms[0].case.text == "big"
    assert file.machines[0].claims[0].words[0].text == "open"


def test_comments_are_kept_on_lines_of_every_kind():
    file = partial('# alone\r\nenum = "#"  # on a wrong line\r\nenum e = a # on a right one')
    comments = {line.number: line.comment for line in file.lines if line.comment}
    assert comments == {4: "# alone", 5: "# on a wrong line", 6: "# on a right one"}


def spans_in(node):
    if isinstance(node, Span):
        yield node
    elif isinstance(node, tree.Row):
        yield from (node.span, *spans_in((node.label, node.citation)))
        yield from map(node.cell_span, range(len(node.cells)))
    elif isinstance(node, Struct | list | tuple):
        for part in astuple(node) if isinstance(node, Struct) else node:
            yield from spans_in(part)


def test_every_span_of_a_tree_and_of_its_findings_names_the_file():
    random = Random(1)
    texts = [path.read_text("utf-8") for path in CORPUS if path.stat().st_size < 4000]
    for data in (b"", b"\xff", *(mistyped(text, random).encode() for text in texts)):
        parsed = parse(data, "lib/r.rule")
        assert {span.file for span in spans_in((parsed.partial, parsed.findings))} == {"lib/r.rule"}
