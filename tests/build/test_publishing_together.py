"""Published rules build together, in one module, package or crate, by the real compilers."""

import os
from pathlib import Path

import pytest

from rulec.build.publishing import layout
from rulec.build.settings import Destination
from rulec.check import check_file
from rulec.toolchains import open_session
from tests.build.projects import Project, rule
from tests.build.test_imports import ON_SIZE, SIZES
from tests.targets.harness import toolchain_or_skip, write_files
from tests.targets.publishing import published
from tests.test_manual import block

HARD_CASES = sorted(Path(__file__).parent.parent.glob("targets/cases/*.rule"))
GO = """package main

import (
	"example.com/shop/internal/rules/doorcode"
	"example.com/shop/internal/rules/parcelfee"
	"fmt"
)

func main() {
	fee, _ := parcelfee.ParcelFee(parcelfee.Input{Weight: 2001})
	admitted, _ := doorcode.DoorCode(doorcode.Input{Member: true})
	fmt.Println(fee, admitted)
}
"""
JAVA = """import com.example.rules.*;

public class Shop {
    public static void main(String[] arguments) {
        System.out.println(ParcelFee.parcelFee(2001) + " " + DoorCode.doorCode(true));
    }
}
"""
RUST = """mod rules;
use rules::{door_code::door_code, parcel_fee};

fn main() {
    let fee = parcel_fee::parcel_fee(parcel_fee::Gram(2001)).unwrap();
    println!("{} {}", fee.0, door_code(true).unwrap());
}
"""
SWIFT = "print(try parcelFee(weight: ParcelFee.Gram(2001)).value, try doorCode(member: true))\n"
PASSING_ONE_VALUE = {
    "go": """package main

import (
	"example.com/shop/internal/rules/pack"
	"example.com/shop/internal/rules/post"
	"example.com/shop/internal/rules/sizesenums"
	"fmt"
)

func main() {
	first, _ := pack.Pack(pack.Input{Size: sizesenums.SizeLarge})
	second, _ := post.Post(post.Input{Size: sizesenums.SizeLarge})
	fmt.Println(first + second)
}
""",
    "java": """import com.example.rules.*;

public class Shop {
    public static void main(String[] arguments) {
        System.out.println(Pack.pack(SizesEnums.Size.LARGE) + Post.post(SizesEnums.Size.LARGE));
    }
}
""",
    "rust": """mod rules;
use rules::{pack::pack, post::post, sizes_enums::Size};

fn main() {
    println!("{}", pack(Size::Large).unwrap() + post(Size::Large).unwrap());
}
""",
}
SERVICES = {
    "go": (
        Destination("go", "internal/rules"),
        {"main.go": GO, "go.mod": "module example.com/shop\n\ngo 1.21\n"},
        "export GOWORK=off GOFLAGS=-buildvcs=false; go build ./... && go run .",
    ),
    "java": (
        Destination("java", "src/main/java/com/example/rules", "com.example.rules"),
        {"src/main/java/Shop.java": JAVA},
        "javac -encoding UTF-8 -Xlint:all -Werror -d out $(find src -name '*.java')\n"
        "java -cp out Shop",
    ),
    "rust": (
        Destination("rust", "src/rules"),
        {"src/main.rs": RUST},
        r"ls src/rules | sed 's/\(.*\)\.rs/pub mod r#\1;/' > src/rules.rs"
        "\nrustc --edition 2021 -D warnings src/main.rs && ./main",
    ),
    "swift": (
        Destination("swift", "Sources/Rules"),
        {"Sources/Rules/main.swift": SWIFT},
        "swiftc -warnings-as-errors -wmo -module-name Rules Sources/Rules/*.swift -o a && ./a",
    ),
}


def _files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


@pytest.mark.toolchain
@pytest.mark.parametrize("target", SERVICES)
def test_a_service_builds_with_many_rules(target, tmp_path):
    toolchain = toolchain_or_skip(target)
    destination, own_files, script = SERVICES[target]
    project = Project(tmp_path)
    project.environment["PATH"] = os.environ["PATH"]
    project.write("dodo.py", "import rulec.pipeline\nrulec.pipeline.install()\n")
    shown = block("docs/monorepo.md", "toml", 1).splitlines()
    lines = [line for line in shown if not line.startswith("publish") or f".{target} " in line]
    project.write("pyproject.toml", "\n".join(["[tool.rulec]", 'rules = ["services"]', *lines]))
    for name in ("fee", "door"):
        project.write(f"services/shop/{name}.rule", rule(name))
    service = tmp_path / "services/shop"
    write_files(service, {name: text.encode() for name, text in own_files.items()})
    assert f"test:services/shop/fee:{target}" in project.run("publish")["ran"]

    folder = service / destination.folder
    types = layout.common_files(destination._replace(folder=str(folder)), {})
    written = {path for path in folder.rglob("*") if path.is_file()}
    assert len(written - {service / name for name in own_files}) == 2 + len(types) and HARD_CASES
    rules = [*service.glob("*.rule"), *HARD_CASES]
    published(folder, target, map(check_file, rules), package=destination.package)
    files = _files_in(service)
    with open_session() as session, session.environment(toolchain) as place:
        write_files(place.folder, files)
        done = place.run(["sh", "-ec", script], timeout=600)
    assert done.ok, done.describe()
    assert done.stdout == b"700 true\n"


@pytest.mark.toolchain
@pytest.mark.parametrize("target", PASSING_ONE_VALUE)
def test_published_rules_share_an_enums_type(target, tmp_path, monkeypatch):
    toolchain = toolchain_or_skip(target)
    destination, own_files, script = SERVICES[target]
    own_files = own_files | {next(iter(own_files)): PASSING_ONE_VALUE[target]}
    files = {name: text.encode() for name, text in own_files.items()}
    write_files(tmp_path, files | {"sizes.rule": SIZES.encode()})
    monkeypatch.chdir(tmp_path)
    paths = [tmp_path / f"{alias}.rule" for alias in ("post", "pack")]
    for path in paths:
        path.write_text(ON_SIZE.format(name=path.stem, path="sizes.rule"))
    folder = tmp_path / destination.folder
    published(folder, target, map(check_file, paths), package=destination.package)
    files = _files_in(tmp_path)
    with open_session() as session, session.environment(toolchain) as place:
        write_files(place.folder, files)
        done = place.run(["sh", "-ec", script], timeout=600)
    assert done.ok and done.stdout == b"4\n", done.describe()
