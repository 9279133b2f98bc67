"""The JavaScript module, through its runner."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Place


def _run(alias: str, place: Place, lines: bytes) -> Completed:
    return place.run(["node", f"{alias}_runner.mjs"], stdin=lines)


ROUTE = Route("javascript", "runner", "node", _run)
