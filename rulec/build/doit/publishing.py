"""Offers `publish` and `publish-check` as doit tasks.

They exist only in a project that names a destination, so any other may use the names for its own.
"""

from collections.abc import Callable, Collection

from doit.exceptions import TaskFailed
from doit.task import Task as DoitTask

from rulec.build import ProjectError
from rulec.build.graph import with_needs
from rulec.build.run import Run
from rulec.build.settings import Settings

PUBLISH = "publish"
_DOCS = {
    PUBLISH: "Copy tested code into the services' source trees",
    "publish-check": "Fail if the published code is not what the rules give now",
}


class PublishingTask(DoitTask):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name, [self._act], doc=_DOCS[name])

    def join(self, run: Run, selected: Collection[str]) -> None:
        """Only when it is selected: finding what it needs takes time for each rule."""
        from rulec.build.publishing.tasks import needs, second_checks

        self._run = run
        self.task_dep += dict.fromkeys(needs(run.project, tested=self.name == PUBLISH))
        if self.name == PUBLISH:
            self.task_dep += second_checks(run.project, self.task_dep, selected)
        elif PUBLISH in selected:
            self.task_dep.append(PUBLISH)

    def refusal(self, is_ignored: Callable[[str], bool], unmet: list[str]) -> TaskFailed | None:
        """doit would pass over this task in silence, and leave the old code where it is.

        `unmet` are the tasks that it waited for and that doit has passed over.
        """
        from rulec.build.publishing.tasks import needs

        project = self._run.project
        behind = with_needs(needs(project, tested=True), project.graph.needs)
        if ignored := list(filter(is_ignored, sorted({self.name, PUBLISH, *behind}))) or unmet:
            lines = [f"{name} is marked by `doit ignore`" for name in ignored]
            return TaskFailed("\n".join([*lines, "`doit forget TASK` takes a mark off"]))
        return None

    def _act(self) -> TaskFailed | None:
        from rulec.build.publishing.tasks import check, publish

        act, run = publish if self.name == PUBLISH else check, self._run
        try:
            run.report.notes.append(act(run.build))
        except (ProjectError, OSError) as error:
            return TaskFailed(str(error))
        return None


def publishing_tasks(settings: Settings) -> list[PublishingTask]:
    return [PublishingTask(name) for name in _DOCS] if settings.publishes else []
