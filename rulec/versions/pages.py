"""A report as paragraphs, lists and tables, shown as text or as Markdown.

Users' text is always inside a code span, so that Markdown shows it and obeys none of it.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rulec.report.display import harmless
from rulec.report.finding import Prose
from rulec.report.wording import word

_OPEN, _CLOSE = "\ud800", "\ud801"  # no text that was read as UTF-8 has these
_CODE = re.compile(f"{_OPEN}(.*?){_CLOSE}", re.DOTALL)


class Title(NamedTuple):
    text: Prose


class Heading(NamedTuple):
    text: Prose


class Items(NamedTuple):
    items: Sequence[Prose]


class Entries(NamedTuple):
    """A table in Markdown. As text, each entry's first cell heads its others."""

    headings: Sequence[Prose]
    rows: Sequence[Sequence[Sequence[Prose]]]  # each cell has lines


Block: TypeAlias = Title | Heading | Items | Entries | Prose


def code(text: object) -> Prose:
    return Prose("`{text}`", {"text": str(text)})


def joined(parts: Iterable[Prose], separator: str = ", ") -> Prose:
    values: dict[str, str | Prose] = {f"p{at}": part for at, part in enumerate(parts)}
    return Prose(separator.join(f"{{{name}}}" for name in values), values)


def as_text(blocks: Iterable[Block], lang: str) -> str:
    def line(prose: Prose) -> str:
        return harmless(_CODE.sub(r"\1", _marked(prose, lang)))

    parts = []
    for block in blocks:
        if isinstance(block, Entries):
            for head, *cells in block.rows:
                lines = [line(part) for part in head]
                for heading, cell in zip(block.headings[1:], cells, strict=True):
                    lines += [f"  {line(heading)}: {line(part)}" for part in cell]
                parts.append("\n".join(lines))
        elif isinstance(block, Items):
            parts.append("\n".join(f"  {line(item)}" for item in block.items))
        else:
            parts.append(line(block if isinstance(block, Prose) else block.text))
    return "\n\n".join(filter(None, parts)) + "\n"


def as_markdown(blocks: Iterable[Block], lang: str) -> str:
    def line(prose: Prose) -> str:
        return _CODE.sub(lambda span: _code_span(harmless(span[1])), _marked(prose, lang))

    def table_row(cells: Iterable[Sequence[Prose]]) -> str:
        texts = ("<br>".join(map(line, cell)).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    parts = []
    for block in blocks:
        if isinstance(block, Entries):
            rule = "|" + "---|" * len(block.headings)
            header = table_row([heading] for heading in block.headings)
            parts.append("\n".join([header, rule, *map(table_row, block.rows)]))
        elif isinstance(block, Items):
            parts.append("\n".join(f"- {line(item)}" for item in block.items))
        elif isinstance(block, Prose):
            parts.append(line(block))
        else:
            parts.append(f"{'###' if isinstance(block, Title) else '####'} {line(block.text)}")
    return "\n\n".join(filter(None, parts)) + "\n"


def _marked(prose: Prose, lang: str) -> str:
    """Backticks of the templates become marks, and those in users' text stay."""
    held = {name: f"{{{name}}}" for name in prose.values}
    template = word(Prose(prose.template, dict(held)), lang)
    values = {
        name: _marked(value, lang)
        if isinstance(value, Prose)
        else value.replace(_OPEN, "\ufffd").replace(_CLOSE, "\ufffd")
        for name, value in prose.values.items()
    }
    return re.sub("`([^`]*)`", f"{_OPEN}\\1{_CLOSE}", template).format_map(values)


def _code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1 or not text)
    return f"{fence}{padding}{text}{padding}{fence}"
