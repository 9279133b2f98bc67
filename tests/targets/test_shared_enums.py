"""Two rules that import one enum have one type for it, and a display name for each value."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from wasmtime import Store
from wasmtime.component import Component, Linker

from rulec.check import check, files_beside
from rulec.cli.gen_command import command
from rulec.descriptors import DESCRIPTORS
from rulec.lower import lower
from rulec.targets import TARGETS, Declined, shared_paths, target_files, types_paths
from rulec.targets.header import alias_in, imports_in, is_generated, shared_in
from tests.targets.callers import printed
from tests.targets.harness import CASES, checked_composed, generate, imported

PAIR = CASES / "composed" / "pair"
SHARING = [target for target in TARGETS if DESCRIPTORS[target].shared_module]
BIKE = "A 'bike' */ ?> ${x} #{x} \\ 自転車"

PYTHON = """
import fare, pick
for sent in pick.pick(1), pick.pick(9):
    print(fare.vehicle_label(sent), fare.band_label(fare.fare(sent)), sep="\\n")
assert pick.pick(1) < fare.Vehicle.VAN <= pick.Craft.CLASS and not pick.pick(9) > pick.pick(9)
"""
SCRIPT = """
import { band_label, fare, vehicle_label } from "./fare.EXT";
import { pick } from "./pick.EXT";
for (const sent of [pick(1n), pick(9n)]) {
  console.log(`${vehicle_label(sent)}\\n${band_label(fare(sent))}`);
}
"""
RUST = """
mod fare;
mod fleet_enums;
mod pick;
fn main() {
    let all = [pick::pick(1).unwrap(), pick::pick(9).unwrap()];
    for sent in all {
        println!("{}\\n{}", fare::vehicle_label(sent), fare::band_label(fare::fare(sent).unwrap()));
    }
    assert!(all[0] < fare::Vehicle::Van);
}
"""
RUBY = """
require_relative "fare"
require_relative "pick"
[Pick.pick(1), Pick.pick(9)].each do |sent|
  puts Fare.vehicle_label(sent), Fare.band_label(Fare.fare(sent))
