"""Shares images through a registry. Credentials are those of `docker login`."""

from contextlib import suppress
from typing import Any

from rulec.toolchains import engine
from rulec.toolchains.building import build_image
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.images import image_tag


def obtain_image(name: str, registry: str, *, push: bool) -> str:
    """Pulls a missing image, or else builds it, and pushes one that was not pulled.

    Gives lines that tell what happened. Trouble with the registry is only a warning among them.
    """
    tag = image_tag(name)
    lines = []
    with engine.connect() as client:
        # The tag is the same on every processor, and the image is not.
        shared = f"{registry.rstrip('/')}/{tag}-{client.version()['Arch']}"
        if not engine.has_image(tag):
            try:
                _pull(client, shared, tag)
                return f"pulled {shared}"
            except ToolchainError as error:
                lines.append(f"warning: {error}")
        lines.append(build_image(name))
        if push:
            try:
                _push(client, tag, shared)
                lines.append(f"pushed {shared}")
            except ToolchainError as error:
                lines.append(f"warning: {error}")
    return "\n".join(lines)


def _pull(client: Any, shared: str, tag: str) -> None:
    engine.pull(client, shared)
    with engine.explained(f"tag {shared}"):
        client.tag(shared, *tag.rsplit(":", 1))
    _untag(client, shared)


def _push(client: Any, tag: str, shared: str) -> None:
    with engine.explained(f"push {shared}"):
        client.tag(tag, *shared.rsplit(":", 1))
        try:
            engine.follow(client.push(shared, stream=True, decode=True))
        finally:
            _untag(client, shared)


def _untag(client: Any, shared: str) -> None:
    """The image stays, under rulec's own tag."""
    with suppress(OSError):
        client.remove_image(shared)
