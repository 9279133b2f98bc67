"""What is answered from the syntax tree and the types alone."""

from random import Random

import pytest

from rulec.front.syntax.formatter import format_rule
from rulec.lsp.checking import check_buffer
from rulec.lsp.completion import completions
from rulec.lsp.edits import differing_lines
from rulec.lsp.files import Buffer, Files
from rulec.lsp.highlighting import TOKEN_TYPES, semantic_tokens
from rulec.lsp.hover import hover
from rulec.lsp.index import definition_at
from rulec.lsp.outline import outline
from rulec.lsp.positions import Positions
from rulec.report.finding import Span
from tests.front.syntax.mutations import mistyped
from tests.lsp.support import GAP, PARCEL, RETURNS, applied, cursor, opened, write
from tools.corpus import CORPUS


def hovered(path, text, marked, with_report=False):
    write(path.parent, {path.name: text})
    report = check_buffer(Files({}), str(path), None) if with_report else None
    found = hover(opened(path, text)[0], cursor(text, marked), report, "en")
    return found and found[1]


def test_hover_on_a_value(project):
    path = project / "parcel.rule"
    text = hovered(path, PARCEL, "| ¦weight | ->")
    assert "`mass[g]`" in text and "`>=1g <=20000g`" in text
    assert text.startswith("```rule\n# As weighed at the counter.\n# with *packing*\nweight : ")
    assert "`>=5.00EUR <=9.90EUR`" in hovered(path, PARCEL, "result ¦fee")  # rounded
    assert "`>=4.50EUR <=9.04EUR`" in hovered(project / "back/r.rule", RETURNS, "sent:¦base")
    assert "Overseas" in hovered(path, PARCEL, "| ¦far")
    assert hovered(path, PARCEL, "¦inputs") is None
    clause = "clause free -> base\n  when to home\n  then weight * 1EUR/kg\n\nresult"
    assert "mass[g]" in hovered(path, PARCEL.replace("result", clause), "then ¦weight")


def test_no_range_is_shown_that_is_not_proved(project):
    path = project / "parcel.rule"
    assert "Proved" not in hovered(path, PARCEL.replace("9.04EUR", "9.04EUR +"), "= ¦base")
    line = "derive none_left : mass[g] = weight - weight  range >=0g <=0g\n"
    assert "`>=0g <=0g`" in hovered(path, PARCEL + line, "¦none_left", with_report=True)
    assert "`>=-19999g <=19999g`" in hovered(path, PARCEL + line, "¦none_left")
    false = PARCEL + line.replace("- weight", "- 1g")
    assert "`>=0g <=19999g`" in hovered(path, false, "¦none_left", with_report=True)


def test_hover_on_a_code_and_on_a_finding(project):
    path = project / "parcel.rule"
    assert "**W105**" in hovered(path, PARCEL + 'allow W105 "meant"\n', "¦W105")
    assert "**E101**" in hovered(path, GAP, "¦tariff", with_report=True)


def offered(path, text, old, marked):
    text = text.replace(old, marked.replace("¦", ""))
    document, at = opened(path, text)
    return text, completions(document, cursor(text, marked), at)


@pytest.mark.parametrize(
    ("old", "marked", "wanted"),
    [
        ("\n\nresult", "\n      | ¦\n\nresult", "home near far abroad"),
        ("abroad |", "not: near, f¦ |", "home near far abroad"),
        ("| far  | 1kg    | 9.90EUR |", "| ¦ | 1kg", "home near far"),
        ("| >2kg ", "| >2¦ ", "g mg kg t oz lb"),
        ("| 7EUR ", "| 7.5E¦ ", "EURc EUR"),
        ("mass[g]", "mass[¦", "g mg kg t oz lb"),
        ("half_up(10EURc)", "¦ # mode", "down half_down half_even half_up up"),
        ("table tariff", "table tariff\npolicy ¦", "collect first graduated max min sum unique"),
        ("result", "clause c -> base\n  overrides ¦\nresult", "tariff tariff:light ..."),
        ("# As weighed", "# As wei¦", ""),
        ("| >2kg ", "| >=¦ ", "to weight ..."),
        ("= base * 110%", "= ba¦ *", "to weight base ..."),
        ("= base * 110%", "= if to = ¦", "home near far to ..."),
        ("result", "clause c -> base\n  when to ¦\nresult", "home near far abroad ..."),
        ("result", "clause c -> base\n  then 2¦\nresult", "EURc EUR ..."),
        ("  to     : zone", "  to : z¦", "zone area ..."),
        ("<=20kg", "<=20¦", "g mg kg ..."),
        ("examples", "exa¦", "allow apply ..."),
    ],
)
def test_completion(project, old, marked, wanted):
    labels = [item.label for item in offered(project / "parcel.rule", PARCEL, old, marked)[1]]
    first = wanted.removesuffix("...").split()
    assert (labels[: len(first)] if wanted.endswith("...") else labels) == first


