"""Importing this loads what a check needs. Every worker is forked from a process that did so."""

import gc
from importlib import import_module

from rulec.check import check
from rulec.lsp.files import Files
from rulec.report import ledger

# The workers' jobs, and what a check imports only for some rules. Contracts would take too long.
_MODULES = ("lsp.checking", "lsp.renaming", "front.applying.inlining", "sources.comparison")

for name in _MODULES:
    import_module(f"rulec.{name}")

# A large table is millions of objects without cycles; the default threshold rescans them all.
gc.set_threshold(1_000_000)
check(ledger.entries()["E101"].rule.encode(), Files({}).read)
gc.freeze()
