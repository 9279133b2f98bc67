"""doit's state for the user's own tasks, kept in the build folder beside rulec's."""

import json
from pathlib import Path
from typing import Any

from doit.dependency import JsonDB

from rulec import writing


class OwnState(JsonDB):  # type: ignore[misc]
    """doit's JSON file, but written atomically, and forgotten instead of fatal when damaged."""

    NAME = "rulec"

    def _load(self) -> dict[str, Any]:
        try:
            tasks = json.loads(Path(self.name).read_bytes())
        except ValueError:
            return {}
        sound = isinstance(tasks, dict) and all(isinstance(task, dict) for task in tasks.values())
        return dict(tasks) if sound else {}

    def dump(self) -> None:
        """Only after a change, so that `doit clean` works on a full disk."""
        path, state = Path(self.name), self.codec.encode(self._db).encode()
        if state != (path.read_bytes() if path.exists() else b"{}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            writing.replace(path, state)
