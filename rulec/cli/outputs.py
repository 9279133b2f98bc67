"""Recognises the vector files that rulec wrote in an --out folder."""

from collections.abc import Mapping
from pathlib import Path


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def is_vector_file(path: Path) -> bool:
    from rulec.vectors import recognising

    return recognising.is_vector_file(path.name, lambda name: content_of(path.with_name(name)))


def with_absent_vectors(alias: str, suite: Mapping[str, bytes]) -> dict[str, bytes | None]:
    """With None for each file that the suite lacks, as an earlier version may have left one."""
    from rulec.vectors import ENDINGS

    return {(name := f"{alias}.{ending}"): suite.get(name) for ending in ENDINGS}
