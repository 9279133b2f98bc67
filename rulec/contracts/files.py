"""Opens the contract files that a rule names, each once. The libraries load only when needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from rulec.contracts.contract import Contract, Unreadable
from rulec.front.resolve import Reader
from rulec.front.syntax import MAX_FILE_BYTES, tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.report.finding import say

if TYPE_CHECKING:
    from rulec.contracts.proto.compiling import ProtoFile
    from rulec.contracts.schema.loading import Loaded


class ContractFiles:
    """Its methods raise E013."""

    def __init__(self, read: Reader) -> None:
        self._read_any = read
        self._proto, self._loaded = cache(self._open_proto), cache(self._load)

    def contract(self, shape: tree.Shape) -> Contract:
        with blamed_on(shape.file):
            if shape.kind == "proto":
                from rulec.contracts.proto.contract import ProtoContract

                return ProtoContract(self._proto(shape.file.unquoted), shape.selector)
            from rulec.contracts.schema.contract import SchemaContract

            return SchemaContract(shape.file.unquoted, shape.selector, self._loaded)

    def enum_values(self, line: tree.ContractImport) -> list[str]:
        with blamed_on(line.file):
            if line.kind == "proto":
                from rulec.contracts.proto.contract import proto_enum

                return proto_enum(self._proto(line.file.unquoted), line.selector)
            from rulec.contracts.schema.contract import schema_enum

            return schema_enum(line.file.unquoted, line.selector, self._loaded)

    def _open_proto(self, name: str) -> "ProtoFile":
        from rulec.contracts.proto.compiling import ProtoFile

        return ProtoFile(name, self._read)

    def _load(self, name: str) -> "Loaded":
        from rulec.contracts.schema.loading import load

        return load(name, self._read(name))

    def _read(self, name: str) -> bytes:
        if len(data := self._read_any(name)) > MAX_FILE_BYTES:
            raise Unreadable(say("{file} is over {count} bytes", file=name, count=MAX_FILE_BYTES))
        return data


@contextmanager
def blamed_on(file: Token) -> Iterator[None]:
    """Turns whatever makes a contract unusable into an E013 at the token that names it."""
    try:
        yield
    except OSError as error:
        label = say("it cannot be read: {why}", why=error.strerror or error)
        raise Fault("E013", file.span, label, say("The path is from the rule's folder.")) from None
    except RecursionError:
        raise Fault("E013", file.span, say("its references nest too deeply")) from None
    except Unreadable as error:
        raise Fault("E013", file.span, error.label, *error.notes) from None
