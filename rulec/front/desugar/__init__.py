"""Expands typed formulas and tables into the core, as docs/expansions.md sets out."""
