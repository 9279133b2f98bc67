"""Lets the front end describe a fault in one line, cell or declaration and go on to the next."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from rulec.report.finding import Finding, Fix, Prose, Span, abridged, say

_NO_FIX = Fix()
_MOST_ERRORS = 200
_MOST_COMPARED = 2_000  # names, in looking for a near spelling


class Abandoned(Exception):
    """Something cannot be understood because of a fault that is already reported."""


class Fault(Exception):
    """A finding with one labelled span."""

    def __init__(
        self, code: str, span: Span, label: Prose, *notes: Prose, fix: Fix = _NO_FIX
    ) -> None:
        self.finding = Finding(code, (span.labelled(label),), notes, fix=fix)
        self.further: list[Fault] = []  # in the same line or cell

    def also(self, span: Span, label: Prose) -> "Fault":
        self.finding = replace(self.finding, spans=(*self.finding.spans, span.labelled(label)))
        return self

    def fixed_by(self, fix: Fix) -> "Fault":
        self.finding = replace(self.finding, fix=fix)
        return self

    def recoded(self, code: str) -> "Fault":
        """For a construct that has its own code for a fault that can occur anywhere."""
        self.finding = replace(self.finding, code=code)
        return self

    def within(self, cell: Span) -> "Fault":
        """Cells are shared between rows, so their spans count from 0 until a row locates them."""
        spans = (
            span if span.line else replace(cell.part(span.column, span.length), label=span.label)
            for span in self.finding.spans
        )
        self.finding = replace(self.finding, spans=tuple(spans))
        for fault in self.further:
            fault.within(cell)
        return self


class TooManyFindings(Exception):
    """Ends a stage early, so that a file of nothing but mistakes is refused quickly."""


class Findings(list[Finding]):
    """The findings of one stage."""

    errors = 0

    def report(self, fault: Fault) -> None:
        for each in (fault, *fault.further):
            finding = each.finding
            self.errors += finding.is_error
            if self.errors >= _MOST_ERRORS:
                note = say("The check stopped here, after {count} errors.", count=_MOST_ERRORS)
                self.append(replace(finding, notes=(*finding.notes, note)))
                raise TooManyFindings
            self.append(finding)

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Reports a fault in the block, and carries on after it."""
        try:
            yield
        except Fault as fault:
            self.report(fault)
        except Abandoned:
            pass

    def in_file_order(self) -> tuple[Finding, ...]:
        return tuple(sorted(self, key=lambda found: (found.spans[0].line, found.spans[0].column)))


def second(code: str, word: str, span: Span, first: Span, *notes: Prose) -> Fault:
    fault = Fault(code, span, say("a second `{word}` line", word=word), *notes)
    return fault.also(first, say("the first is here"))


def duplicate(name: str, span: Span, first: Span, code: str = "E034") -> Fault:
    fault = Fault(code, span, say("`{name}` is declared again here", name=name))
    return fault.also(first, say("the first is here"))


@lru_cache(maxsize=4096)  # cells count from 0, so a table's many cells can share few spans
def covering(first: Span, last: Span) -> Span:
    """From the start of one span to the end of a later one on the same line."""
    return first.part(0, last.column + last.length - first.column)


def just_after(span: Span) -> Span:
    return span.part(span.length, 0)


def nearest(word: str, known: Iterable[str]) -> tuple[Prose, ...]:
    """A note with the closest spelling, if one is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold()[:80]: name for name in islice(known, _MOST_COMPARED)}
    matches = get_close_matches(word.casefold()[:80], by_folded, n=1)
    return tuple(_did_you_mean(by_folded[match]) for match in matches)


def _did_you_mean(name: str) -> Prose:
    return say("Did you mean `{name}`?", name=name)


def suggested(finding: Finding) -> str | None:
    """The spelling that `nearest` gave it, if any."""
    template = _did_you_mean("").template
    return next((str(n.values["name"]) for n in finding.notes if n.template == template), None)


def listed(words: Iterable[str]) -> str:
    return abridged([f"`{word}`" for word in words])
