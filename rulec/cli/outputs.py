"""Recognises the vector files that rulec wrote in an --out folder."""

from pathlib import Path


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def is_vector_file(path: Path) -> bool:
    from rulec.vectors import recognising

    return recognising.is_vector_file(path.name, lambda name: content_of(path.with_name(name)))
