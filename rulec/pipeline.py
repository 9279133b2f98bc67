"""rulec's tasks for doit. A dodo.py calls `install()`; docs/pipeline.md has the rest."""


def install() -> None:
    """Add rulec's tasks to those of the dodo.py that doit is loading."""
    from rulec.build.adapter.hook import attach

    attach()
