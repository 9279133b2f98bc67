"""What the proofs found that later stages need, without evidence or positions."""

from rulec.core.tables import RowId
from rulec.core.types import Node


class Verdicts(Node, frozen=True):
    undecided_pairs: tuple[tuple[RowId, RowId], ...] = ()  # W114, the row tried first in front
    dead_rows: tuple[RowId, ...] = ()  # proved never to fire
