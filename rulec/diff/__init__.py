"""Compares two versions of a rule over every call.

product     both versions as one core rule over shared inputs
regions     cuts the calls into regions by the rows that fire, dropping those that plainly agree
queries     asks the solver about a region, and replays what it finds
deciding    whether and how the answers in one region change
admission   calls that only one version accepts
report      the result, which `wording` and `json_form` write out
"""

from rulec.diff.differences import DEFAULT_CELLS, diff
from rulec.diff.report import Diff

__all__ = ["DEFAULT_CELLS", "Diff", "diff"]
