"""Checks the types and units of a resolved tree, and builds the core from what it understands."""
