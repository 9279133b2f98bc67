import pytest

from tests.lsp.support import PROJECT, write


@pytest.fixture
def project(tmp_path):
    write(tmp_path, PROJECT)
    return tmp_path
