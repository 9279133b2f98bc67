"""Keeps compiled templates between runs: compiling them is most of the time that `gen` takes."""

import hashlib
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from rulec.user_cache import private_folder

# Jinja compares a template's text, but it also compiles in the options, and a filter's result for
# a constant.
_COMPILED_IN = ("rendering.py", "text.py")


class _Kept(FileSystemBytecodeCache):
    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Without the path, so that the folder does not grow with each install."""
        return super().get_cache_key(name)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def compiled_templates() -> jinja2.BytecodeCache | None:
    identity = hashlib.sha256(jinja2.__version__.encode())
    try:
        for name in _COMPILED_IN:
            identity.update(Path(__file__).with_name(name).read_bytes())
        return _Kept(str(private_folder("templates")), f"{identity.hexdigest()[:16]}-%s")
    except OSError:
        return None
