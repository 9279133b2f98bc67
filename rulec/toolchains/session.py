"""A run's share of the machine: its scratch folders, its containers and its database server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from rulec.toolchains import lifetime
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.place import Place
from rulec.toolchains.resolve import Toolchain


class Session(NamedTuple):
    """A handle on an open session. It pickles, so worker processes can share one."""

    folder: Path

    @contextmanager
    def place(self, toolchain: Toolchain) -> Iterator[Place]:
        """A fresh scratch folder to run the toolchain in, deleted on leaving.

        The first place in an image starts the run's container for it, and builds the image if it
        was not there when the toolchain was resolved. Raises ToolchainError if that fails.
        """
        import tempfile

        if not lifetime.is_open(self.folder):
            raise ToolchainError("the run has ended")
        with tempfile.TemporaryDirectory(
            prefix=f"{toolchain.name}-", dir=self.folder, ignore_cleanup_errors=True
        ) as private:
            place = _kind_of_place(toolchain)(toolchain, self.folder, Path(private))
            with closing(place):
                yield place


def _kind_of_place(toolchain: Toolchain) -> type[Place]:
    if toolchain.image is None:
        from rulec.toolchains.host_place import HostPlace

        return HostPlace
    from rulec.toolchains.container_place import ContainerPlace

    return ContainerPlace


@contextmanager
def open_session() -> Iterator[Session]:
    """Open a session in the run's main process. This starts nothing.

    Whatever its places start is gone when the block is left, and moments after this process dies
    in any other way.
    """
    with lifetime.owned_folder() as folder:
        yield Session(folder)
