"""Importing this loads what a check needs. Every worker is forked from a process that did so."""

import gc

from rulec.lsp import checking, renaming  # noqa: F401
from rulec.report import ledger

# A large table is millions of objects without cycles; the default threshold rescans them all.
gc.set_threshold(1_000_000)
checking.warm_up(ledger.entries()["E101"].rule.encode())
gc.freeze()
