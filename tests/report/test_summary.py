import pytest

from rulec.report.finding import Finding
from rulec.report.summary import FileResult, summarise
from rulec.report.wording import word


def result(path, *codes):
    return FileResult(path, [Finding(code) for code in codes])


def lines(*results):
    return [word(line) for line in summarise(results)]


@pytest.mark.parametrize(
    ("short", "line"),
    [
        (result("b", "E105", "E101", "E105", "W114"), "not proved: b (E101, E105)"),
        (
            result("b", "W114", "W114"),
            "proved in part: b; pairs of rows whose overlap is undecided (W114): 2",
        ),
        (result("b", "W127"), "proved in part: b; machine claims that are undecided (W127): 1"),
        (FileResult("b", was_read=False), "not checked: b"),
    ],
)
def test_a_file_that_falls_short_is_named_and_not_counted_as_proved(short, line):
    assert lines(short)[0] == line
    proved, shortfall, *_ = lines(result("a"), short)
    assert proved.startswith("proved (1 of 2)")
    assert shortfall == line


def test_other_warnings_leave_a_file_proved():
    proved, counts = lines(result("a", "W111", "W105"))
    assert proved.startswith("proved (1 of 1)")
    assert counts.startswith("errors: 0, warnings: 2")
