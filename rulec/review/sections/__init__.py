"""The parts of a page. Each is a function from the context to blocks."""