def test_a_completion_replaces_only_the_word_or_unit_that_was_begun(project):
    text, items = offered(project / "parcel.rule", PARCEL, "| 7EUR ", "| 7E¦ ")
    assert applied(text, [items[1].text_edit]) == PARCEL
    text, items = offered(project / "back/r.rule", RETURNS, "sent:base", "sent:b¦")
    assert applied(text, [each.text_edit for each in items if each.label == "sent:base"]) == RETURNS
    _, items = offered(project / "back/r.rule", RETURNS, "  weight = load", "  w¦ ")
    assert [each.label for each in items[:3]] == ["to", "weight", "fee"]


def test_semantic_tokens(project):
    document, at = opened(project / "back/r.rule", text := RETURNS + "  # 𠮷\n")
    data, lines = semantic_tokens(document, at, range(1, 99)), text.split("\n")
    line, start, types = 0, 0, {}
    for down, across, length, type_, _ in zip(*[iter(data)] * 5, strict=True):
        line, start = line + down, across + (0 if down else start)
        types[lines[line][start : start + length]] = TOKEN_TYPES[type_]
    assert types.items() >= {
        "apply": "keyword", "sent": "namespace", "base": "variable", "load": "parameter",
        "zone": "enum", "mass": "type", "50%": "number", "down": "function", "# 𠮷": "comment",
    }.items()  # fmt: skip


def test_the_path_of_an_apply_leads_to_its_file(project):
    document, _ = opened(project / "back/r.rule", RETURNS)
    assert definition_at(document.module, cursor(RETURNS, "../¦parcel")).file.endswith(
        "parcel.rule"
    )


@pytest.mark.parametrize(
    "text", ["rule  a", "\ufeffrule  a\r\n\r\n\r\n# b\r\n", "\n\nrule a\n", "rule a\n\n\n", PARCEL]
)
def test_the_edit_of_a_formatting(text):
    formatted, at = format_rule(text.encode()), Positions(text.encode(), "utf-16")
    edits = differing_lines(text.encode(), formatted)
    assert applied(text, list(map(at.edit, edits))) == formatted.decode()


def test_a_file_that_the_editor_decoded_is_not_shown_as_clean(project):
    path, text = str(project / "parcel.rule"), PARCEL + "# 送料\n"
    write(project, {"parcel.rule": text.encode("shift_jis")})
    report = check_buffer(Files({path: Buffer("", path, 1, text.encode())}), path, None)
    assert [finding.code for finding in report.findings] == ["E201"]


@pytest.mark.campaign
def test_nothing_fails_on_a_mistyped_rule():
    random = Random(1)
    for path in CORPUS[::2]:
        text = mistyped(path.read_text("utf-8"), random)
        document, at = opened(path, text)
        assert min(semantic_tokens(document, at, range(1, 9999)), default=0) >= 0
        for symbol in outline(document, at):
            assert symbol.range.start <= symbol.selection_range.start <= symbol.range.end
        for line in (document.line(random.randint(1, text.count("\n") + 1)) for _ in range(10)):
            typed = line.written[: random.randint(0, len(line.written))]
            place = Span(line.number, len(typed.encode()) + 1, 0)
            hover(document, place, None, "ja")
            completions(document, place, at)
