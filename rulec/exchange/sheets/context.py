"""What the columns of one table share while they are read."""

from dataclasses import dataclass, field

from rulec.analyze.units import UNITS, Unit
from rulec.diagnostics.finding import Prose, say
from rulec.exchange.draft import Variable
from rulec.exchange.names import Namespace, Namespaces, alias_guess
from rulec.exchange.sheets.cells import Cell
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.readings import CellReader, Reading
from rulec.exchange.sheets.shapes import Column


@dataclass
class Context:
    options: Options
    read: CellReader
    spaces: Namespaces = field(default_factory=lambda: Namespaces(Namespace(), Namespace()))
    has_unused_numbers: bool = False  # the sheet has numbers that no literal will equal (W120)

    @property
    def currency(self) -> Unit | None:
        return UNITS[self.options.currency] if self.options.currency else None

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
