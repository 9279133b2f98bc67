"""Opens the session that owns a run's scratch folders, containers and database server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from rulec.toolchains import lifetime
from rulec.toolchains.environment import Environment
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.resolve import Toolchain


class Session(NamedTuple):
    """A handle on an open session. It pickles, so worker processes can share one."""

    folder: Path

    @contextmanager
    def environment(self, toolchain: Toolchain) -> Iterator[Environment]:
        """A fresh scratch folder to run the toolchain in, deleted on leaving.

        The first one in an image starts the run's container for it, and builds the image if it
        was not there when the toolchain was resolved. Raises ToolchainError if that fails.
        """
        if not lifetime.is_open(self.folder):
            raise ToolchainError("the run has ended")
        with ExitStack() as on_close:
            yield _environment_class(toolchain)(toolchain, self.folder, on_close)


def _environment_class(toolchain: Toolchain) -> type[Environment]:
    if toolchain.image is None:
        from rulec.toolchains.host_environment import HostEnvironment

        return HostEnvironment
    from rulec.toolchains.container_environment import ContainerEnvironment

    return ContainerEnvironment


@contextmanager
def open_session() -> Iterator[Session]:
    """Open a session in the run's main process. This starts nothing.

    Whatever its environments start is gone when the block is left, and moments after this process
    dies in any other way.
    """
    with lifetime.owned_folder() as folder:
        yield Session(folder)
