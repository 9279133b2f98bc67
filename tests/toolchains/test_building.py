"""Builds on the real engine, from recipes that install nothing."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rulec.toolchains import IMAGES, ToolchainError, building, engine, host, images
from rulec.toolchains.building import build_image
from tests.toolchains.support import in_image, script

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"


@pytest.fixture
def dockerfile(client, request, monkeypatch):
    """A recipe to write, whose tags and whose base's tags no real image has."""
    monkeypatch.setenv("RULEC_BASE_IMAGE", in_image("php").tag)
    recipes = request.getfixturevalue("recipes")
    (recipes / "base/Dockerfile").write_text(
        f"ARG DEBIAN=none\nFROM ${{DEBIAN}}\nLABEL test={recipes}\nCOPY machine/ /\n"
    )
    yield recipes / "ruby/Dockerfile"
    for tag in map(images.image_tag, ("ruby", images.BASE)):
        if client.images(tag):
            client.remove_image(tag)


@pytest.fixture
def empty_registry():
    class NothingHere(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        do_HEAD = do_GET

        def log_message(self, *_):
            """Keeps stderr for rulec's own words."""

    with HTTPServer(("127.0.0.1", 0), NothingHere) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_folder_is_an_image_of_the_catalogue():
    assert {folder.name for folder in images.RECIPES.iterdir()} == {images.BASE, *IMAGES}


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ToolchainError, match="no image called cobol; there are node, rust"):
        build_image("cobol")


@pytest.mark.toolchain
def test_a_build_sees_the_proxy_but_the_image_does_not_keep_it(
    client, dockerfile, monkeypatch, capsys
):
    monkeypatch.setenv("http_proxy", "http://user:hunter2@127.0.0.1")
    dockerfile.write_text('ARG BASE\nFROM ${BASE}\nRUN echo "$http_proxy" | grep -q hunter\n')
    tag = build_image("ruby")
    assert build_image("ruby") == tag
    assert capsys.readouterr().err == f"building {tag}\n"
    assert "hunter2" not in json.dumps([client.inspect_image(tag), client.history(tag)])


@pytest.mark.toolchain
def test_a_failed_build_shows_its_log_and_tags_nothing(client, dockerfile):
    dockerfile.write_text("ARG BASE\nFROM ${BASE}\nRUN expr 6 '*' 7000 && false\n")
    with pytest.raises(ToolchainError, match=r"(?s)could not build the ruby image.*42000"):
        build_image("ruby")
    assert images.image_tag("ruby") not in engine.built_tags()


@pytest.mark.toolchain
def test_a_failed_pull_falls_back_to_the_local_base(client, empty_registry, monkeypatch, capsys):
    if not client.images(building.LOCAL_IMAGE):
        pytest.skip("no base has been made locally")
    monkeypatch.setenv("RULEC_BASE_IMAGE", f"{empty_registry}/debian:13")
    assert building.obtain_debian(client) == building.LOCAL_IMAGE
    assert capsys.readouterr().err.startswith(f"could not pull {empty_registry}/debian:13")


@pytest.mark.toolchain
def test_a_local_base_names_what_stops_it(client, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "LOCAL_IMAGE", "rulec-toolchain-debian:never-made")
    monkeypatch.setenv("RULEC_BASE_IMAGE", "local")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolchainError, match="needs mmdebstrap"):
        building.obtain_debian(client)
    script(tmp_path / "mmdebstrap", "echo 'E: no keyring' >&2; exit 1")
    with pytest.raises(ToolchainError, match="mmdebstrap failed:\nE: no keyring"):
        building.obtain_debian(client)


@pytest.mark.toolchain
def test_only_certificates_are_taken_from_the_bundle(tmp_path, monkeypatch):
    key = CERTIFICATE.replace("CERTIFICATE", "PRIVATE KEY").replace("AAAA", "hunter2")
    (tmp_path / "bundle").write_text(f"{key}\n{CERTIFICATE}\n{key}")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "bundle"))
    laid = b"".join(host.files().values()).decode()
    assert CERTIFICATE in laid
    assert "hunter2" not in laid


@pytest.mark.toolchain
def test_the_mirror_and_proxy_are_read_from_apt(tmp_path, monkeypatch):
    for name in ("RULEC_DEBIAN_MIRROR", "http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert host.apt_sources() == []
    listing = [
        "Other http://127.0.0.1/o",
        "Debian http://u:p@127.0.0.1",
        "Debian http://127.0.0.1/d",
    ]
    script(tmp_path / "apt-get", "\n".join(f"echo {line}" for line in listing))
    script(tmp_path / "apt-config", """echo 'Acquire::http::Proxy "http://127.0.0.1:3142";'""")
    assert host.apt_sources() == ["deb http://127.0.0.1/d trixie main"]
    assert host.proxies()["http_proxy"] == "http://127.0.0.1:3142"


def test_a_mirror_with_a_password_is_refused(monkeypatch):
    monkeypatch.setenv("RULEC_DEBIAN_MIRROR", "http://user:hunter2@127.0.0.1/debian")
    with pytest.raises(ToolchainError, match="no credentials") as refusal:
        host.apt_sources()
    assert "hunter2" not in str(refusal.value)
