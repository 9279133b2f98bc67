"""rulec's tasks for doit. A dodo.py calls `install()`; docs/pipeline.md has the rest."""

from rulec.build.doit.plugins import install

__all__ = ["install"]
