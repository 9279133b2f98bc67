from codecs import BOM_UTF8
from pathlib import Path
from random import Random

import pytest

from rulec.check import files_beside, read_rule
from rulec.front.syntax import parse
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.front.syntax.lexer import tokenize
from rulec.front.syntax.lines import split_comment
from tests.front.syntax.annotated import cases_in
from tests.front.syntax.mutations import mistyped, scrambled
from tools.corpus import CORPUS

HERE = Path(__file__).parent
UNTIDY = (HERE / "layout" / "untidy.txt").read_bytes()
TIDY = (HERE / "layout" / "tidy.txt").read_bytes()


def said(data):
    """Each line's tokens and comment."""
    lines = map(split_comment, data.decode().split("\n"))
    parts = [([token.text for token in tokenize(code)], note.rstrip()) for code, note in lines]
    return [part for part in parts if any(part)]


def test_lays_out_every_kind_of_line():
    assert format_rule(UNTIDY).decode() == TIDY.decode()
    assert format_rule(TIDY) == TIDY


def test_keeps_a_byte_order_mark_and_the_first_line_end():
    def windows(data, count=-1):
        return BOM_UTF8 + data.replace(b"\n", b"\r\n", count)

    assert format_rule(windows(UNTIDY)) == windows(TIDY)
    assert format_rule(windows(UNTIDY, 3)) == windows(TIDY)


def test_refuses_a_file_that_does_not_parse():
    with pytest.raises(Unformattable) as refusal:
        format_rule(b"rule r\nenum e a\n")
    assert [finding.code for finding in refusal.value.findings] == ["E006"]


def test_refuses_to_pad_a_file_past_the_size_limit():
    table = f'rule r\ntable t\n| -> s : string |\n| "{"x" * 100_000}" |\n' + '| "" |\n' * 200
    with pytest.raises(Unformattable) as refusal:
        format_rule(table.encode())
    assert [finding.code for finding in refusal.value.findings] == ["E202"]


@pytest.mark.process
@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_layout_changes_neither_the_formatted_text_nor_the_model(path):
    original = path.read_bytes()
    untidy = scrambled(original.decode(), Random(path.stem)).encode()
    formatted = format_rule(untidy)
    assert formatted == format_rule(original) == format_rule(formatted)
    before, after = (read_rule(data, files_beside(path)).rule for data in (untidy, formatted))
    assert before is not None and before == after


def test_whatever_parses_keeps_its_tokens_and_comments_and_is_then_stable():
    random = Random(1)
    texts = [case.text for case in cases_in(HERE / "cases")]
    texts += [mistyped(path.read_text("utf-8"), random) for path in CORPUS * 3]
    parsing = [text.encode() for text in texts if parse(text.encode()).tree]
    assert len(parsing) > 30
    for data in parsing:
        formatted = format_rule(data)
        assert said(formatted) == said(data)
        assert format_rule(formatted) == formatted
