"""A cache on SeaweedFS's S3 server. The endpoint and the keys are always given outright."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

import pytest

from tests.build.projects import TIMEOUT, ids, tasks_of
from tests.build.servers import LOOPBACK, free_ports, serving
from tests.toolchains.support import eventually

pytestmark = pytest.mark.process

s3fs = pytest.importorskip("s3fs")

CACHE = "cache=s3://bucket/team"
SECRET = "dummy-secret"
ACTIONS = {"writer": ["Admin", "Read", "List", "Write"], "reader": ["Read", "List"]}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identities = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": may}
        for name, may in ACTIONS.items()
    ]
    (folder / "keys.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"-{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    with tempfile.TemporaryDirectory() as short:  # a socket's path must be
        command = [
            *("weed", "server", "-s3", "-s3.config=keys.json", f"-dir={folder}"),
            *(f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", f"-s3.ip.bind={LOOPBACK}"),
            "-master.telemetry=false",
            *("-s3.port.iceberg=0", "-master.volumeSizeLimitMB=8", "-volume.max=32"),
            *(f"-{part}.localSocket={short}/{part}" for part in ("filer", "s3")),
            *(f"{name}={number}" for name, number in ports.items()),
        ]
        with serving(command, folder, ports["-s3.port"]):
            assert eventually(lambda: takes_objects(ports["-s3.port"]))
            yield ports["-s3.port"]


def takes_objects(port):
    files = s3fs.S3FileSystem(
        endpoint_url=f"http://{LOOPBACK}:{port}",
        key="writer",
        secret=SECRET,
        client_kwargs={"region_name": "us-east-1"},
    )
    with suppress(OSError):
        files.makedirs("bucket", exist_ok=True)
        # After its first write a new server holds the others for 15 s, so the client sends them
        # again. The first copy lands seconds later, and would bring back a pruned entry.
        for _ in range(2):
            files.pipe_file("bucket/team/notes.txt", b"mine" * 100_000)
        return True


def sign_in(project, port, key="writer"):
    kept = {name: value for name, value in project.environment.items() if name[:4] != "AWS_"}
    project.environment = kept | {
        "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{port}",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
    }


def test_filling_restoring_and_pruning(fresh, port):
    sign_in(fresh, port)
    assert set(fresh.run("rule:fee", CACHE)["ran"]) == tasks_of("fee")
    built = fresh.outputs()
    shutil.rmtree(fresh.build)

    sign_in(fresh, port, "reader")
    report = fresh.run("rule:fee", CACHE)
    assert report["ran"] == [] and fresh.outputs() == built
    report = fresh.run("parse", CACHE)
    assert ids(report["ran"]) == {"door"} and "cannot be written" in report["output"]

    def prune(*options):
        command = [sys.executable, "-m", "rulec", "cache", "prune", CACHE[6:], *options]
        return subprocess.check_output(command, env=fresh.environment, text=True, timeout=TIMEOUT)

    with pytest.raises(subprocess.CalledProcessError):
        prune("--max-size=0B")
    sign_in(fresh, port)
    assert prune("--max-age=1h").startswith("deleted 0 entries")
    assert prune("--max-size=0B").startswith(f"deleted {len(tasks_of('fee'))} entries")
    shutil.rmtree(fresh.build)
    assert fresh.run("parse:fee", CACHE)["ran"] == ["parse:fee"]


@pytest.mark.parametrize("server", ["refuses", "hangs"])
def test_an_unreachable_server_warns_and_the_build_goes_on(fresh, server):
    fresh.append("dodo.py", "from rulec.build.cache import client\nclient.PATIENCE_SECONDS = 4\n")
    with socket.socket() as silent:
        silent.bind((LOOPBACK, 0))
        if server == "hangs":
            silent.listen()
        sign_in(fresh, silent.getsockname()[1])
        report = fresh.run("parse", CACHE)
    assert report["ran"] == ["parse:door", "parse:fee"]
    assert report["output"].count("warning: the cache s3://bucket/team cannot be reached") == 1
