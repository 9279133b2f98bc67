"""The parts of a page. Each is a function from the dossier to blocks."""
