"""What the sheet's new rows need of a rule's declarations: enum values, types, ranges, rounding."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.merge.questions import SIDES, Questions
from rulec.exchange.merge.rules import Rule
from rulec.exchange.update.text import Editor, text_at
from rulec.front.syntax import tree
from rulec.front.syntax.faults import covering
from rulec.report.finding import Prose, Span, abridged, say


class Declared(NamedTuple):
    """An input or an output, in one version of the rule."""

    rule: Rule
    written: tree.Input | tree.Output

    def span(self, part: str) -> Span | None:
        written = self.written
        rounding = written.rounding if isinstance(written, tree.Output) else None
        found = {"type": written.type, "range": written.range, "rounding": rounding}[part]
        return found.span if found else None

    def text(self, part: str) -> str:
        return text_at(self.rule, span) if (span := self.span(part)) else ""

    @property
    def enum(self) -> tree.Enum | None:
        name = self.written.type.base.text
        return next((each for each in self.rule.file.enums if each.name.text == name), None)

    @property
    def kind(self) -> str:
        return "enum" if self.enum else self.written.type.base.text

    def type_text(self) -> str:
        """Without an enum's name, which the rule may have changed."""
        return "?" * self.written.type.optional if self.enum else _compact(self.text("type"))


def declared(rule: Rule, name: str) -> Declared | None:
    file = rule.file
    found: list[tree.Input | tree.Output] = [*file.inputs, *file.fields, *file.outputs]
    return next((Declared(rule, each) for each in found if each.name.text == name), None)


def _compact(text: str) -> str:
    return "".join(text.split())


class Declarations:
    """`earlier` is None throughout if the earlier draft is not known."""

    def __init__(self, editor: Editor, questions: Questions) -> None:
        self._editor, self._questions = editor, questions
        self.notes: list[Prose] = []

    def merge(self, earlier: Declared | None, new: Declared, now: Declared) -> None:
        before = earlier or now
        if (earlier or not new.enum) and new.kind != before.kind:
            raise Refused(
                f"the sheet's {quoted(new.written.name.text)} now reads as {new.kind}, and was "
                f"{before.kind}. Mend the cell that differs from the others, or import it anew"
            )
        is_retyped = new.type_text() != before.type_text() and bool(
            earlier or now.enum or not new.enum
        )
        if is_retyped and new.type_text() != now.type_text():
            text = new.text("type")
            if new.enum:
                text = now.written.type.base.text + new.type_text()
            if not self._is_taken(now, "type", text, "Callers depend on the type. "):
                return
            self._take(now, "type", text)
        for part in ("range", "rounding") if earlier or is_retyped else ("range",):
            was, text, own = (it.text(part) if it else "" for it in (earlier, new, now))
            if not (text and own) or _compact(text) in (_compact(was), _compact(own)):
                continue
            if _compact(own) == _compact(was) or self._is_taken(now, part, text):
                self._take(now, part, text)

    def _is_taken(self, now: Declared, part: str, text: str, warning: str = "") -> bool:
        name = now.written.name.text
        question = (
            f"the sheet now gives {quoted(name)} the {part} {quoted(text)}, and the rule has "
            f"{quoted(now.text(part))}. {warning}Which holds?"
        )
        return self._questions.ask(f"{name}:{part}", question, SIDES) == "workbook"

    def _take(self, now: Declared, part: str, text: str) -> None:
        if span := now.span(part):
            self._editor.replace(span, text)
            name, was = now.written.name.text, now.text(part)
            self.notes.append(say("{name}: `{was}` is now `{text}`", name=name, was=was, text=text))


class EnumMerge:
    """One enum of the rule, which several of the sheet's columns may share."""

    def __init__(self, rule: Rule, enum: tree.Enum) -> None:
        self._rule, self._enum = rule, enum
        self._own = {value.name.text: value for value in enum.values}
        self._earlier: set[str] = set()
        self._new: dict[str, tree.EnumValue] = {}

    def add_column(
        self, earlier: tree.Enum | None, new: tree.Enum, renames: Mapping[str, str]
    ) -> None:
        def name(value: tree.EnumValue) -> str:
            return renames.get(_word(value), _word(value)).strip('"')

        self._earlier.update(map(name, earlier.values if earlier else ()))
        self._new |= {name(value): value for value in new.values}

    def apply(self, editor: Editor, uses: set[str]) -> Iterator[Prose]:
        """`uses` are the words of the merged rule, outside its `enum` lines.

        A value that the sheet dropped stays if the rule still names it, or says more about it.
        """
        own = self._own
        removed = {
            name
            for name, value in own.items()
            if name in self._earlier and name not in self._new and name not in uses
            if not (value.label or value.name.written_alias)
        }
        after: dict[str | None, list[str]] = {}
        previous = None
        for name, value in self._new.items():
            if name in own:
                previous = name
            elif name in uses or name not in self._earlier:
                after.setdefault(previous, []).append(_word(value) + " default" * value.default)
        if not (removed or after):
            return
        whole, texts = self._values()
        values = after.get(None, [])[:]
        for name, text in zip(own, texts, strict=True):
            values += [text] * (name not in removed) + after.get(name, [])
        editor.replace(whole, (" < " if self._enum.is_ordered else " | ").join(values))
        enum = self._enum.name.text
        if added := [text for texts in after.values() for text in texts]:
            yield say("enum {enum} gains {values}", enum=enum, values=abridged(added))
        if removed:
            yield say("enum {enum} loses {values}", enum=enum, values=abridged(sorted(removed)))

    def _values(self) -> tuple[Span, list[str]]:
        """Where its values are, and each as it is written."""
        tokens = self._rule.file.lines[self._enum.name.span.line - 1].tokens()
        tokens = tokens[[token.text for token in tokens].index("=") + 1 :]
        spans, is_next = [], True
        for token in tokens:
            if token.text in ("|", "<"):
                is_next = True
            elif is_next:
                spans.append(token.span)
                is_next = False
            else:
                spans[-1] = covering(spans[-1], token.span)
        return covering(spans[0], spans[-1]), [text_at(self._rule, span) for span in spans]


def _word(value: tree.EnumValue) -> str:
    """As a cell writes it."""
    return f'"{value.name.text}"' if value.name.made_alias else value.name.text
