"""Writes findings for a terminal: a heading, the lines at fault, notes and a fix."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

from msgspec import Struct

from rulec.report import ledger
from rulec.report.display import harmless, shorten
from rulec.report.excerpt import FileLines
from rulec.report.finding import Finding, Fix, FixKind, Prose, Span, Witness, say
from rulec.report.wording import word

MOST_OF_ONE_CODE = 20
_LONGEST_NOTE = 2000  # characters; a note may quote a name of any length

_RED, _YELLOW, _BLUE, _GREEN, _BOLD = "1;31", "1;33", "1;34", "1;32", "1"

WHERE_THE_FIX_GOES: dict[FixKind, Prose] = {
    "add_row": say("Add this at the end of the table, and put the right answers in:"),
    "remove_row": say("Remove the row, or correct the cell that keeps it from firing."),
    "add_rounding": say("Add this after the type, with the mode and the grid that you mean:"),
    "add_range": say("End the declaration with a range such as this:"),
    "widen_range": say("Replace the range with this:"),
    "add_alias": say("Write the name like this, with an alias of your choice:"),
    "mark_default": say("To mark it, write the value like this:"),
    "mark_contract_only": say("To mark it, add this after its type and range:"),
    "change_policy": say("Replace the policy line with this:"),
    "add_expected": say("Write it like this, and put the expected values in:"),
    "pin_source": say("Once you have reviewed that file, pin it with this line:"),
    "flip_bound": say("To follow the copy, write the cell like this:"),
    "copy_amount": say("To follow the copy, write the cell like this:"),
    "narrow_contract": say("To narrow the contract, put this in it:"),
    "round_earlier": say("Write this in its place, with the mode that you mean:"),
    "rewrite_literal": say("Write it like this:"),
}


def render(
    findings: Iterable[Finding],
    path: str,
    data: bytes,
    lang: str = "en",
    terse: bool = False,
    *,
    colour: bool = False,
    uncapped: Container[str] = (),
) -> str:
    """Shows the first findings of each code that is not `uncapped`, and counts the others."""
    report = _Report(harmless(path), FileLines(data), lang, colour)
    seen: Counter[str] = Counter()
    lines: list[str] = []
    for finding in findings:
        if finding.code not in uncapped:
            seen[finding.code] += 1
        if seen[finding.code] <= MOST_OF_ONE_CODE:
            lines += [report.one_line(finding)] if terse else [*report.in_full(finding), ""]
    for code, count in seen.items():
        if count > MOST_OF_ONE_CODE:
            lines.append(report.left_out(code, count - MOST_OF_ONE_CODE))
    return "".join(f"{line}\n" for line in lines)


class _Report(Struct, frozen=True):
    path: str
    lines: FileLines
    lang: str
    colour: bool

    def one_line(self, finding: Finding) -> str:
        """Ends with the input that shows the fault if there is one, else with the first label."""
        labels = [span.label for span in finding.spans[:1] if span.label]
        shows_input = finding.witness != Witness() and not finding.witness.trace
        details = [*finding.notes, *labels] if shows_input else [*labels, *finding.notes]
        parts = [self._position(finding), self._heading(finding), *map(self._word, details[:1])]
        return ": ".join(parts)

    def in_full(self, finding: Finding) -> Iterator[str]:
        margin = " " * len(str(max((span.line for span in finding.spans), default=1)))
        yield self._heading(finding)
        yield f"{margin}{self._paint('-->', _BLUE)} {self._position(finding)}"
        if finding.spans:
            yield from self._marked_lines(finding, margin)
        for note in finding.notes:
            yield self._aside(margin, say("note"), note)
        yield from self._fix(finding.fix, margin)

    def left_out(self, code: str, count: int) -> str:
        remark = say(
            "{count} more of {code} are not shown; --format json lists them all",
            count=count,
            code=code,
        )
        return f"{self.path}: {self._word(remark)}"

    def _heading(self, finding: Finding) -> str:
        severity = self._word(say("error") if finding.is_error else say("warning"))
        title = self._paint(ledger.title(finding.code, self.lang), _BOLD)
        return f"{self._paint(f'{severity}[{finding.code}]', _hue(finding))}: {title}"

    def _position(self, finding: Finding) -> str:
        first = finding.spans[0] if finding.spans else Span(1, 1, 0)
        return f"{self.path}:{first.line}:{self.lines.column(first)}"

    def _marked_lines(self, finding: Finding, margin: str) -> Iterator[str]:
        """The first span is underlined with carets, the others with dashes, in the file's order."""
        bar = self._paint(f"{margin} |", _BLUE)
        yield bar
        above: tuple[int, str] | None = None
        for span in sorted(finding.spans, key=lambda span: (span.line, span.column)):
            text, indent, width = self.lines.excerpt(span)
            if above and span.line > above[0] + 1:
                yield self._paint("...", _BLUE)
            if above != (span.line, text):
                number = self._paint(f"{span.line:>{len(margin)}} |", _BLUE)
                yield f"{number} {text}".rstrip()
            above = (span.line, text)
            mark, hue = ("^", _hue(finding)) if span is finding.spans[0] else ("-", _BLUE)
            label = f" {self._word(span.label)}" if span.label else ""
            yield f"{bar} {' ' * indent}{self._paint(mark * width + label, hue)}"
        if finding.notes or finding.fix.kind != "none":
            yield bar

    def _fix(self, fix: Fix, margin: str) -> Iterator[str]:
        if fix.kind != "none":
            yield self._aside(margin, say("fix"), WHERE_THE_FIX_GOES[fix.kind])
        for line in fix.text.split("\n") if fix.text else ():
            yield f"{margin}       {self._paint(harmless(line), _GREEN)}"

    def _aside(self, margin: str, kind: Prose, prose: Prose) -> str:
        opening = f"{self._paint('=', _BLUE)} {self._paint(self._word(kind), _BOLD)}"
        return f"{margin} {opening}: {self._word(prose)}"

    def _word(self, prose: Prose) -> str:
        return harmless(shorten(word(prose, self.lang), _LONGEST_NOTE))

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text


def _hue(finding: Finding) -> str:
    return _RED if finding.is_error else _YELLOW
