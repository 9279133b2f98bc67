import shutil

import pytest

from rulec.toolchains import images, open_session


@pytest.fixture(scope="module")
def session():
    with open_session() as opened:
        yield opened


@pytest.fixture
def recipes(tmp_path, monkeypatch):
    """A copy of the images' folders that the package reads instead of its own."""
    copy = shutil.copytree(images.RECIPES, tmp_path / "recipes")
    monkeypatch.setattr(images, "RECIPES", copy)
    return copy
