"""Gathers a project's settings, task graph and build folder for one doit command."""

import os
from pathlib import Path

from rulec.build import ProjectError
from rulec.build.discovery import find_rules
from rulec.build.folder import BuildFolder
from rulec.build.graph import Graph
from rulec.build.per_folder import refuse_missing_folders
from rulec.build.settings import Settings


class Project:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = BuildFolder(settings.build)
        self.folder.refuse_foreign_report()
        self.rules, self._empty_entries = find_rules(settings)
        self.graph = Graph(self.rules)
        self.images_asked_for: set[str] = set()
        """Those that this command builds. Its tests use them as if they were built already."""
        self.selection: list[str] = []
        """The tasks that this command was asked for."""

    def require_rules(self) -> None:
        """Passing because a misspelt folder held nothing to check would be a false pass."""
        if self._empty_entries or not self.rules:
            named = ", ".join(map(repr, self._empty_entries)) or "an empty list"
            raise ProjectError(
                f"no .rule file was found in {named}; check 'rules' in [tool.rulec] and .gitignore"
            )
        if "rules" not in self.settings.overridden:
            refuse_missing_folders(self.settings)

    def writer_of(self, path: str) -> str | None:
        """The task that writes this file, if it is one of rulec's."""
        parts = Path(os.path.relpath(path, self.folder.root)).parts
        for depth in range(1, len(parts)):
            if rule := self.graph.rules.get("/".join(parts[:depth])):
                for task in self.graph.tasks_of(rule):
                    if parts[depth] in task.outputs:
                        return task.name
        return None
