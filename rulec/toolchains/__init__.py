"""Runs a toolchain's commands with this Python, the host's tools or Docker, and identifies it.

    found = Resolver("auto").resolve("go")        # a Toolchain or a Skip; both pickle
    with open_session() as session:               # once, in the main process; it pickles too
        with session.environment(found) as environment:       # in any process or thread of the run
            done = environment.run(["go", "version"])

Importing this package, resolving and opening a session take milliseconds: the `docker` package is
imported, and a container is started, only when a command needs one.
"""

from rulec.toolchains.catalogue import IMAGES, TOOLCHAINS
from rulec.toolchains.environment import Completed, Environment
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.images import image_tag
from rulec.toolchains.resolve import MODES, Mode, Resolver, Skip, Toolchain
from rulec.toolchains.session import Session, open_session

__all__ = [
    "IMAGES",
    "MODES",
    "TOOLCHAINS",
    "Completed",
    "Environment",
    "Mode",
    "Resolver",
    "Session",
    "Skip",
    "Toolchain",
    "ToolchainError",
    "image_tag",
    "open_session",
]
