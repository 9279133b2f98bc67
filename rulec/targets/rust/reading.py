"""How the runner takes a typed value out of JSON."""

from rulec.lower.program import Parameter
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

    def member(self, port: Parameter, holder: str, owned: bool = False) -> str:
        """The same, for the port's own key in a JSON object."""
        source = f"{holder}.get({self.spell.string(port.name)})"
        return self.take(port, self.attempt(port, source, owned), owned)

    def attempt(self, port: Parameter, source: str, owned: bool = False) -> str:
        """Code for Some(value), or for None if `source` is not of the port's type."""
        steps = ".date()" if port.is_date else f".{_ACCESSORS[port.type.kind]}()"
        if port.type.enum:
            steps += f".and_then(rule::{self.spell.names.enum[port.type.enum]}::parse)"
        elif unit := self.spell.names.unit[port]:
            steps += f".map(rule::{unit})"
        elif owned and port.type.kind == "string":
            steps += ".map(String::from)"
        return f"{source}.optional(|json| json{steps})" if port.type.optional else source + steps

    def _stand_in(self, port: Parameter, owned: bool) -> str:
        if port.type.optional:
            return "None"
        if port.type.enum:
            enum = next(each for each in self.spell.program.enums if each.name == port.type.enum)
            return f"rule::{self.spell.member(enum.name, enum.names[0])}"
        if port.type.kind == "int":
            low, unit = self.spell.integer(port.low), self.spell.names.unit[port]
            return f"rule::{unit}({low})" if unit else low
        return "false" if port.type.kind == "bool" else "String::new()" if owned else '""'
