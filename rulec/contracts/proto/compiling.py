"""A .proto file and its imports to descriptors, by the real protoc."""

import hashlib
import posixpath
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from protovalidate._gen.buf.validate import validate_pb  # it ships no validate.proto

from rulec.contracts.contract import Unreadable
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
    def __init__(self, name: str, read: Callable[[str], bytes]) -> None:
        sources, self.digests = _gathered(name, read)
        compiled = _compiled(sources)
        self.pool = descriptor_pool.DescriptorPool()
        for file in compiled.file:
            self.pool.Add(file)
        self.package = compiled.file[-1].package

    def named(self, find: Callable[[str], Any], name: str) -> Any | None:
        """The name may leave out the file's package."""
        for candidate in name, f"{self.package}.{name}":
            try:
                return find(candidate)
            except KeyError:
                continue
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


def _gathered(name: str, read: Callable[[str], bytes]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The sources by the names that imports use, and the digests by path from the rule.

    An import is looked for beside the file, and in each folder above it that its path names.
    """
    roots = [str(root) for root in PurePosixPath(name).parents]
    sources = {f"_/{posixpath.basename(name)}": read(name)}
    digests = {name: hashlib.sha256(*sources.values()).hexdigest()}
    waiting = [*sources.values()]
    for source in waiting:
        for found in filter(None, _COMMENT_OR_IMPORT.findall(source)):
            imported = found.decode(errors="replace")
            if imported in sources or imported.startswith(_PROVIDED):
                continue
            if len(sources) == _MOST_FILES:
                raise Unreadable(say("it imports more than {count} files", count=_MOST_FILES))
            path, sources[imported] = _imported(imported, roots, read)
            digests[path] = hashlib.sha256(sources[imported]).hexdigest()
            waiting.append(sources[imported])
    return sources, digests


def _imported(name: str, roots: list[str], read: Callable[[str], bytes]) -> tuple[str, bytes]:
    found: dict[bytes, str] = {}
    if posixpath.normpath(f"/{name}") == f"/{name}" and name[0] != "/" and "\0" not in name:
        for path in (posixpath.normpath(f"{root}/{name}") for root in roots):
            with suppress(OSError):
                found.setdefault(read(path), path)
    if len(found) > 1:  # only the service's own build knows which
        paths = ", ".join(found.values())
        raise Unreadable(say("its import of {name} may be any of {files}", name=name, files=paths))
    for source, path in found.items():
        return path, source
    note = say("It was looked for under: {folders}.", folders=", ".join(roots))
    raise Unreadable(say("its import of {name} is not found", name=name), note)


def _compiled(sources: dict[str, bytes]) -> descriptor_pb2.FileDescriptorSet:
    validate = descriptor_pb2.FileDescriptorProto.FromString(validate_pb.desc().proto.to_binary())
    with tempfile.TemporaryDirectory(prefix="rulec-proto-") as scratch:
        for name, source in sources.items():
            Path(scratch, "in", name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, "in", name).write_bytes(source)
        provided = descriptor_pb2.FileDescriptorSet(file=[*_well_known(validate), validate])
        Path(scratch, "provided").write_bytes(provided.SerializeToString())
        command = [sys.executable, "-c", _PROTOC, "-Iin", f"-I{files('grpc_tools') / '_proto'}"]
        command += [
            "--descriptor_set_in=provided",
            "--include_imports",
            "-oout",
            next(iter(sources)),
        ]
        try:
            ran = subprocess.run(command, cwd=scratch, capture_output=True, timeout=_MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise Unreadable(say("protoc did not finish with it")) from None
        if ran.returncode:
            lines = ran.stderr.decode(errors="replace").splitlines()
            errors = [
                line.removeprefix("in/").removeprefix("_/")
                for line in lines
                if "warning:" not in line
            ]
            notes = (say("{text}", text=line) for line in errors[:5])
            raise Unreadable(say("protoc refuses it"), *notes)
        return descriptor_pb2.FileDescriptorSet.FromString(Path(scratch, "out").read_bytes())


_PROTOC = "import sys, grpc_tools.protoc as p; sys.exit(p.main(['protoc', *sys.argv[1:]]))"


def _well_known(
    file: descriptor_pb2.FileDescriptorProto,
) -> list[descriptor_pb2.FileDescriptorProto]:
    modules = (
        import_module(name.removesuffix(".proto").replace("/", ".") + "_pb2")
        for name in file.dependency
    )
    return [
        descriptor_pb2.FileDescriptorProto.FromString(m.DESCRIPTOR.serialized_pb) for m in modules
    ]
