"""Fills in the patterns of a descriptor, such as `{file_name}` or `{alias}_runner.py`."""

import re
from importlib import import_module


def filled(pattern: str, target: str, alias: str) -> str:
    def value(field: re.Match[str]) -> str:
        if field[1] == "alias":
            return alias
        return str(getattr(import_module(f"rulec.targets.{target}.words"), field[1])(alias))

    return re.sub(r"\{(\w+)\}", value, pattern)
