"""Groups lines into sections, and the sections into a file."""

from collections.abc import Callable, Container
from typing import Any

from msgspec.structs import replace

from rulec.front.syntax import tree
from rulec.front.syntax.diagnosis import expected_form
from rulec.front.syntax.faults import Fault, second
from rulec.front.syntax.grammar import parse_tokens
from rulec.front.syntax.grids import GridKind, is_row, read_grid, row_lines
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.lines import Line
from rulec.front.syntax.reader import Reader, opens_section, symbol_opens_line
from rulec.front.syntax.suggestions import listed, nearest
from rulec.front.syntax.words import LINE_KEYWORDS
from rulec.report.finding import Span, say

_ReadRest = Callable[[Reader, Line, Any], list[Any]]


def read_file(reader: Reader, file: tree.File) -> None:
    """Fills in the file. Whatever does not parse is reported to the reader."""
    reader.skip_blank_lines()
    with reader.findings.caught():
        file.name, file.version = _rule_heading(reader, file.name.span)
    reader.skip_blank_lines()
    while reader.line:
        with reader.findings.caught():
            _read_section(reader, reader.take(), file)
        reader.skip_blank_lines()


def _rule_heading(reader: Reader, start: Span) -> tuple[tree.Name, str]:
    if reader.next_word() != "rule":
        span = reader.line.span if reader.line else start
        if reader.line and not opens_section(reader.line):
            reader.take()
        raise Fault("E003", span, say("a file starts with `rule`"), expected_form("rule_line"))
    line = reader.take()
    tokens = line.tokens()
    has_alias = len(tokens) > 2 and tokens[2].text == "("
    name, version = parse_tokens("rule_line", tokens[: 6 if has_alias else 3])
    rest = line.text.encode()[version.span.column - 1 :].decode() if version else ""
    return name, rest.removeprefix("v")


def _read_section(reader: Reader, line: Line, file: tree.File) -> None:
    word = line.opening()[0]
    if word not in _SECTIONS:
        raise _no_section(reader, line, word)
    attribute, read_rest = _SECTIONS[word]
    heading = reader.parse(f"{word}_line", line)
    if heading is None:
        heading = _blank_heading(word, line.span)
    getattr(file, attribute).extend(read_rest(reader, line, heading))


def _blank_heading(word: str, span: Span) -> object:
    """Stands for a heading that does not parse, so that the lines under it stay in the tree."""
    name, token = tree.Name("", span), Token("WORD", "", span)
    return {
        "source": tree.Source(name, "file", token),
        "elements": tree.Elements(name),
        "derive": tree.Definition("derive", name, tree.Type(token, span), token, None, None),
        "table": (name, None),
        "clause": (name, tree.Column(name), None),
        "apply": tree.Apply(span, name, token, None, None),
        "fold": tree.Fold(token, token),
        "machine": tree.Machine(name, token),
        "scenario": name,
        "sequence": name,
    }.get(word)


def _no_section(reader: Reader, line: Line, word: str) -> Fault:
    """Also skips the lines that the mistaken one would own, which are not further mistakes."""
    if is_row(line) and line.opening()[1] == "|":
        for _ in row_lines(reader):
            pass
        note = say("A blank line ends a table. To space rows out, use a line with only `#` on it.")
        return Fault("E004", line.span, say("this row belongs to no table"), note)
    if word:
        for _ in reader.block("policy", "overrides"):
            pass
    first = line.tokens()[0]
    if not word:
        return symbol_opens_line(line)
    if word in ("policy", "overrides"):
        label = say("`{word}` belongs directly under a table's heading", word=word)
        return Fault("E058" if word == "policy" else "E035", first.span, label)
    if word == "rule":
        return Fault("E005", first.span, say("a file holds only one rule"))
    note = say("A blank line ends a block. Outside one, a line starts with a keyword.")
    label = say("`{word}` does not start a section", word=word[:40])
    return Fault("E005", first.span, label, *(nearest(word, LINE_KEYWORDS) or (note,)))


# Each function below reads the lines under a heading.


def _one_line(_reader: Reader, _line: Line, heading: Any) -> list[Any]:
    return [] if heading is None else [heading]


def _with(heading: Any, **parts: object) -> list[Any]:
    return [replace(heading, **parts)]


def _of_kind(kind: type, nodes: list[Any]) -> tuple[Any, ...]:
    return tuple(node for node in nodes if isinstance(node, kind))


def _block(start: str) -> _ReadRest:
    """For a heading that is only a keyword: the lines themselves are what the file gets."""
    return lambda reader, _line, _heading: reader.parse_block(start)


def _block_as(attribute: str, start: str) -> _ReadRest:
    return lambda reader, _line, heading: _with(
        heading, **{attribute: tuple(reader.parse_block(start))}
    )


def _derive(reader: Reader, _line: Line, heading: Any) -> list[Any]:
    if reader.next_word() != "range" or heading.range:
        return [heading]
    return _with(heading, range=reader.parse("range_line", reader.take()))


