"""Writes the Rust with which the runner takes a typed value out of JSON."""

from rulec.lower.ports import Parameter
from rulec.targets.rust.spelling import RustSpelling

_ACCESSORS = {"int": "integer", "bool": "boolean", "string": "string", "enum": "string"}


class Reading:
    """The rule's module is `rule` here."""

    def __init__(self, spell: RustSpelling) -> None:
        self.spell = spell

    def take(self, port: Parameter, attempt: str, owned: bool = False) -> str:
        """Code for the value that `attempt` holds, or else for one that passes the port's check."""
        what = self.spell.string(port.refusal)
        return self.spell.call("json_reader.take", [attempt, self._stand_in(port, owned), what])

    def member(self, port: Parameter, record: str, owned: bool = False) -> str:
        """The same, for the port's own key in a JSON object."""
        lookup = f"{record}.get({self.spell.string(port.name)})"
        return self.take(port, self.attempt(port, lookup, owned), owned)

    def attempt(self, port: Parameter, lookup: str, owned: bool = False) -> str:
        """Code for Some(value), or for None if `lookup` is not of the port's type."""
        calls = ".date()" if port.is_date else f".{_ACCESSORS[port.type.kind]}()"
        if port.type.enum:
            calls += f".and_then(rule::{self.spell.names.enum[port.type.enum]}::parse)"
        elif unit := self.spell.names.unit[port]:
            calls += f".map(rule::{unit})"
        elif owned and port.type.kind == "string":
            calls += ".map(String::from)"
        return f"{lookup}.optional(|json| json{calls})" if port.type.optional else lookup + calls

    def _stand_in(self, port: Parameter, owned: bool) -> str:
        value = self.spell(self.spell.stand_in(port))
        if port.type.optional:
            return value
        if unit := self.spell.names.unit[port]:
            return f"rule::{unit}({value})"
        if port.type.enum:
            return f"rule::{value}"
        return "String::new()" if owned and port.type.kind == "string" else value
