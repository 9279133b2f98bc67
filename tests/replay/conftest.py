from tests.cli.conftest import rulec

__all__ = ["rulec"]
