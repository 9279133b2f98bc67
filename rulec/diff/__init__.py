"""Compares two versions of a rule over every call.

edits         what the author changed
counterparts  pairs the internal values of the two versions by their structure
normalising   takes out of each version what bears on no answer
product       both versions as one core rule over shared inputs; `list_outputs` adds the lists
pairing       the rows of two versions of a table that may fire together
rises         bounds new less old for every value in a region, by structure alone
lemmas        seeks the signs that the structure leaves open, from `pieces` and from the solver
regions       cuts the calls by the rows that fire; `cases` holds what is known of each part
deciding      finds an example of each way in which a case may change, or refutes it
exploring     chooses the regions; `changes` describes them, and `effects` ties them to the edits
totals        divides the comparison at the results of walks; `guesses` are lists to try
admission     calls that only one version accepts; `refusing` does that for `guards` and totals
report        the result, which `wording` and `json_form` write out
"""

from rulec.diff.differences import diff
from rulec.diff.report import Diff

__all__ = ["Diff", "diff"]
