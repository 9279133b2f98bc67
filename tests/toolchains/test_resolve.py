"""Resolving, against a PATH of scripts that answer as the tools do."""

import pickle
import subprocess
import sys
from importlib.metadata import version

import pytest

from rulec.toolchains import IMAGES, MODES, TOOLCHAINS, Resolver, Skip, catalogue, image_tag
from tests.toolchains.support import in_image, script


@pytest.fixture
def path(tmp_path, monkeypatch):
    """The one folder on PATH, on a machine with no Docker that has seen no tool yet."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no.sock")
    return tmp_path / "bin"


def node(folder, release):
    answer = f'echo >> "$0.calls"; [ "$1" = -p ] && echo "$0" || echo v{release}'
    return script(folder / "node", answer)


def rustc(home, release="1.85.0"):
    return script(home / "bin/rustc", f'[ "$1" = --print ] && echo {home} || echo rustc {release}')


def touch(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()


def resolve(name, mode="auto"):
    return Resolver(mode).resolve(name)


@pytest.mark.parametrize("mode", MODES)
def test_python_needs_nothing_and_libraries_count_where_used(path, mode):
    python = resolve("python", mode)
    assert python.image is None
    for library in ("numpy", "wasmtime"):
        expected = f"{python.identity}; {library} {version(library)}"
        assert resolve(library, mode).identity == expected
    assert pickle.loads(pickle.dumps(python)) == python


def test_a_missing_library_is_a_skip(monkeypatch):
    monkeypatch.setitem(TOOLCHAINS, "numpy", catalogue.Parts(libraries=("absent",)))
    assert "pip install absent" in resolve("numpy").reason


def test_a_missing_tool_is_a_skip_that_says_how_to_get_it(path):
    assert resolve("go") == Skip(
        "go",
        "go is not on PATH; install go 1.21 or later,"
        " or build its Docker image with `doit toolchain:go`",
    )
    assert resolve("go", "host").reason.endswith("or use toolchains=docker")


def test_docker_mode_without_an_engine_does_not_use_the_host(path):
    node(path, "20.1.0")
    assert resolve("node", "docker").reason.startswith("no Docker engine answers")


def test_a_remote_engine_is_named_as_the_cause(path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "ssh://")
    assert "only an engine on a unix socket" in resolve("node", "docker").reason


@pytest.mark.toolchain
def test_versions_compare_as_numbers(path):
    node(path, "9.11.2")
    assert resolve("node").reason.startswith("node is too old (v9.11.2); install node 18 or later")
    node(path, "100.0.0")
    assert resolve("node").identity == "node: v100.0.0"


@pytest.mark.toolchain
def test_a_broken_tool_is_a_skip_with_its_complaint(path):
    script(path / "rustc", "echo 'no default toolchain' >&2; exit 1")
    assert "does not run (no default toolchain)" in resolve("rust").reason


@pytest.mark.toolchain
def test_a_tool_without_its_companion_is_a_skip(path):
    script(path / "go", "echo go version go1.24.4 linux/amd64")
    assert resolve("go").reason.startswith("there is no gofmt beside")


@pytest.mark.toolchain
def test_javascript_needs_no_tsc(path):
    node(path, "20.1.0")
    assert resolve("typescript").reason.startswith("tsc is not on PATH")
    script(path / "tsc", "echo Version 5.0.4")
    assert resolve("typescript").identity == "node: v20.1.0; tsc: Version 5.0.4"
    assert resolve("node").identity == "node: v20.1.0"


@pytest.mark.toolchain
def test_a_tool_is_asked_again_only_when_it_changes(path):
    node(path, "20.1.0")
    first = resolve("node")
    (path / "node.calls").unlink()
    assert resolve("node") == first
    assert not (path / "node.calls").exists()
    node(path, "22.1.0")
    assert resolve("node").identity == "node: v22.1.0"


@pytest.mark.toolchain
@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"a": 1}', b"\xff"])
def test_a_damaged_memory_is_ignored(path, damage):
    node(path, "20.1.0")
    first = resolve("node")
    (memory,) = (path.parent / "cache/rulec").iterdir()
    memory.write_bytes(damage)
    assert resolve("node") == first


@pytest.mark.toolchain
def test_a_shim_is_followed_on_every_run(path, tmp_path, monkeypatch, session):
    script(path / "rustc", 'exec "$CHOSEN" "$@"')
    for release in ("1.80.0", "1.90.0"):
        monkeypatch.setenv("CHOSEN", str(rustc(tmp_path / release, release)))
        found = resolve("rust")
        assert found.identity == f"rustc: rustc {release}"
    monkeypatch.setenv("CHOSEN", str(tmp_path / "1.80.0/bin/rustc"))
    with session.environment(found) as environment:
        assert environment.run(["rustc", "--version"]).stdout == b"rustc 1.90.0\n"


@pytest.mark.toolchain
def test_a_shim_that_cannot_say_where_it_leads_is_never_remembered(path, monkeypatch):
    node(path, "20.1.0")
    script(path / "tsc", 'echo "Version $CHOSEN"')
    for release in ("5.0.4", "5.9.3"):
        monkeypatch.setenv("CHOSEN", release)
        assert resolve("typescript").identity.endswith(release)


@pytest.mark.toolchain
def test_wasi_is_probed_apart_from_rustc(path):
    home = path.parent
    rustc(home)
    assert resolve("rust").flags == ()
    assert "rustup target add wasm32-wasip1" in resolve("rust-wasi").reason
    touch(home / "lib/rustlib/wasm32-wasip1/lib/libstd-0.rlib")
    assert "install lld" in resolve("rust-wasi").reason
    touch(path / "wasm-ld-19")
    assert resolve("rust-wasi").flags == ("-C", "linker=wasm-ld-19")
    touch(home / "lib/rustlib/x86_64-unknown-linux-gnu/bin/rust-lld")
    assert resolve("rust-wasi").flags == ()


@pytest.mark.toolchain
def test_auto_prefers_a_built_image_and_never_builds(recipes):
    built = in_image("node")
    assert resolve("node") == built
    with (recipes / "node/Dockerfile").open("a") as dockerfile:
        dockerfile.write("# changed\n")
    assert "rulec-toolchain" not in repr(resolve("node"))
    changed = resolve("node", "docker")
    assert changed.needs_build
    assert changed.identity != built.identity


@pytest.mark.parametrize(
    ("file", "affected"),
    [("go/Dockerfile", {"go"}), ("go/warm.go", {"go"}), ("base/Dockerfile", set(IMAGES))],
)
def test_an_edit_changes_only_the_tags_that_it_bears_on(recipes, file, affected):
    before = {name: image_tag(name) for name in IMAGES}
    (recipes / file).write_text("changed")
    assert {name for name in IMAGES if image_tag(name) != before[name]} == affected


@pytest.mark.process
def test_resolving_imports_nothing_heavy():
    program = (
        "import sys; from rulec.toolchains import *\n"
        "list(map(Resolver('docker').resolve, TOOLCHAINS))\n"
        "with open_session(): print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"docker", "subprocess", "numpy", "wasmtime"} & set(modules)
