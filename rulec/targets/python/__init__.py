"""Python: a typed module and its runner."""
