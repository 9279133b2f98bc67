"""Java: one class with everything nested in it, and its runner."""
