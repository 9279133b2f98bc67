"""Finds each image's recipe and tag, and builds the images that are missing."""

import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from rulec.descriptors import DESCRIPTORS, FOLDER
from rulec.shipped import RECIPES
from rulec.toolchains import engine
from rulec.toolchains.catalogue import IMAGES
from rulec.toolchains.contents import contents_of, digest_of
from rulec.toolchains.errors import ToolchainError

BASE = "base"


def recipe(name: str) -> dict[str, bytes]:
    """The files of an image's folder. A target's own folder may hold that, as `images/NAME`."""
    in_targets = (Path(FOLDER, target, "images", name) for target in DESCRIPTORS)
    for folder in chain([RECIPES / name], in_targets):
        if files := contents_of(folder):
            return files
    raise ToolchainError(f"there is no Dockerfile for the {name} image")


def image_tag(name: str) -> str:
    """The image's tag, from the hash of its folder and the base's. Needs no Docker."""
    files = {f"{it}/{file}": data for it in (BASE, name) for file, data in recipe(it).items()}
    return f"{engine.REPOSITORY}-{name}:{digest_of(files)}"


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