def _keyed_line(reader: Reader, line: Line, seen: dict[str, tuple[Line, Any]], code: str) -> None:
    """Parses a line that its section may have only once."""
    word = line.opening()[0]
    if word in seen:
        reader.findings.report(second(code, word, line.span, seen[word][0].span))
    else:
        seen[word] = line, reader.parse(f"{word}_line", line)


def _table(reader: Reader, line: Line, heading: Any) -> list[Any]:
    seen: dict[str, tuple[Line, Any]] = {}
    while (word := reader.next_word()) in ("policy", "overrides") and not _at_row(reader):
        _keyed_line(reader, reader.take(), seen, "E058" if word == "policy" else "E035")
    if word and reader.line and not _at_row(reader) and not opens_section(reader.line):
        with reader.findings.caught():
            raise _unexpected_line(reader.take(), "E005", ("policy", "overrides"))
    grid = read_grid(reader, "table", line)
    parts = {word: node for word, (_, node) in seen.items() if node is not None}
    name, citation = heading
    return [tree.Table(name, citation, parts.get("policy"), parts.get("overrides", ()), grid)]


def _at_row(reader: Reader) -> bool:
    return reader.line is not None and is_row(reader.line)


def _unexpected_line(line: Line, code: str, expected: tuple[str, ...]) -> Fault:
    first = line.tokens()[0]
    label = say("expected one of {words}", words=listed(expected))
    return Fault(code, first.span, label, *nearest(first.text, expected))


def _clause(reader: Reader, line: Line, heading: Any) -> list[Any]:
    seen: dict[str, tuple[Line, Any]] = {}
    words = ("when", "then", "overrides")
    errors = reader.findings.errors
    for inner in reader.block("overrides"):
        with reader.findings.caught():
            if inner.opening()[0] not in words:
                raise _unexpected_line(inner, "E046", words)
            _keyed_line(reader, inner, seen, "E046")
    name, output, citation = heading
    parts = {word: node for word, (_, node) in seen.items() if node is not None}
    conditions, overrides = parts.get("when", ()), parts.get("overrides", ())
    if name.text and reader.findings.errors == errors:
        with reader.findings.caught():
            _check_clause(line, seen, conditions)
    when = seen["when"][0] if "when" in seen else line
    then = parts.get("then", tree.Cell("invalid", "", line.span))
    return [tree.Clause(name, (output,), citation, when.span, conditions, then, overrides)]


def _check_clause(line: Line, seen: Container[str], conditions: tuple[tree.Condition, ...]) -> None:
    for word in ("when", "then"):
        if word not in seen:
            label = say("this has no `{word}` line", word=word)
            raise Fault("E046", line.span, label, expected_form(f"{word}_line"))
    tested = set()
    for condition in conditions:
        if (subject := condition.subject).text in tested:
            note = say("Join the tests in one cell, as in `weight >=1kg <5kg`.")
            raise Fault("E046", subject.span, say("this column is already tested"), note)
        tested.add(subject.text)


def _apply(reader: Reader, _line: Line, heading: Any) -> list[Any]:
    lines = reader.parse_block("applied_line")
    return _with(
        heading,
        bindings=_of_kind(tree.Binding, lines),
        renamings=_of_kind(tree.Renaming, lines),
        exceptions=tuple(ref for line in _of_kind(tree.Exceptions, lines) for ref in line.removed),
    )


def _fold(reader: Reader, _line: Line, heading: Any) -> list[Any]:
    lines = reader.parse_block("arm_line")
    return _with(heading, arms=_of_kind(tree.Arm, lines), endings=_of_kind(tree.Ending, lines))


def _named_grid(kind: GridKind) -> _ReadRest:
    return lambda reader, line, name: [tree.NamedGrid(name, read_grid(reader, kind, line))]


def _examples(reader: Reader, line: Line, _heading: Any) -> list[Any]:
    return [read_grid(reader, "examples", line)]


# For each keyword: the list of tree.File that it adds to, and what reads the rest of the section.
_SECTIONS: dict[str, tuple[str, _ReadRest]] = {
    "description": ("descriptions", _one_line),
    "import": ("imports", _one_line),
    "source": ("sources", _block_as("pins", "pin_line")),
    "shape": ("shapes", _one_line),
    "enum": ("enums", _one_line),
    "group": ("groups", _one_line),
    "inputs": ("inputs", _block("input_line")),
    "elements": ("elements", _block_as("fields", "field_line")),
    "outputs": ("outputs", _block("output_line")),
    "constraint": ("constraints", _one_line),
    "derive": ("items", _derive),
    "define": ("items", _one_line),
    "table": ("items", _table),
    "clause": ("items", _clause),
    "apply": ("items", _apply),
    "count": ("items", _one_line),
    "sum": ("items", _one_line),
    "fold": ("folds", _fold),
    "result": ("results", _one_line),
    "machine": ("machines", _block_as("claims", "claim_line")),
    "scenario": ("scenarios", _named_grid("scenario")),
    "sequence": ("sequences", _named_grid("sequence")),
    "examples": ("examples", _examples),
}
