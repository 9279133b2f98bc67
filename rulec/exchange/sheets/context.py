"""What the columns of one table share while they are read."""

from dataclasses import dataclass, field

from rulec.core.units import UNITS
from rulec.documents.cells import Cell
from rulec.documents.headings import Heading
from rulec.documents.readings import CellReader, Reading
from rulec.documents.units import Measure
from rulec.exchange.draft import Variable
from rulec.exchange.names import Namespace, Namespaces, alias_guess
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.units import ColumnUnit
from rulec.report.finding import Prose, say


@dataclass
class Context:
    options: Options
    read: CellReader
    note: Measure  # what the title or a footnote says of the money
    spaces: Namespaces = field(default_factory=lambda: Namespaces(Namespace(), Namespace()))

    def unit(self, heading: Heading, guesses: list[Prose]) -> ColumnUnit:
        currency = UNITS[self.options.currency] if self.options.currency else None
        return ColumnUnit(heading, currency, self.note, guesses)

    def readings(self, column: Column) -> dict[Reading, Cell]:
        """Each with the first cell that has it."""
        found: dict[Reading, Cell] = {}
        for cell in column.cells:
            found.setdefault(self.read(cell), cell)
        return found

    def variable(
        self, words: str, fallback: str, guesses: list[Prose], suffix: str = ""
    ) -> Variable:
        name = self.spaces.values.name((words.lower() or fallback) + suffix, fallback + suffix)
        if not words:
            guesses.insert(0, say("the sheet gives this no name."))
        elif name.alias.startswith(fallback) and not name.text.isascii():
            guesses.insert(0, alias_guess(name))
        return Variable(name, guesses=guesses)
