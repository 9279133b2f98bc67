"""The language server. `server.py` routes each request, and is the file to read first.

What needs only the syntax tree and the types is answered in the server's own process. Proofs, and
searches of the whole project, run in worker processes, which end once nobody wants the result.
"""

from rulec import RulecError
from rulec.report.finding import Prose
from rulec.report.wording import word


class Refused(RulecError):
    """A request that will not be carried out. The editor shows the reason."""

    def __init__(self, reason: Prose) -> None:
        self.reason = reason

    def __str__(self) -> str:
        return word(self.reason)
