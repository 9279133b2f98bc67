from tests.cli.conftest import rulec
from tests.targets.conftest import session

__all__ = ["rulec", "session"]