end
raise unless Pick::Craft.equal?(Fare::Vehicle)
"""
PHP = r"""<?php
require "fare.php";
require "pick.php";
foreach ([Pick\pick(1), Pick\pick(9)] as $sent) {
    echo Fare\vehicle_label($sent), "\n", Fare\band_label(Fare\fare($sent)), "\n";
}
exit(Pick\pick(9) === Fare\Vehicle::VAN ? 0 : 1);
"""
GO = """package main
import ("fare"; "fmt"; "pick")
func main() {
    for _, parcels := range []int64{1, 9} {
        sent, _ := pick.Pick(pick.Input{Parcels: parcels})
        price, _ := fare.Fare(fare.Input{Used: sent})
        fmt.Printf("%s\\n%s\\n", fare.VehicleLabel(sent), fare.BandLabel(price))
    }
    if pick.CraftBike >= fare.VehicleVan { panic("order") }
}
"""
GO_MOD = "module caller\ngo 1.21\n" + "".join(
    f"require {name} v0.0.0\nreplace {name} => ./{name}\n"
    for name in ("fare", "pick", "fleetenums")
)
SWIFT = """
for sent in [try pick(parcels: 1), try pick(parcels: 9)] {
    print(Fare.vehicleLabel(sent))
    print(Fare.bandLabel(try fare(used: sent)))
}
precondition(Pick.Craft.bike < Fare.Vehicle.van && Fare.Band.dear > .cheap)
"""
JAVA = """
public class Caller {
    public static void main(String[] args) throws Exception {
        var out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (FleetEnums.Craft sent : java.util.List.of(Pick.pick(1), Pick.pick(9))) {
            out.println(Fare.vehicleLabel(sent) + "\\n" + Fare.bandLabel(Fare.fare(sent)));
        }
    }
}
"""
CALLERS = {  # a toolchain, the caller's files, and the commands that build and run it
    "python": ("python", {"caller.py": PYTHON}, "python3 -X utf8 caller.py"),
    "javascript": ("node", {"caller.mjs": SCRIPT.replace("EXT", "mjs")}, "node caller.mjs"),
    "typescript": (
        "typescript",
        {"caller.ts": SCRIPT.replace("EXT", "js")},
        "tsc --strict --target es2020 --module commonjs --skipLibCheck caller.ts; node caller.js",
    ),
    "rust": ("rust", {"main.rs": RUST}, "rustc --edition 2021 -D warnings main.rs; ./main"),
    "ruby": ("ruby", {"caller.rb": RUBY}, "ruby -w caller.rb"),
    "php": ("php", {"caller.php": PHP}, "php -n caller.php"),
    "go": ("go", {"main.go": GO, "go.mod": GO_MOD}, "go build -buildvcs=false; ./caller"),
    "swift": (
        "swift",
        {"main.swift": SWIFT},
        "swiftc -wmo main.swift fare.swift pick.swift fleet_enums.swift -o main; ./main",
    ),
    "java": ("java", {"Caller.java": JAVA}, "javac -encoding UTF-8 Caller.java; java Caller"),
}


@pytest.fixture(scope="module")
def side_by_side(tmp_path_factory):
    out = tmp_path_factory.mktemp("pair")
    rules = [PAIR / "pick.rule", PAIR / "fare.rule"]
    done = CliRunner().invoke(command, [*map(str, rules), "--out", str(out), "--extra", "runner"])
    assert done.exit_code == 0, done.output
    return out


@pytest.mark.toolchain
@pytest.mark.parametrize("target", SHARING)
def test_one_rules_answer_is_the_others_input(session, side_by_side, target):
    toolchain, caller, commands = CALLERS[target]
    folder = side_by_side / target
    paths = filter(Path.is_file, folder.rglob("*"))
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    files |= {name: text.encode() for name, text in caller.items()}
    lines = printed(session, toolchain, files, *(each.split() for each in commands.split(";")))
    assert lines == [BIKE, "Good value", "van", "dear"]


@pytest.mark.process
def test_python_finds_the_shared_module_inside_a_package(side_by_side):
    program = "from python import fare, pick; print(fare.fare(pick.pick(9)).value)"
    assert subprocess.check_output([sys.executable, "-Bc", program], cwd=side_by_side) == b"dear\n"


@pytest.mark.parametrize("target", SHARING)
def test_the_shared_module_is_the_same_from_every_rule_and_belongs_to_none(target):
    results = map(checked_composed, ("passes", "shared_machine"))
    one, other = (generate(result.rule, result.verdicts, target) for result in results)
    paths = shared_paths(target, ["fleet"])
    assert one.keys() & other.keys() == {*paths, *types_paths(target)}
    for path in paths:
        assert one[path] == other[path] and is_generated(one[path])
        assert (alias_in(one[path]), shared_in(one[path])) == (None, "fleet")
    own = next(iter(one.values()))
    assert (alias_in(own), shared_in(own), imports_in(own)) == ("passes", None, ["fleet"])


def test_a_plan_has_the_display_names(side_by_side):
    plan = imported(side_by_side / "numpy" / "rulec_np.py").load(
        side_by_side / "numpy" / "fare.json"
    )
    assert plan.labels["vehicle"] == {"bike": BIKE, "van": "van", "class": "Lorry"}


def test_a_component_gives_the_display_names(side_by_side):
    store = Store()
    component = Component.from_file(store.engine, side_by_side / "wasm" / "fare.component.wasm")
    instance = Linker(store.engine).instantiate(store, component)
    rule = instance.get_export_index(store, "rulec:fare/rule")
    label = instance.get_func(store, instance.get_export_index(store, "vehicle-label", rule))
    for value, expected in ("bike", BIKE), ("van", "van"), ("class", "Lorry"):
        assert label(store, value) == expected
        label.post_return(store)


@pytest.mark.toolchain
def test_postgres_gives_the_display_names(side_by_side, psql):
    script = (side_by_side / "sql" / "fare_function.sql").read_text("utf-8")
    done = psql(f"{script}SELECT fare_vehicle_label(it) FROM unnest('{{bike,van,Van}}'::text[]) it")
    assert done.stdout.decode().splitlines() == [BIKE, "van", ""], done.describe()


def test_a_rule_with_the_name_of_a_module_that_it_imports_is_declined():
    text = (PAIR / "pick.rule").read_bytes().replace(b"rule pick", b"rule FleetEnums")
    result = check(text, files_beside(PAIR / "any.rule"))
    program = lower(result.rule, result.verdicts)
    declined = [it for it in TARGETS if isinstance(target_files(program, it), Declined)]
    assert declined == SHARING
