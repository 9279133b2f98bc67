"""Calls the Wasm component through its WIT types, by the wasmtime package.

The calls are made in a child process, with this file as its script, so that a hang can be stopped.
"""

import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the child would be slow to import them
    from rulec.toolchains import Completed, Environment

TIMEOUT = 120.0

_PREAMBLE_BYTES = 8
_CUSTOM_SECTION, _CORE_MODULE_SECTION = 0, 1
_WIRE_NAME = b"\x0arulec:wire"  # with its length
_TYPE_PARTS = {
    "ListType": ["element"],
    "OptionType": ["payload"],
    "RecordType": ["fields"],
    "ResultType": ["ok", "err"],
    "VariantType": ["cases"],
}


def run(alias: str, environment: "Environment", lines: bytes) -> "Completed":
    return environment.run(["python3", "-P", __file__, alias], stdin=lines, timeout=TIMEOUT)


def _sections(component: bytes) -> Iterator[tuple[int, bytes]]:
    at = _PREAMBLE_BYTES
    while at < len(component):
        kind, size = component[at], 0
        for shift in range(0, 35, 7):  # LEB128
            at += 1
            size |= (component[at] & 0x7F) << shift
            if component[at] < 0x80:
                break
        yield kind, component[at + 1 : at + 1 + size]
        at += 1 + size


def _wire_description(alias: str, component: bytes) -> bytes:
    """Only the component is called, so the other two files must be the very module inside it."""
    from wasmtime import wat2wasm

    sections = list(_sections(component))
    module = Path(f"{alias}.wasm").read_bytes()
    if wat2wasm(Path(f"{alias}.wat").read_bytes()) != module:
        sys.exit(f"{alias}.wat does not assemble to {alias}.wasm; generate them again")
    if (_CORE_MODULE_SECTION, module) not in sections:
        sys.exit(f"{alias}.component.wasm does not hold {alias}.wasm; generate them again")
    for kind, content in sections:
        if kind == _CUSTOM_SECTION and content.startswith(_WIRE_NAME):
            return content.removeprefix(_WIRE_NAME)
    sys.exit(f"{alias}.component.wasm has no section rulec:wire; generate it again")


def _remember_types() -> None:
    """The binding would read each type's parts again for each value, which is most of a call."""
    from wasmtime import component

    for kind, parts in _TYPE_PARTS.items():
        for part in parts:
            remembered = cached_property(getattr(getattr(component, kind), part).fget)
            remembered.__set_name__(getattr(component, kind), part)
            setattr(getattr(component, kind), part, remembered)


def _answer_lines(alias: str) -> None:
    import json

    from wasmtime import Config, Engine, Store
    from wasmtime.component import Component, Linker, Record, Variant

    # From its folder, as importing it through the package would load every target's descriptor.
    sys.path.append(str(Path(__file__).parent))
    calls = import_module("component_calls")
    _remember_types()
    config = Config()
    config.cranelift_opt_level = "none"  # compiling takes longer than running
    store = Store(Engine(config))
    content = Path(f"{alias}.component.wasm").read_bytes()
    instance = Linker(store.engine).instantiate(store, Component(store.engine, content))
    wire = json.loads(_wire_description(alias, content))
    interface = instance.get_export_index(store, wire["export"])

    @cache
    def exported(name: str) -> Any:
        index = instance.get_export_index(store, name, interface)
        function: Any = index and instance.get_func(store, index)
        if not function:
            sys.exit(f"{alias}.component.wasm does not export {name}")
        # The binding would read the signature again at each call, which is slower than the call.
        declared = function.type(store)
        signature = SimpleNamespace(params=declared.params, result=declared.result)
        function.type = lambda _: signature
        return function

    def result_of(name: str, takes_record: bool, arguments: list[Any]) -> Any:
        if takes_record:
            vars(record := Record()).update(zip(wire["labels"], arguments, strict=True))
            arguments = [record]
        result = (function := exported(name))(store, *arguments)
        function.post_return(store)
        return result

    def call(arguments: list[Any]) -> Any:
        _, (traced_name, _, takes_record), *_ = wire["functions"]
        traced = result_of(traced_name, takes_record, arguments)
        for name, _, takes_record in (it for it in wire["functions"] if not it[1]):
            plain = result_of(name, takes_record, arguments)
            # The binding tags a result only where the classes of its two cases could be confused.
            plain = plain.payload if isinstance(plain, Variant) else plain
            if plain != (traced.payload.value if traced.tag == "ok" else traced.payload):
                sys.exit(f"{name} and {traced_name} disagree")
        if traced.tag == "ok":
            return traced.payload
        if isinstance(traced.payload, str):
            raise calls.Refused("contradiction", traced.payload)
        raise calls.Refused("input", traced.payload.what)

    caller = calls.Caller(wire, call, Record)
    for line in filter(bytes.strip, sys.stdin.buffer):
        sys.stdout.buffer.write(f"{caller.answer(line)}\n".encode())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    from wasmtime import WasmtimeError

    try:
        _answer_lines(sys.argv[1])
    except (OSError, WasmtimeError) as problem:
        sys.exit(str(problem))
