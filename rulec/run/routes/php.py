"""The PHP functions, through their runner."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.run.routes._warnings import without_warnings
from rulec.toolchains import Completed, Environment

# -n leaves out php.ini and so every optional extension, which shows that the code needs none.
PHP = ("php", "-n", "-d", "error_reporting=-1", "-d", "display_errors=stderr")


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    yield without_warnings(environment.run([*PHP, "-l", f"{alias}.php"]))


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return without_warnings(environment.run([*PHP, f"{alias}_runner.php"], stdin=lines))


ROUTE = Route("php", "runner", "php", _run, _build)
