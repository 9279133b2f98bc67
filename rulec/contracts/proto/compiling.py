"""Compiles a .proto file and its imports to descriptors, with the real protoc."""

import hashlib
import posixpath
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from protovalidate._gen.buf.validate import validate_pb  # it ships no validate.proto

from rulec.contracts.contract import Unreadable
from rulec.front.resolve import Reader
from rulec.report.finding import say

_PROVIDED = ("google/protobuf/", "buf/validate/validate.proto")
_COMMENT_OR_IMPORT = re.compile(
    rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|\bimport\s+(?:(?:public|weak|option)\s+)?["']([^"'\n]*)["']"""
    rb"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_MOST_FILES = 200
_MOST_SECONDS = 60


class ProtoFile:
    def __init__(self, name: str, read: Reader) -> None:
        texts, self.digests = _gathered(name, read)
        compiled = _compiled(texts)
        self.pool = descriptor_pool.DescriptorPool()
        for file in compiled.file:
            self.pool.Add(file)
        self.package = compiled.file[-1].package

    def named(self, find: Callable[[str], Any], name: str) -> Any | None:
        """The name may leave out the file's package."""
        for candidate in name, f"{self.package}.{name}":
            with suppress(KeyError):
                return find(candidate)
        return None

    def rules(self, descriptor: Any, kind: str, package: str = "buf.validate") -> dict[str, Any]:
        """The Protovalidate option of a field, message or oneof, as protojson."""
        options = descriptor.GetOptions()
        if not (data := options.SerializeToString()):
            return {}
        try:
            extension: Any = self.pool.FindExtensionByName(f"{package}.{kind}")
        except KeyError:
            return {}
        if not extension.message_type:
            return {}
        message_factory.GetMessageClass(extension.message_type)
        parsed = message_factory.GetMessageClass(extension.containing_type).FromString(data)
        rules = parsed.Extensions[extension]
        return json_format.MessageToDict(rules, preserving_proto_field_name=True)


def _gathered(name: str, read: Reader) -> tuple[dict[str, bytes], dict[str, str]]:
    """The texts by the names that imports use, and the digests by path from the rule.

    An import is looked for beside the file, and in each folder above it that its path names.
    """
    roots = [str(root) for root in PurePosixPath(name).parents]
    texts = {f"_/{posixpath.basename(name)}": read(name)}
    digests = {name: hashlib.sha256(*texts.values()).hexdigest()}
    waiting = [*texts.values()]
    for text in waiting:
        for found in filter(None, _COMMENT_OR_IMPORT.findall(text)):
            imported = found.decode(errors="replace")
            if imported in texts or imported.startswith(_PROVIDED):
                continue
            if len(texts) == _MOST_FILES:
                raise Unreadable(say("it imports more than {count} files", count=_MOST_FILES))
            path, texts[imported] = _imported(imported, roots, read)
            digests[path] = hashlib.sha256(texts[imported]).hexdigest()
            waiting.append(texts[imported])
    return texts, digests


def _imported(name: str, roots: list[str], read: Reader) -> tuple[str, bytes]:
    found: dict[bytes, str] = {}
    if posixpath.normpath(f"/{name}") == f"/{name}" and name[0] != "/" and "\0" not in name:
        for path in (posixpath.normpath(f"{root}/{name}") for root in roots):
            with suppress(OSError):
                found.setdefault(read(path), path)
    if len(found) > 1:  # only the service's own build knows which
        paths = ", ".join(found.values())
        raise Unreadable(say("its import of {name} may be any of {files}", name=name, files=paths))
    for text, path in found.items():
        return path, text
    note = say("It was looked for under: {folders}.", folders=", ".join(roots))
    raise Unreadable(say("its import of {name} is not found", name=name), note)


def _compiled(texts: dict[str, bytes]) -> FileDescriptorSet:
    validate = FileDescriptorProto.FromString(validate_pb.desc().proto.to_binary())
    with tempfile.TemporaryDirectory(prefix="rulec-proto-") as scratch:
        for name, text in texts.items():
            Path(scratch, "in", name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, "in", name).write_bytes(text)
        provided = FileDescriptorSet(file=[validate])
        Path(scratch, "provided").write_bytes(provided.SerializeToString())
        command = [sys.executable, "-c", _PROTOC, "-Iin", f"-I{files('grpc_tools') / '_proto'}"]
        command += ["--descriptor_set_in=provided", "--include_imports", "-oout", next(iter(texts))]
        try:
            ran = subprocess.run(command, cwd=scratch, capture_output=True, timeout=_MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise Unreadable(say("protoc did not finish with it")) from None
        if ran.returncode:
            lines = ran.stderr.decode(errors="replace").splitlines()
            errors = [line for line in lines if "warning:" not in line][:5]
            notes = (say("{text}", text=e.removeprefix("in/").removeprefix("_/")) for e in errors)
            raise Unreadable(say("protoc refuses it"), *notes)
        return FileDescriptorSet.FromString(Path(scratch, "out").read_bytes())


_PROTOC = "import sys, grpc_tools.protoc as p; sys.exit(p.main(['protoc', *sys.argv[1:]]))"
