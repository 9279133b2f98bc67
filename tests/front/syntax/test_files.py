"""Files as people save them, and files that are not rules at all."""

from codecs import BOM_UTF8
from random import Random

import pytest

from rulec.check import read_rule
from rulec.front.syntax import limits, parse
from rulec.report import text

RULE = """\
rule 送料(postage) v1
inputs
  ページ(pages) : number  range >=0 <=9  # 枚数
outputs
  big : bool

table size
| ページ | -> big |
| <5     | false  |
| >=5    | true   |
"""
DEFINE = "rule r\ndefine x : number = "


def table(columns, rows):
    return f"rule r\ntable t\n|{' a |' * (columns - 1)} -> b |\n" + f"|{'1|' * columns}\n" * rows


def model_of(data):
    return read_rule(data, read=None).rule


SAME = {
    "byte-order mark": BOM_UTF8 + RULE.encode(),
    "CRLF": RULE.replace("\n", "\r\n").encode(),
    "mixed line ends": RULE.replace("\n", "\r\n", 4).encode(),
    "no last line end": RULE.rstrip().encode(),
    "trailing spaces": RULE.replace("\n", " \t\n").encode(),
    "no-break spaces": RULE.replace(" ", "\u00a0").encode(),
    "ideographic spaces": RULE.replace(" ", "\u3000").encode(),
    "one name decomposed": RULE.replace("ジ", "シ\u3099", 1).encode(),
}
REFUSED = {
    "UTF-16": (RULE.encode("utf-16"), "E201", "UTF-16"),
    "UTF-16 without a mark": ("rule r\n".encode("utf-16-le"), "E002", "UTF-16"),
    "Shift_JIS": (RULE.encode("shift_jis"), "E201", "Save the file as UTF-8"),
    "Latin-1 in a comment": ("rule r # é".encode("latin-1"), "E201", "0xE9"),
    "cut inside a character": (RULE.encode()[:6], "E201", "UTF-8"),
    "binary": (Random(1).randbytes(999), "E201", "UTF-8"),
    "zeros": (bytes(999), "E002", "binary"),
    "CR alone": (RULE.replace("\n", "\r").encode(), "E002", "LF or CRLF"),
    "a second mark": (RULE.replace("table", "\ufefftable").encode(), "E002", "U+FEFF"),
    "empty": (b"", "E003", "starts with `rule`"),
    "only a mark": (BOM_UTF8, "E003", "starts with `rule`"),
    "only comments": (b"# soon\n\n", "E003", "starts with `rule`"),
    "too large": (b"#" * (limits.MAX_FILE_BYTES + 1), "E202", "16 MiB"),
    "too wide": (table(65, 1).encode(), "E202", "64 columns"),
    "too long": (table(1, 100_001).encode(), "E202", "100000 rows"),
    "nested": (f"{DEFINE}{'(' * 5000}1{')' * 5000}".encode(), "E202", "200"),
    "nested calls": (f"{DEFINE}{'min(1, ' * 201}1{')' * 201}".encode(), "E202", "200"),
    "a long chain": (f"{DEFINE}{'1 + ' * 5000}1".encode(), "E202", "200"),
    "a long number": (f"{DEFINE}{'9' * 50_000}".encode(), "E202", "40 digits"),
}


@pytest.mark.parametrize("name", SAME)
def test_is_read_as_the_clean_file(name):
    clean = model_of(RULE.encode())
    assert clean is not None and model_of(SAME[name]) == clean


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_with_its_cause(name):
    data, code, cause = REFUSED[name]
    parsed = parse(data)
    assert parsed.tree is None and parsed.findings[0].code == code
    assert cause in text.render(parsed.findings, "r.rule", data, "en")


@pytest.mark.parametrize("source", [table(64, 1), f"{DEFINE}{'min(1, ' * 200}1{')' * 200}"])
def test_what_is_at_a_limit_parses(source):
    assert parse(source.encode()).findings == ()


def test_bad_bytes_are_placed_by_line_and_byte():
    (finding,) = parse(BOM_UTF8 + "rule r\n# 円".encode() + b"\xff").findings
    assert (finding.spans[0].line, finding.spans[0].column) == (2, 6)


def test_a_file_of_nothing_but_mistakes_is_cut_short():
    findings = parse(b"rule r\n" + b"enum e\n" * 5000).findings
    assert len(findings) == 200
    assert "stopped here" in findings[-1].notes[-1].template
