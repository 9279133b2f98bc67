"""Lists the example rules."""

from pathlib import Path

from rulec.build.shared_files import is_shared_file

FOLDER = Path(__file__).parents[1] / "rules"
CORPUS = sorted(path for path in FOLDER.rglob("*.rule") if not is_shared_file(str(path)))
"""It leaves out the files of `enums`."""
