"""Shared by the tests of toolchains."""

import time
from pathlib import Path

import pytest

from rulec.toolchains import Resolver, Skip, engine


def in_image(name):
    found = Resolver("docker").resolve(name)
    if isinstance(found, Skip):
        pytest.skip(found.reason)
    if found.needs_build:
        pytest.skip(f"the {found.image} image is not built; run `doit toolchain:{found.image}`")
    return found


def on_host(name):
    found = Resolver("host").resolve(name)
    if isinstance(found, Skip):
        pytest.skip(found.reason)
    return found


def containers_of(session_folder):
    with engine.connect() as client:
        return client.containers(all=True, filters={"label": f"rulec.session={session_folder}"})


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def script(path: Path, body: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
