"""The solver's system for a rule, in which each variable's integers stand for typed values."""

from dataclasses import dataclass, field

from rulec.prove.encoding.numbering import Coding
from rulec.solve import Form, System


@dataclass
class Model(System):
    codings: dict[str, Coding] = field(default_factory=dict)

    def add(self, variable: str, coding: Coding) -> Form:
        """Declares a variable, and returns its value."""
        self.declare(variable, coding.domain)
        self.codings[variable] = coding
        return self.form(variable)

    def coding(self, variable: str) -> Coding:
        return self.codings[variable]

    def form(self, variable: str) -> Form:
        return Form.of(variable, self.codings[variable].step)


def fired_row(set_name: str) -> str:
    """The variable that holds the index of the row that fires."""
    return f"@{set_name}"


def rounded(output: str) -> str:
    """The variable that holds an output after its rounding."""
    return f"{output}#out"
