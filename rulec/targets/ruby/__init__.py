"""Ruby: a module and its runner."""
