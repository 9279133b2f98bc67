"""One module for each area, found by its file name.

Each has `run(folder: Path) -> Iterator[Result]`, and gets an empty folder to work in.
"""
