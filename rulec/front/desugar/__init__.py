"""Expands what the language offers for convenience into the core."""
