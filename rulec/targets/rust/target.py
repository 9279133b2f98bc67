"""Lists the files of the Rust target, and writes how its runner takes typed values out of JSON."""

from rulec.core.codec import to_json
from rulec.lower.ports import Parameter
from rulec.targets import File
from rulec.targets.rust.named import NamedForm
from rulec.targets.rust.proof import Harnesses
from rulec.targets.rust.spelling import RustSpelling

_ACCESSORS = {"int": "integer", "bool": "boolean", "date": "date", "time": "time"}


class RustTarget(RustSpelling):
    """In the runner, the rule's module is `rule`."""

    def files(self) -> list[File]:
        alias, proof = self.program.alias, Harnesses(self)
        return [
            *super().files(),
            File(f"{alias}_proof.rs", self.page("proof.rs", proof=proof), "proof"),
            File(f"{alias}_proof.json", to_json(proof.plan()) + b"\n", "proof"),
        ]

    def page(self, template: str, **context: object) -> bytes:
        named = NamedForm(self, "rule::" if template == "runner.rs" else "")
        return super().page(template, named=named, **context)

    def take(self, port: Parameter, attempt: str) -> str:
        """Code for the value that `attempt` holds, or else for one that passes the port's check."""
        what = self.string(port.refusal)
        return self.call("json_reader.take", [attempt, self._substitute(port), what])

    def take_member(self, port: Parameter, record: str) -> str:
        """The same, for the port's own key in a JSON object."""
        lookup = f"{record}.get({self.string(port.name)})"
        return self.take(port, self.attempt(port, lookup))

    def attempt(self, port: Parameter, lookup: str) -> str:
        """Code for Some(value), or for None if `lookup` is not of the port's type."""
        calls = f".{_ACCESSORS.get(port.kind, 'string')}()"
        if port.type.enum:
            calls += f".and_then(rule::{self.names.enum[port.type.enum]}::parse)"
        elif unit := self.names.unit[port]:
            calls += f".map(rule::{unit})"
        elif port.type.kind == "string" and port in self.program.fields:
            calls += ".map(String::from)"
        return f"{lookup}.optional(|json| json{calls})" if port.type.optional else lookup + calls

    def _substitute(self, port: Parameter) -> str:
        value = self(self.stand_in(port))
        if port.type.optional:
            return value
        if unit := self.names.unit[port]:
            return f"rule::{unit}({value})"
        if port.type.enum:
            return f"rule::{value}"
        is_owned = port.type.kind == "string" and port in self.program.fields
        return f"String::from({value})" if is_owned else value
