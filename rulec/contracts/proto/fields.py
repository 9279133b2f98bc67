"""Describes the values that a proto field can hold, as protojson shows them."""

from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.contract import Field
from rulec.contracts.ordinals import ONLY_OBJECT, Words
from rulec.intsets import IntSet

_INT32 = intsets.between(-(2**31), 2**31 - 1)
_INTEGERS = {
    FieldDescriptor.CPPTYPE_INT32: _INT32,
    FieldDescriptor.CPPTYPE_INT64: intsets.between(-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: intsets.between(0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: intsets.between(0, 2**64 - 1),
}
_KINDS = {
    **dict.fromkeys(_INTEGERS, "integer"),
    FieldDescriptor.CPPTYPE_DOUBLE: "number",
    FieldDescriptor.CPPTYPE_FLOAT: "number",
    FieldDescriptor.CPPTYPE_BOOL: "bool",
    FieldDescriptor.CPPTYPE_ENUM: "enum",
    FieldDescriptor.CPPTYPE_STRING: "string",
    FieldDescriptor.CPPTYPE_MESSAGE: "object",
}
_TYPE_NAMES = {
    n: name[5:].lower() for name, n in vars(FieldDescriptor).items() if name[:5] == "TYPE_"
}


def unwrapped(field: Any) -> Any:
    """In protojson, and to Protovalidate, an Int64Value and its like are the value inside."""
    message = field.message_type
    wraps = message and message.file.name == "google/protobuf/wrappers.proto"
    return message.fields[0] if wraps else field


def type_name(field: Any) -> str:
    """Also the name of the Protovalidate rules for it."""
    return _TYPE_NAMES[unwrapped(field).type]


def kind(field: Any) -> str:
    """Of one value, if the field is repeated."""
    return "bytes" if type_name(field) == "bytes" else _KINDS[unwrapped(field).cpp_type]


def members(message: Any) -> dict[str, Any]:
    """Maps are skipped, and protojson does not show the fields of Google's own types."""
    if message is None or message.file.package == "google.protobuf":
        return {}
    return {field.name: field for field in message.fields if not is_map(field)}


def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def declared(field: Any) -> Field:
    keys = tuple(dict.fromkeys([field.name, field.json_name]))
    if field.is_repeated:
        return Field(keys, frozenset(["list"]), may_be_unset=False)
    default = unwrapped(field).default_value if kind(field) not in ("object", "bytes") else None
    if isinstance(default, float):
        default = int(default) if default.is_integer() else None
    enum = field.enum_type
    listed = tuple((value.number, value.name) for value in enum.values) if enum else ()
    kinds = frozenset([kind(field)])
    return Field(keys, kinds, default, field.has_presence, listed, enum.name if enum else "")


def values(field: Any, words: Words) -> IntSet:
    """The ordinals of one value. An open enum takes any number, named or not."""
    match kind(field):
        case "integer":
            return _INTEGERS[unwrapped(field).cpp_type]
        case "enum" if field.enum_type.is_closed:
            return intsets.of(field.enum_type.values_by_number)
        case "string" | "bytes":
            return words.texts
    others = {"enum": _INT32, "number": ordinals.NUMBERS, "bool": ordinals.BOOLS}
    return others.get(kind(field), ONLY_OBJECT)


def default_ordinal(field: Any, words: Words) -> int:
    if field.is_repeated:
        return ordinals.EMPTY_LIST
    if kind(field) in ("object", "bytes"):
        return ordinals.OBJECT if kind(field) == "object" else words.ordinal("")
    ordinal = words.scalar(unwrapped(field).default_value)
    return ordinals.FRACTION if ordinal is None else ordinal
