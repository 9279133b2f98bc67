"""The images: their inputs, their tags, and building the ones that are missing."""

import hashlib
import sys
from collections.abc import Callable

from rulec.shipped import RECIPES
from rulec.toolchains import engine
from rulec.toolchains.catalogue import IMAGES
from rulec.toolchains.errors import ToolchainError

BASE = "base"


def recipe(name: str) -> dict[str, bytes]:
    """The files of an image's folder, by name."""
    files = sorted((RECIPES / name).iterdir())
    return {file.name: file.read_bytes() for file in files if not file.name.startswith(".")}


def image_tag(name: str) -> str:
    """The image's tag, from the hash of its folder and the base's. Needs no Docker."""
    digest = hashlib.sha256()
    for folder in dict.fromkeys((BASE, name)):
        for file, content in recipe(folder).items():
            digest.update(f"{folder}/{file}\0{len(content)}\0".encode() + content)
    return f"{engine.REPOSITORY}-{name}:{digest.hexdigest()[:16]}"


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def build_image(name: str, notify: Callable[[str], None] = _to_stderr) -> str:
    """Build the image of this name (one of IMAGES) unless it is there, and give its tag.

    `notify` gets the few lines that the user should see, such as a fall back to the local base.
    Safe to call from several processes at once. Raises ToolchainError, with the log's end.
    """
    if name not in IMAGES:
        raise ToolchainError(f"there is no image called {name}; there are {', '.join(IMAGES)}")
    tags = engine.built_tags()
    if tags is None:
        raise ToolchainError(engine.no_answer())
    tag = image_tag(name)
    if tag not in tags:
        from rulec.toolchains.building import build

        build(name, notify)
    return tag
