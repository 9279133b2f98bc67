"""Finds each image's recipe and tag."""

from itertools import chain
from pathlib import Path

from rulec.descriptors import DESCRIPTORS, FOLDER
from rulec.shipped import RECIPES
from rulec.toolchains import engine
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
