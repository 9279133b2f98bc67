"""`publish` and `publish-check` as doit tasks.

They exist only in a project that names a destination, so any other may use the names for its own.
"""

from collections.abc import Collection

from doit.exceptions import TaskFailed
from doit.task import Task

from rulec.pipeline.run import Run
from rulec.pipeline.settings import ProjectError, Settings

PUBLISH = "publish"
_DOCS = {
    PUBLISH: "Copy tested code into the services' source trees",
    "publish-check": "Fail if the published code is not what the rules give now",
}


class PublishingTask(Task):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name, [self._act], doc=_DOCS[name])

    def join(self, run: Run, selected: Collection[str]) -> None:
        """Only when it is selected: finding what it needs takes a step for each rule."""
        from rulec.pipeline.publishing.tasks import needs

        self._run = run
        self.task_dep += dict.fromkeys(needs(run.project, tested=self.name == PUBLISH))
        if self.name != PUBLISH and PUBLISH in selected:
            self.task_dep.append(PUBLISH)

    def _act(self) -> TaskFailed | None:
        from rulec.pipeline.publishing.tasks import check, publish

        act, run = publish if self.name == PUBLISH else check, self._run
        try:
            run.report.notes.append(act(run.project, run.build))
        except (ProjectError, OSError) as error:
            return TaskFailed(str(error))
        return None


def publishing_tasks(settings: Settings) -> list[PublishingTask]:
    return [PublishingTask(name) for name in _DOCS] if settings.publishes else []
