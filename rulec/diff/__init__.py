"""Two versions of a rule, compared over every call.

product       both versions as one rule over shared inputs
regions     cuts the calls into regions by the rows that fire, dropping those that plainly agree
asking      puts questions about a region to the engine, and replays what it finds
settling    whether and how the answers in one region change
admission   calls that only one version accepts
"""

from rulec.diff.differences import DEFAULT_CELLS, diff
from rulec.diff.report import Diff

__all__ = ["DEFAULT_CELLS", "Diff", "diff"]
