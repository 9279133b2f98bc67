from tests.cli.conftest import rulec
from tests.lower.test_random_rules import layout

__all__ = ["layout", "rulec"]
