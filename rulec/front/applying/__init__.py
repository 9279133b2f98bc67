"""Expands `apply`."""
