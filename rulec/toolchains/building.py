"""Builds an image through the `docker` package."""

import io
import re
from collections.abc import Mapping
from typing import Any

from rulec.toolchains import engine
from rulec.toolchains.catalogue import IMAGES
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.images import BASE, image_tag, recipe
from rulec.toolchains.lifetime import locked
from rulec.user_cache import cache_folder

_COLOUR = r"\x1b\[\d+m"


def build_image(name: str) -> str:
    """Build the image of this name (one of IMAGES) unless it is there, and give its tag.

    Safe to call from several processes at once. Raises ToolchainError, with the log's end.
    """
    if name not in IMAGES:
        raise ToolchainError(f"there is no image called {name}; there are {', '.join(IMAGES)}")
    tags = engine.built_tags()
    if tags is None:
        raise ToolchainError(engine.no_answer())
    tag = image_tag(name)
    if tag not in tags:
        _build_with_base(name)
    return tag


def _build_with_base(name: str) -> None:
    """Builds take turns, as they share the base."""
    from rulec.toolchains import debian, host  # slow to import, and only a build needs them

    with (
        engine.explained(f"build the {name} image"),
        locked(cache_folder() / "build.lock"),
        engine.connect() as client,
    ):
        if engine.has_image(image_tag(name)):
            return
        # The base is built every time so that it has the host's settings of today. While they
        # stay the same, Docker's layer cache makes that free.
        laid_over = {f"machine/{path}": content for path, content in host.files().items()}
        start, proxies = debian.obtain_debian(client), host.proxies()
        _build(client, BASE, {**recipe(BASE), **laid_over}, {"DEBIAN": start, **proxies})
        engine.notify(f"building {image_tag(name)}")
        _build(client, name, recipe(name), {"BASE": image_tag(BASE), **proxies})


def _build(client: Any, name: str, files: Mapping[str, bytes], arguments: dict[str, str]) -> None:
    events = client.build(
        fileobj=_archive(files),
        custom_context=True,
        tag=image_tag(name),
        buildargs=arguments,
        # A mirror or proxy that the host can reach is often out of a bridge network's reach.
        network_mode="host",
        rm=True,
        forcerm=True,
        decode=True,
    )
    log, failure = [], None
    for event in events:
        log.append(event.get("stream", ""))
        failure = failure or engine.failure_in(event)
    if failure or not engine.has_image(image_tag(name)):
        end = engine.log_end(re.sub(_COLOUR, "", "".join(log)))
        cause = failure or "the engine stopped without making it"
        raise ToolchainError(f"could not build the {name} image: {cause}\n{end}")


def _archive(files: Mapping[str, bytes]) -> io.BytesIO:
    import tarfile

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    buffer.seek(0)
    return buffer
