"""Guards for xlsx and docx files, which are zip archives of XML, before a library loads them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from defusedxml import DefusedXmlException, ElementTree

from rulec.documents.errors import Refused

_MOST_BYTES = 64 << 20
_MOST_PARTS = 10_000
_MOST_TAGS = 5_000_000  # each costs a library a hundred bytes or more
_MOST_RATIO = 100
_SMALL_BYTES = 8 << 20  # below this, any ratio is harmless


@contextmanager
def office_file(data: bytes, kind: str) -> Iterator[io.BytesIO]:
    with damage_refused(kind), ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about features that are not loaded, such as charts
        _check_sizes(archive.infolist())
        yield _unpacked(archive)


@contextmanager
def damage_refused(kind: str) -> Iterator[None]:
    """Whatever a library raises in the block about a damaged file becomes a Refused."""
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        causes = "it is damaged, has a password, or is in another format"
        raise Refused(f"it cannot be read as {kind}: {causes} ({error})") from None


def _check_sizes(parts: list[ZipInfo]) -> None:
    size, packed = sum(p.file_size for p in parts), sum(p.compress_size for p in parts)
    if size > min(_MOST_BYTES, max(_SMALL_BYTES, _MOST_RATIO * packed)):
        limit = f"{_MOST_BYTES >> 20} MiB or {_MOST_RATIO} times its size"
        raise Refused(f"it unpacks to over {limit}, like a zip bomb")
    if len(parts) > _MOST_PARTS:
        raise Refused(f"it has over {_MOST_PARTS:,} parts, like a zip bomb")
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise Refused("it is compressed by a method that Office files do not use")


def _unpacked(archive: ZipFile) -> io.BytesIO:
    """The same parts, uncompressed. `ZipFile.read` would inflate one past its declared size."""
    unpacked, tags = io.BytesIO(), 0
    with ZipFile(unpacked, "w") as stored:
        for part in archive.infolist():
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            _refuse_doctype(part.filename, content)
            if (tags := tags + content.count(b"<")) > _MOST_TAGS:
                raise Refused(f"it has over {_MOST_TAGS:,} tags, like an XML bomb")
            stored.writestr(part.filename, content)
    return unpacked


def _refuse_doctype(name: str, content: bytes) -> None:
    with suppress(ElementTree.ParseError):  # not XML: a picture
        try:
            next(ElementTree.iterparse(io.BytesIO(content), ("start",), forbid_dtd=True))
        except DefusedXmlException:
            raise Refused(f"{name} has a DOCTYPE, like an XML bomb") from None
