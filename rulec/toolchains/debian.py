"""Gets the Debian that the base image starts from: pulls it, or makes it with mmdebstrap."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from rulec.toolchains import engine, host
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.images import BASE, recipe

LOCAL = "local"
LOCAL_IMAGE = f"{engine.REPOSITORY}-debian:{host.SUITE}"

_NO_MANUALS = "--dpkgopt=path-exclude=/usr/share/man/*"


def pinned_image() -> str:
    (reference,) = re.findall(r"(?m)^ARG DEBIAN=(\S+)", recipe(BASE)["Dockerfile"].decode())
    return str(reference)


def obtain_debian(client: Any) -> str:
    """The name of a Debian image that the engine now has."""
    wanted = os.environ.get("RULEC_BASE_IMAGE") or pinned_image()
    if wanted != LOCAL:
        try:
            if not client.images(wanted):
                engine.pull(client, wanted)
            return wanted
        except ToolchainError as error:
            engine.notify(f"{error}; using a base made locally instead")
    if not engine.has_image(LOCAL_IMAGE):
        _bootstrap(client)
    return LOCAL_IMAGE


def _bootstrap(client: Any) -> None:
    if shutil.which("mmdebstrap") is None:
        raise ToolchainError(
            "making the base locally needs mmdebstrap; install it, or set RULEC_BASE_IMAGE"
            f" to a copy of {pinned_image()} that can be pulled"
        )
    engine.notify(f"making Debian {host.SUITE} with mmdebstrap")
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
            raise ToolchainError(f"mmdebstrap failed:\n{engine.log_end(done.stderr)}")
        repository, _, tag = LOCAL_IMAGE.partition(":")
        client.import_image_from_file(str(archive), repository=repository, tag=tag)
