"""The Wasm files as their users meet them, and that the route tests the component itself."""

import re
import struct

import pytest
import wasmtime
from wasmtime import component

from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets.wasm import routes as wasm_route
from rulec.targets.wasm.statements import Entry
from tests.targets.harness import CASE_NAMES, assert_agrees, case_text, checked, generate, run_files
from tests.targets.test_routes import prepared_codes
from tests.targets.typed_rules import BASKET, BOX_FEE, TYPED_RULES, prepared_text

PAGE = 65536


def files_of(text):
    result = checked(text)
    return generate(result.rule, result.verdicts, "wasm")


def loaded(store, text, alias):
    """The rule's plain function, as a Python one. It could not load if it had imports."""
    code = component.Component(store.engine, files_of(text)[f"{alias}.component.wasm"])
    instance = component.Linker(store.engine).instantiate(store, code)
    name = alias.replace("_", "-")
    interface = instance.get_export_index(store, f"rulec:{name}/rule")
    function = instance.get_func(store, instance.get_export_index(store, name, interface))

    def call(*arguments):
        result = function(store, *arguments)
        function.post_return(store)
        return result

    return call


def line(**changes):
    record = component.Record()
    vars(record).update(fragile=True, code="", note=None, units=1, price=None, grade="gold")
    vars(record).update(changes)
    return record


def test_components_share_a_store_and_refuse_by_themselves():
    store = wasmtime.Store()
    box_fee, basket = loaded(store, BOX_FEE, "box_fee"), loaded(store, BASKET, "basket")
    refusals = [
        box_fee("big", -(2**63)),
        basket(3, True, 2, None, 19800, []),
        basket(1, True, 2, None, 0, []),
        basket(1, True, 2, None, 19800, [line()] * 6),
        basket(1, True, 2, None, 19800, [line(), line(price=10)]),
        basket(1, True, 2, None, 19800, [line(units=5)] * 5),
    ]
    assert [(error.what, error.value) for error in refusals] == [
        ("weight must be an integer from 1 to 30000", -(2**63)),
        ("least must be <= most", None),
        ("day must be a date from 2024-01-01 to 2024-12-31", 0),
        ("lines must have at most 5 elements", 6),
        ("lines.price must be an integer from 0 to 9, or null", 10),
        ("all_units must come to >=0 <=20", None),
    ]
    assert box_fee("big", 900) == 500
    assert basket(1, True, 2, "gold", 19800, [line(code="école"), line(units=3)]) == 104


def test_memory_grows_for_one_call_and_is_used_again():
    store = wasmtime.Store()
    store.set_limits(memory_size=8 * PAGE)
    basket = loaded(store, BASKET, "basket")
    for most in [2, -1] * 20:
        result = basket(1, True, most, None, 19800, [line(code="é" * PAGE)] * 3)
        assert result == 303 if most == 2 else result.value == -1


def test_core_module_refuses_what_no_component_host_would_pass():
    store = wasmtime.Store()
    module = wasmtime.Module(store.engine, files_of(BASKET)["basket.wasm"])
    exports = wasmtime.Instance(store, module, []).exports(store)

    def refusal(rush=1, has_level=1, level=0, length=0):
        basket = exports["rulec:basket/rule#basket"]
        at = basket(store, 1, rush, 2, has_level, level, 19800, 0, length)
        memory = exports["memory"].read(store)
        failed, what, size = struct.unpack_from("<B15xII", memory, at)
        return failed and memory[what : what + size].decode().split()[0]

    assert not refusal()
    assert not refusal(has_level=0, level=77)
    assert refusal(rush=2) == "rush"
    assert refusal(level=2) == refusal(level=-1) == refusal(has_level=2) == "level"
    assert refusal(length=-1) == "lines"


def wit_of(type_):
    """A type of the component, written out without the names that WIT gives to its parts."""
    match type_:
        case component.EnumType():
            return f"{{{','.join(type_.names)},}}"
        case component.RecordType():
            return "{" + "".join(f"{name}:{wit_of(part)}," for name, part in type_.fields) + "}"
        case component.VariantType():
            return "{" + "".join(f"{name}({wit_of(part)})," for name, part in type_.cases) + "}"
        case component.OptionType():
            return f"option<{wit_of(type_.payload)}>"
        case component.ListType():
            return f"list<{wit_of(type_.element)}>"
        case component.ResultType():
            return f"result<{wit_of(type_.ok)},{wit_of(type_.err)}>"
        case component.FuncType():
            parameters = ",".join(f"{name}:{wit_of(part)}" for name, part in type_.params)
            return f"func({parameters})->{wit_of(type_.result)}"
    return type(type_).__name__.lower()


