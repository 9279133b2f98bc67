"""Images through a real registry on loopback. The image is empty but for a label."""

import io

import pytest

from rulec.toolchains import building
from tests.build.servers import LOOPBACK, free_ports, serving
from tests.build.test_docker import IN_AN_IMAGE, TESTS, without_the_image
from tests.toolchains.support import in_image

pytestmark = pytest.mark.toolchain


@pytest.fixture
def address(tmp_path):
    (port,) = free_ports(1)
    (tmp_path / "config.yml").write_text(
        f"version: 0.1\nhttp: {{addr: '{LOOPBACK}:{port}'}}\n"
        f"storage: {{filesystem: {{rootdirectory: {tmp_path}/images}}}}\n"
    )
    with serving(["docker-registry", "serve", "config.yml"], tmp_path, port):
        yield f"{LOOPBACK}:{port}/team"


@pytest.fixture
def image(client, tmp_path, monkeypatch):
    """Its tag, and a list that grows with each build."""
    tag, builds = f"rulec-test-registry:{free_ports(1)[0]}", []

    def build(name):
        if not client.images(tag):
            recipe = f"FROM scratch\nCOPY Dockerfile /\nLABEL test={tmp_path}\n".encode()
            builds.append(list(client.build(fileobj=io.BytesIO(recipe), tag=tag, rm=True)))
        return tag

    monkeypatch.setattr(building, "image_tag", lambda name: tag)
    monkeypatch.setattr(building, "build_image", build)
    yield tag, builds
    if client.images(tag):
        client.remove_image(tag)


def test_an_image_is_built_once_and_then_pulled(client, address, image):
    tag, builds = image
    shared = f"{address}/{tag}-{client.version()['Arch']}"
    assert "pushed" not in building.obtain_image("go", address, push=False)
    client.remove_image(tag)
    told = building.obtain_image("go", address, push=True)
    assert "warning: could not pull" in told and told.endswith(f"pushed {shared}")
    pushed = client.inspect_image(tag)["Id"]
    client.remove_image(tag)
    assert building.obtain_image("go", address, push=True) == f"pulled {shared}"
    assert len(builds) == 2
    found = client.inspect_image(tag)
    assert (found["Id"], found["RepoTags"]) == (pushed, [tag])


def test_a_registry_that_is_down_only_warns(client, image):
    told = building.obtain_image("go", f"{LOOPBACK}:{free_ports(1)[0]}", push=True)
    assert "warning: could not pull" in told and "warning: could not push" in told
    assert client.inspect_image(image[0])["RepoTags"] == [image[0]]


@pytest.mark.parametrize("read_only", [0, 1])
def test_the_settings_reach_the_task(built, read_only):
    in_image("postgres")
    built.append("dodo.py", IN_AN_IMAGE)
    without_the_image(built, "return Result(message=f'{job.registry} {job.push}')")
    address = f"{LOOPBACK}:{free_ports(1)[0]}/team"
    settings = ["toolchains=docker", f"images={address}", f"cache_read_only={read_only}"]
    assert f"{address} {not read_only}" in built.run(TESTS[0], *settings)["output"]
