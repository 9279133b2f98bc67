"""`rulec check` as a function: from a rule file's bytes to findings, the core and evidence."""

from rulec.check.files import files_beside, read_limited, read_regular
from rulec.check.memo import Memo
from rulec.check.stages import Checked, check, check_file, check_meaning, read_rule
from rulec.front.resolve import Reader
from rulec.prove import Evidence
from rulec.solve import DEFAULT_BUDGET

__all__ = [
    "DEFAULT_BUDGET",
    "Checked",
    "Evidence",
    "Memo",
    "Reader",
    "check",
    "check_file",
    "check_meaning",
    "files_beside",
    "read_limited",
    "read_regular",
    "read_rule",
]