def declared_in(wit):
    """The same, for each type and function of a WIT file."""
    text, declared = re.sub(r"//.*", "", wit).partition("interface rule {")[2], {}
    items = r"(?:enum|record|variant) %?([\w-]+) (\{[^}]*\})|%?([\w-]+): (func[^;]*);"
    for name, body, function, signature in re.findall(items, text):
        compact = re.sub(r"\s", "", body or signature)
        builtin = r"(?!(?:string|bool|s64|u32)[,>)])"
        uses = rf"(?<=[:<(,]){builtin}%?([\w-]+)(?=[,>)])"
        whole = re.sub(uses, lambda use: declared.get(use[1], use[0]), compact)
        is_enum = body and not re.search(r"[:(]", body)
        declared[name or function] = (compact if is_enum else whole).replace("%", "")
    return declared


@pytest.mark.parametrize("name", [*CASE_NAMES, *TYPED_RULES])
def test_wit_declares_what_the_component_exports(name):
    files = {
        path.partition(".")[2]: content
        for path, content in files_of(TYPED_RULES.get(name) or case_text(name)).items()
    }
    engine = wasmtime.Engine()
    type_ = component.Component(engine, files["component.wasm"]).type
    (interface,) = type_.exports(engine).values()
    exported = {name: wit_of(each.ty) for name, each in interface.ty.exports(engine).items()}
    assert declared_in(files["wit"].decode()) == exported
    assert type_.imports(engine) == {}


def test_wit_names_are_escaped_and_distinct():
    wit = files_of(TYPED_RULES["crowded_names"])["Self.wit"].decode()
    words = re.sub(r"//.*", "", wit).split()
    assert {"%option", "%list,", "%record,", "%world:", "%type:"} <= set(words)
    assert {"the-rule-error", "the-traced-output", "self-traced2"} <= set(words)
    assert {"x-y,", "xy2,", "a1,", "a12,", "a13,"} <= set(words)


def run_route(session, edit=lambda files: {}):
    prepared = prepared_text(BOX_FEE)
    files = generate(prepared.rule, prepared.verdicts, "wasm")
    return run_files(session, ROUTES["wasm"], prepared, files | edit(files))


@pytest.mark.process
def test_route_fails_a_component_that_does_not_check(session, monkeypatch):
    monkeypatch.setattr(Entry, "checks", lambda self: [])
    result = run_route(session)
    assert "weight must be" in result.first_diff.expected
    assert '"observed"' in result.first_diff.generated


@pytest.mark.process
def test_route_stops_a_component_that_hangs(session, monkeypatch):
    monkeypatch.setattr(Entry, "checks", lambda self: ["(loop (br 0))"])
    monkeypatch.setattr(wasm_route, "TIMEOUT", 2.0)
    assert "timed out after 2 s" in run_route(session).error


def other_fee(*paths):
    other = BOX_FEE.replace("500円", "501円")
    return lambda files: {path: files_of(other)[path] for path in paths}


@pytest.mark.process
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (other_fee("box_fee.wat"), "box_fee.wat does not assemble to box_fee.wasm"),
        (other_fee("box_fee.wat", "box_fee.wasm"), "does not hold box_fee.wasm"),
        (
            lambda files: {"box_fee.component.wasm": files["box_fee.component.wasm"][:99]},
            "failed to parse",
        ),
    ],
    ids=["wat", "wasm", "cut"],
)
def test_route_fails_files_that_do_not_belong_together(session, edit, message):
    result = run_route(session, edit)
    assert not result.ok
    assert message in result.error
    assert "Traceback" not in result.error


def test_the_component_says_which_rule_answers():
    result = checked(BOX_FEE)
    program, store = lower(result.rule, result.verdicts), wasmtime.Store()
    loaded = component.Component(store.engine, files_of(BOX_FEE)["box_fee.component.wasm"])
    instance = component.Linker(store.engine).instantiate(store, loaded)
    rule, answers = instance.get_export_index(store, "rulec:box-fee/rule"), []
    for name in ("rule-name", "rule-version", "rule-digest"):
        function = instance.get_func(store, instance.get_export_index(store, name, rule))
        answers.append(function(store))
        function.post_return(store)
    assert answers == [program.name, "", program.digest]


@pytest.mark.toolchain
@pytest.mark.parametrize("cell", ['"{}"', 'starts_with "{}"'])
def test_a_text_of_any_length_is_found(session, cell):
    assert_agrees(session, ROUTES["wasm"], prepared_codes(cell, lengths=range(2, 27)))
