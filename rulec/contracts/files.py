"""Opens the contract files that a rule names, each once. The libraries load only when needed."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from rulec.contracts.contract import Contract, Unreadable
from rulec.diagnostics.finding import say
from rulec.syntax import MAX_FILE_BYTES, tree
from rulec.syntax.faults import Fault
from rulec.syntax.lexer import Token

if TYPE_CHECKING:
    from rulec.contracts.proto.compiling import ProtoFile
    from rulec.contracts.schema.document import Document

_T = TypeVar("_T")


class ContractFiles:
    """Its methods raise E013."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read_any = read
        self._proto, self._document = cache(self._open_proto), cache(self._open_document)

    def contract(self, shape: tree.Shape) -> Contract:
        def opened(name: str) -> Contract:
            if shape.kind == "proto":
                from rulec.contracts.proto.contract import ProtoContract

                return ProtoContract(self._proto(name), shape.selector)
            from rulec.contracts.schema.contract import SchemaContract

            return SchemaContract(name, self._document(name), shape.selector)

        return _or_fault(opened, shape.file)

    def enum_values(self, line: tree.ContractImport) -> list[str]:
        def listed(name: str) -> list[str]:
            if line.kind == "proto":
                from rulec.contracts.proto.contract import proto_enum

                return proto_enum(self._proto(name), line.selector)
            from rulec.contracts.schema.contract import schema_enum

            return schema_enum(self._document(name), line.selector)

        return _or_fault(listed, line.file)

    def _open_proto(self, name: str) -> "ProtoFile":
        from rulec.contracts.proto.compiling import ProtoFile

        return ProtoFile(name, self._read)

    def _open_document(self, name: str) -> "Document":
        from rulec.contracts.schema.document import Document

        return Document(name, self._read(name))

    def _read(self, name: str) -> bytes:
        if len(data := self._read_any(name)) > MAX_FILE_BYTES:
            raise Unreadable(say("{file} is over {count} bytes", file=name, count=MAX_FILE_BYTES))
        return data


def _or_fault(use: Callable[[str], _T], file: Token) -> _T:
    try:
        return use(file.unquoted)
    except OSError as error:
        label = say("it cannot be read: {why}", why=error.strerror or error)
        raise Fault("E013", file.span, label, say("The path is from the rule's folder.")) from None
    except Unreadable as error:
        raise Fault("E013", file.span, error.label, *error.notes) from None
