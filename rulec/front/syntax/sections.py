"""Groups lines into sections, and the sections into a file."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from rulec.front.syntax import tree
from rulec.front.syntax.diagnosis import expected_form
from rulec.front.syntax.faults import Fault, listed, nearest, second
from rulec.front.syntax.grammar import parse_tokens
from rulec.front.syntax.grids import read_grid
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.lines import Line
from rulec.front.syntax.reader import Reader, is_row, opens_section, symbol_opens_line
from rulec.front.syntax.words import LINE_KEYWORDS, SHARED_KEYWORDS, TABLE_KEYWORDS
from rulec.report.finding import Span, say

# For each section that is one line long, the list of tree.File that it adds to.
_ONE_LINE = {
    "description": "descriptions",
    "import": "imports",
    "shape": "shapes",
    "enum": "enums",
    "group": "groups",
    "unit": "units",
    "allow": "allowances",
    "constraint": "constraints",
    "claim": "claims",
    "count": "items",
    "sum": "items",
    "min": "items",
    "max": "items",
    "result": "results",
}


def read_file(reader: Reader, file: tree.File) -> None:
    """Fills in the file. Whatever does not parse is reported to the reader."""
    reader.skip_blank_lines()
    file.is_shared = reader.next_word() == "enums"
    with reader.findings.caught():
        file.name, file.version = _rule_heading(reader, file.name.span)
    reader.skip_blank_lines()
    while reader.line:
        with reader.findings.caught():
            _read_section(reader, reader.take(), file)
        reader.skip_blank_lines()


def _rule_heading(reader: Reader, start: Span) -> tuple[tree.Name, str]:
    if reader.next_word() not in ("rule", "enums"):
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
    if word not in LINE_KEYWORDS or word in TABLE_KEYWORDS:
        raise _no_section(reader, line, word)
    heading = reader.parse(f"{word}_line", line)
    is_foreign = isinstance(heading, tree.ContractImport | tree.SharedImport)
    if file.is_shared and (is_foreign or word not in SHARED_KEYWORDS):
        note = say("It holds only `description`, `enum`, `group`, `unit` and imports from `std/`.")
        label = say("a file of `enums` cannot hold this")
        reader.findings.report(Fault("E066", line.span, label, note))
    if word in _ONE_LINE:
        if heading is not None:
            getattr(file, _ONE_LINE[word]).append(heading)
        return
    heading = heading or _blank_heading(word, line.span)
    match word:
        case "source":
            file.sources.append(replace(heading, pins=reader.parse_block("pin_line")))
        case "inputs":
            file.inputs += reader.parse_block("input_line")
        case "elements":
            file.elements.append(replace(heading, fields=reader.parse_block("field_line")))
        case "outputs":
            file.outputs += reader.parse_block("output_line")
        case "derive" | "define":
            if reader.next_word() == "range" and not heading.range:
                heading = replace(heading, range=reader.parse("range_line", reader.take()))
            file.items.append(heading)
        case "table":
            file.items.append(_table(reader, line, *heading))
        case "clause":
            file.items.append(_clause(reader, line, *heading))
        case "apply":
            file.items.append(_apply(heading, reader.parse_block("applied_line")))
        case "fold":
            lines = reader.parse_block("arm_line")
            arms, endings = _of_kind(tree.Arm, lines), _of_kind(tree.Ending, lines)
            fold = replace(heading, arms=arms, endings=endings)
            (file.items.append if fold.name else file.folds.append)(fold)
        case "machine":
            file.machines.append(replace(heading, claims=reader.parse_block("run_line")))
        case "scenario":
            file.scenarios.append(tree.NamedGrid(heading, read_grid(reader, "scenario", line)))
        case "sequence":
            file.sequences.append(tree.NamedGrid(heading, read_grid(reader, "sequence", line)))
        case "examples":
            file.examples.append(read_grid(reader, "examples", line))
        case _:
            raise AssertionError(f"nothing reads a section that starts with `{word}`")


def _blank_heading(word: str, span: Span) -> Any:
    """Stands for a heading that does not parse, so that the lines under it stay in the tree."""
    name, token = tree.Name("", span), Token("WORD", "", span)
    return {
        "source": tree.Source(name, "file", token),
        "elements": tree.Elements(name),
        "derive": tree.Definition("derive", name, tree.Type(token, span), token, None, None),
        "define": tree.Definition("define", name, tree.Type(token, span), token, None, None),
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
        reader.take_rows()
        note = say("A blank line ends a table. To space rows out, use a line with only `#` on it.")
        return Fault("E004", line.span, say("this row belongs to no table"), note)
    if word:
        reader.take_block(*TABLE_KEYWORDS)
    first = line.tokens()[0]
    if not word:
        return symbol_opens_line(line)
    if word in TABLE_KEYWORDS:
        label = say("`{word}` belongs directly under a table's heading", word=word)
        return Fault("E058" if word == "policy" else "E035", first.span, label)
    if word in ("rule", "enums"):
        return Fault("E005", first.span, say("a file holds only one rule"))
    note = say("A blank line ends a block. Outside one, a line starts with a keyword.")
    label = say("`{word}` does not start a section", word=word[:40])
    return Fault("E005", first.span, label, *(nearest(word, LINE_KEYWORDS) or (note,)))


def _of_kind(kind: type, nodes: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(node for node in nodes if isinstance(node, kind))


def _keyed_line(reader: Reader, line: Line, seen: dict[str, Line], code: str) -> dict[str, Any]:
    """Parses a line that its section may have only once. Gives its node by its word, if any."""
    word = line.opening()[0]
    if (first := seen.setdefault(word, line)) is not line:
        reader.findings.report(second(code, word, line.span, first.span))
        return {}
    node = reader.parse(f"{word}_line", line)
    return {} if node is None else {word: node}


def _table(reader: Reader, line: Line, name: tree.Name, citation: Any) -> tree.Table:
    seen: dict[str, Line] = {}
    parts: dict[str, Any] = {}
    allowances = []
    while (word := reader.next_word()) in (*TABLE_KEYWORDS, "allow") and not reader.at_row():
        if word == "allow":
            allowances.append(reader.parse("allow_line", reader.take()))
        else:
            code = "E155" if word == "policy" else "E035"
            parts |= _keyed_line(reader, reader.take(), seen, code)
    if word and reader.line and not reader.at_row() and not opens_section(reader.line):
        with reader.findings.caught():
            raise _unexpected_line(reader.take(), "E005", TABLE_KEYWORDS)
    grid = read_grid(reader, "table", line)
    policy, graduated = [*parts.get("policy", ()), None, None][:2]
    overrides, allowed = parts.get("overrides", ()), tuple(filter(None, allowances))
    return tree.Table(name, citation, overrides, grid, policy, graduated, allowed)


def _unexpected_line(line: Line, code: str, expected: tuple[str, ...]) -> Fault:
    first = line.tokens()[0]
    label = say("expected one of {words}", words=listed(expected))
    return Fault(code, first.span, label, *nearest(first.text, expected))


def _clause(
    reader: Reader, line: Line, name: tree.Name, output: tree.Column, citation: Any
) -> tree.Clause:
    seen: dict[str, Line] = {}
    parts: dict[str, Any] = {}
    words = ("when", "then", "overrides")
    errors = reader.findings.errors
    allowances = []
    for inner in reader.take_block("overrides", "allow"):
        if inner.opening()[0] == "allow":
            allowances.append(reader.parse("allow_line", inner))
            continue
        with reader.findings.caught():
            if inner.opening()[0] not in words:
                raise _unexpected_line(inner, "E046", words)
            parts |= _keyed_line(reader, inner, seen, "E046")
    conditions = parts.get("when", ())
    if name.text and reader.findings.errors == errors:
        with reader.findings.caught():
            _check_clause(line, seen, conditions)
    inputs = tuple(tree.Column(tree.Name(c.subject.text, c.subject.span)) for c in conditions)
    then = parts.get("then", tree.Cell("invalid", "", line.span))
    row = tree.ClauseRow(seen.get("when", line), (*(c.cell for c in conditions), then))
    grid = tree.Grid(line, inputs, (output,), (row,))
    allowed = tuple(filter(None, allowances))
    return tree.Clause(name, citation, parts.get("overrides", ()), grid, allowances=allowed)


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


def _apply(heading: tree.Apply, lines: tuple[Any, ...]) -> tree.Apply:
    return replace(
        heading,
        bindings=_of_kind(tree.Binding, lines),
        renamings=_of_kind(tree.Renaming, lines),
        exceptions=tuple(word for words in _of_kind(tuple, lines) for word in words),
    )
