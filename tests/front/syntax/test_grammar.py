import re
from itertools import product
from pathlib import Path

import pytest

from rulec.front.syntax import grammar
from rulec.front.syntax.builder import numeric_cell
from rulec.front.syntax.lexer import tokenize
from rulec.front.syntax.words import RESERVED

GRAMMAR = Path(grammar.__file__).with_name("rule.lark").read_text("utf-8")


def parses_a_line():
    grammar._lark.cache_clear()
    return grammar.parse_tokens("policy_line", tokenize("policy first"))[0].text == "first"


@pytest.mark.parametrize("word", sorted(set(re.findall(r'"([a-z_]+)"', GRAMMAR)) - RESERVED))
def test_a_keyword_is_a_plain_word_in_an_expression(word):
    result = grammar.parse_tokens("result_line", tokenize(f"result x = {word}"))
    assert (result.expression.type, result.expression.text) == ("WORD", word)


@pytest.mark.parametrize("start", ["input_cell", "output_cell"])
def test_a_numeric_cell_is_built_as_the_grammar_builds_it(start):
    words = ("", "<", "≧", "=", "-", ",", "1.5kg", "-2", "2024-01-01", '"<"', "true", "a")
    built = set()
    for text in {" ".join(filter(None, parts)) for parts in product(words, repeat=4)}:
        if cell := numeric_cell(tokenize(text), may_compare=start == "input_cell"):
            assert cell == grammar.parse_tokens(start, tokenize(text))
            built.add(cell.text)
    assert "1.5kg" in built and (">=-2 <1.5kg" in built) == (start == "input_cell")


def test_damaged_parser_tables_are_not_fatal(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert parses_a_line()
    (tables,) = tmp_path.rglob("grammar-*")
    tables.write_bytes(tables.read_bytes()[:999])
    assert parses_a_line()


def test_no_tables_are_kept_where_others_can_write(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = tmp_path / "rulec" / "grammar"
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    assert parses_a_line()
    assert list(folder.iterdir()) == []
