"""What the front end makes of one buffer, with no proof."""

from functools import cached_property

from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.resolve.resolver import Value
from rulec.front.syntax import tree
from rulec.front.syntax.lines import Line
from rulec.lsp.files import Files
from rulec.origin.written import WrittenRule


class Document:
    def __init__(self, files: Files, path: str) -> None:
        self.module = load(files.read(path), files.read, path)
        self.file = self.module.parsed.partial
        self.stamps = files.stamps

    @cached_property
    def values(self) -> dict[str, Value]:
        """By the names that this file knows them by."""
        return self.module.resolver.outputs | self.module.resolver.values

    @cached_property
    def rule(self) -> WrittenRule | None:
        """None after any error, since a part that was left out could widen a range."""
        analysis = analyze(self.module)
        return None if any(finding.is_error for finding in analysis.findings) else analysis.rule

    def line(self, number: int) -> Line:
        lines = self.file.lines
        return lines[number - 1] if number <= len(lines) else Line(number, "", "", self.module.path)

    def written_type(self, name: str) -> tree.Type | None:
        """It is known even in a file with errors."""
        file = self.file
        typed: list[tree.Input | tree.Output | tree.Definition | tree.Column]
        typed = [*file.inputs, *file.fields, *file.outputs]
        typed += (item for item in file.items if isinstance(item, tree.Definition))
        typed += (column for table in file.tables for column in table.grid.outputs)
        return next((each.type for each in typed if each.name.text == name and each.type), None)
