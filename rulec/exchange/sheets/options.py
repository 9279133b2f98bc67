"""What the user has said about a sheet. An empty field leaves it to the importer."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    name: str | None = None
    outputs: int | None = None
    grid: bool = False
    columns: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    currency: str | None = None
    decimal: Literal["point", "comma"] | None = None
    boundary: Literal["below", "above"] | None = None
    numbers: Literal["exact", "up-to", "from"] | None = None
    empty_input: Literal["any", "above"] | None = None
    empty_output: Literal["none", "zero", "above"] | None = None
