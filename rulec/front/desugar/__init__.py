"""Expands typed formulas and tables into the core, as internals/expansions.md sets out."""
