"""Expands `import` and `apply`."""
