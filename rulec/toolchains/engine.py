"""Connects to the Docker engine.

Only an engine on a unix socket is used, because containers share a folder with this process.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from rulec.toolchains.errors import ToolchainError

REPOSITORY = "rulec-toolchain"

_DEFAULT_ADDRESS = "unix:///var/run/docker.sock"
# Podman lists a tag that names no registry with one of these before it.
_PODMAN_PREFIX = re.compile(r"^(?:docker\.io/library|localhost)/")
_LISTING_TIMEOUT = 30
_CALL_TIMEOUT = 600


def _address() -> str:
    return os.environ.get("DOCKER_HOST") or _DEFAULT_ADDRESS


def _socket_path() -> str | None:
    scheme, _, path = _address().partition("://")
    return path if scheme == "unix" else None


def no_answer() -> str:
    """What to tell the user when there is no engine to use."""
    if _socket_path() is None:
        return f"DOCKER_HOST is {_address()}, but only an engine on a unix socket can be used"
    return f"no Docker engine answers this user at {_address()}"


def built_tags() -> frozenset[str] | None:
    """The tags of the engine's images, or None if no engine answers.

    Every run must ask this afresh, as an image can come or go at any time. Importing `docker` would
    add over a quarter to a run with nothing to do, so this one request uses the standard library.
    """
    path = _socket_path()
    if path is None or not os.path.exists(path):
        return None
    import socket
    from http.client import HTTPConnection, HTTPException

    try:
        with closing(HTTPConnection("docker")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(_LISTING_TIMEOUT)
            connection.sock.connect(path)
            connection.request("GET", "/images/json")
            reply = connection.getresponse()
            body = reply.read()
    except (OSError, HTTPException):
        return None
    if reply.status != 200:
        return None
    tags = (tag for image in json.loads(body) for tag in image.get("RepoTags") or ())
    return frozenset(_PODMAN_PREFIX.sub("", tag) for tag in tags)


def has_image(tag: str) -> bool:
    return tag in (built_tags() or ())


def connect() -> Any:
    """The `docker` package's low-level client."""
    import docker

    if _socket_path() is None:
        raise ToolchainError(no_answer())
    try:
        return docker.APIClient(_address(), version="auto", timeout=_CALL_TIMEOUT)
    except docker.errors.DockerException:
        raise ToolchainError(no_answer()) from None


@contextmanager
def explained(attempt: str) -> Iterator[None]:
    """Turn Docker's failures into a ToolchainError that says what was being attempted."""
    from docker.errors import DockerException

    try:
        yield
    except (DockerException, OSError) as error:
        # The engine's own words where it gave any, without the HTTP around them.
        reason = getattr(error, "explanation", None) or error
        raise ToolchainError(f"could not {attempt}: {reason}") from error
