"""Gets a toolchain's image: builds it on a Debian base, or pulls it from a registry."""

import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rulec.toolchains import engine, host
from rulec.toolchains.catalogue import IMAGES
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.images import BASE, image_tag, recipe
from rulec.toolchains.lifetime import locked
from rulec.user_cache import cache_folder

LOCAL = "local"
LOCAL_IMAGE = f"{engine.REPOSITORY}-debian:{host.SUITE}"

_COLOUR = r"\x1b\[\d+m"
_NO_MANUALS = "--dpkgopt=path-exclude=/usr/share/man/*"
_LOG_LINES = 25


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
        start, proxies = obtain_debian(client), host.proxies()
        _build(client, BASE, {**recipe(BASE), **laid_over}, {"DEBIAN": start, **proxies})
        _notify(f"building {image_tag(name)}")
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
        failure = failure or _failure_in(event)
    if failure or not engine.has_image(image_tag(name)):
        end = _log_end(re.sub(_COLOUR, "", "".join(log)))
        cause = failure or "the engine stopped without making it"
        raise ToolchainError(f"could not build the {name} image: {cause}\n{end}")


def _archive(files: Mapping[str, bytes]) -> io.BytesIO:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    buffer.seek(0)
    return buffer


def obtain_debian(client: Any) -> str:
    """The name of a Debian image that the engine now has."""
    (pinned,) = re.findall(r"(?m)^ARG DEBIAN=(\S+)", recipe(BASE)["Dockerfile"].decode())
    wanted: str = os.environ.get("RULEC_BASE_IMAGE") or pinned
    if wanted != LOCAL:
        try:
            if not client.images(wanted):
                pull(client, wanted)
            return wanted
        except ToolchainError as error:
            _notify(f"{error}; using a base made locally instead")
    if not engine.has_image(LOCAL_IMAGE):
        _bootstrap(client, pinned)
    return LOCAL_IMAGE


def _bootstrap(client: Any, pinned: str) -> None:
    if shutil.which("mmdebstrap") is None:
        raise ToolchainError(
            "making the base locally needs mmdebstrap; install it, or set RULEC_BASE_IMAGE"
            f" to a copy of {pinned} that can be pulled"
        )
    _notify(f"making Debian {host.SUITE} with mmdebstrap")
    with tempfile.TemporaryDirectory(prefix="rulec-debian-") as folder:
        archive = Path(folder, "root.tar")
        options = ["--variant=minbase", _NO_MANUALS]
        done = subprocess.run(
            ["mmdebstrap", *options, host.SUITE, str(archive), *host.apt_sources()],
            env={**os.environ, **host.proxies()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if done.returncode:
            raise ToolchainError(f"mmdebstrap failed:\n{_log_end(done.stderr)}")
        repository, _, tag = LOCAL_IMAGE.partition(":")
        client.import_image_from_file(str(archive), repository=repository, tag=tag)


def obtain_image(name: str, registry: str, *, push: bool) -> str:
    """Pulls a missing image, or else builds it, and pushes one that was not pulled.

    Gives lines that tell what happened. Trouble with the registry is only a warning among them.
    Credentials are those of `docker login`.
    """
    tag = image_tag(name)
    lines = []
    with engine.connect() as client:
        # The tag is the same on every processor, and the image is not.
        shared = f"{registry.rstrip('/')}/{tag}-{client.version()['Arch']}"
        if not engine.has_image(tag):
            try:
                pull(client, shared)
                with engine.explained(f"tag {shared}"):
                    client.tag(shared, *tag.rsplit(":", 1))
                _untag(client, shared)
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


def _push(client: Any, tag: str, shared: str) -> None:
    with engine.explained(f"push {shared}"):
        client.tag(tag, *shared.rsplit(":", 1))
        try:
            _follow(client.push(shared, stream=True, decode=True))
        finally:
            _untag(client, shared)


def _untag(client: Any, shared: str) -> None:
    """The image stays, under rulec's own tag."""
    with suppress(OSError):
        client.remove_image(shared)


def _failure_in(event: Mapping[str, Any]) -> str | None:
    """What went wrong, if an event of a build, pull or push says so. `error` is deprecated."""
    if "errorDetail" not in event and "error" not in event:
        return None
    detail = event.get("errorDetail") or {}
    return str(detail.get("message") or event.get("error") or f"the engine reported {detail}")


def _follow(events: Iterable[Mapping[str, Any]]) -> None:
    """Waits for a pull or a push to end. Raises OSError if it fails."""
    for event in events:
        if failure := _failure_in(event):
            raise OSError(failure)


def pull(client: Any, reference: str) -> None:
    with engine.explained(f"pull {reference}"):
        _follow(client.pull(reference, stream=True, decode=True))


def _notify(message: str) -> None:
    """Tells the user of a slow or surprising step in making an image."""
    print(message, file=sys.stderr, flush=True)


def _log_end(log: str) -> str:
    """The part of a failed build's log that is worth showing."""
    return "\n".join(log.strip().splitlines()[-_LOG_LINES:])
