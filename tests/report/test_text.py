import pytest

from rulec.report import text
from rulec.report.display import display_width
from rulec.report.finding import Finding, Fix, Span, Witness, say


def span_of(line, marked, number=1):
    return Span(number, line.encode().index(marked.encode()) + 1, len(marked.encode()))


def report(source, *spans, **options):
    return text.render([Finding("E012", spans)], "a.rule", source, **options)


def marked_lines(line, marked, encode=str.encode):
    shown, carets = report(encode(line), span_of(line, marked)).splitlines()[3:5]
    return shown, carets


def test_a_report_has_heading_source_notes_and_fix():
    source = b"table t\n| <=5 | a |\n| 7 | b |\n" + b"\n" * 6 + b"| >=5 | c |\n"
    spans = (Span(10, 1, 11, label=say("this row")), Span(2, 3, 3, label=say("and this cell")))
    finding = Finding("E105", spans, (say("both take {n}", n=5),), fix=Fix("add_row", "| 5 | a |"))
    assert text.render([finding], "a.rule", source) == (
        "error[E105]: Two rows match the same input\n"
        "  --> a.rule:10:1\n"
        "   |\n"
        " 2 | | <=5 | a |\n"
        "   |   --- and this cell\n"
        "...\n"
        "10 | | >=5 | c |\n"
        "   | ^^^^^^^^^^^ this row\n"
        "   |\n"
        "   = note: both take 5\n"
        "   = fix: Add this at the end of the table, and put the right answers in:\n"
        "         | 5 | a |\n"
        "\n"
    )


@pytest.mark.parametrize(
    ("line", "marked", "cells_before", "cells"),
    [
        ("| 東京都 | 大阪 |", "大阪", 11, 4),
        ("\t| a |\tb", "b", 13, 1),
        ("| ｱｲ | か\u3099 | x", "x", 12, 1),
        ("a\x1b[2J b", "b", 13, 1),
    ],
)
@pytest.mark.parametrize("encode", [str.encode, lambda line: f"\ufeff{line}\r\n".encode()])
def test_carets_sit_under_the_span(line, marked, cells_before, cells, encode):
    shown, carets = marked_lines(line, marked, encode)
    assert carets == "  | " + " " * cells_before + "^" * cells
    assert display_width(shown[: shown.rindex(marked)]) == carets.index("^")


def test_the_position_counts_characters():
    assert " --> a.rule:1:5\n" in report("東京都 x".encode(), Span(1, 11, 1))


def test_a_long_line_is_cut_down_to_its_span():
    shown, carets = marked_lines("あ" * 5000 + "here" + "z" * 5000, "here")
    assert shown == "1 | ..." + "あ" * 30 + "here" + "z" * 30 + "..."
    assert carets.index("^") == display_width(shown[: shown.index("here")])


def test_control_and_reordering_characters_are_spelled_out_everywhere():
    hostile = "\x1b[2J\u202e\r\x85"
    prose = say("{name}", name=hostile + "\n")
    finding = Finding("E012", (Span(1, 1, 1, label=prose),), (prose,), fix=Fix("add_row", hostile))
    rendered = text.render([finding], hostile, f"{hostile}x".encode())
    assert rendered.count("<U+001B>[2J<U+202E><U+000D><U+0085>") == 5
    assert rendered.isascii()


def test_bytes_that_are_not_utf8_and_spans_past_the_end_still_render():
    assert "1 | a\ufffd" in report(b"a\xff", Span(1, 2, 1))
    assert "^" in report(b"", Span(3, 9, 0))
    assert report(b"") == "error[E012]: Unknown name\n --> a.rule:1:1\n\n"


def test_a_flood_of_one_code_is_counted_and_hides_no_other():
    findings = [Finding("W105")] * 25 + [Finding("E101")]
    rendered = text.render(findings, "a.rule", b"")
    assert rendered.count("warning[W105]") == text.MOST_OF_ONE_CODE
    assert "error[E101]" in rendered
    assert "a.rule: 5 more of W105 are not shown" in rendered
    assert text.render(findings, "a.rule", b"", uncapped=["W105"]).count("warning[W105]") == 25


@pytest.mark.parametrize(
    ("witness", "detail"), [(Witness(), "label"), (Witness({"n": 1}), "first")]
)
def test_terse_is_one_line_that_ends_with_the_witness_or_the_label(witness, detail):
    spans, notes = (Span(1, 3, 1, label=say("label")),), (say("first"), say("second"))
    finding = Finding("E012", spans, notes, witness=witness)
    rendered = text.render([finding], "a.rule", b"a b", terse=True)
    assert rendered == f"a.rule:1:3: error[E012]: Unknown name: {detail}\n"


def test_colour_is_only_on_request():
    assert "\x1b" not in report(b"a", Span(1, 1, 1))
    assert "\x1b[1;31merror[E012]\x1b[0m" in report(b"a", Span(1, 1, 1), colour=True)
