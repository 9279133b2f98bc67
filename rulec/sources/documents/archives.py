"""Guards for xlsx and docx files, which are zip archives of XML, before a library loads them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from defusedxml import DefusedXmlException, ElementTree

from rulec.sources.errors import SourceError

_MOST_BYTES = 64 << 20
_MOST_PARTS = 10_000
_MOST_RATIO = 100
_SMALL_BYTES = 2 << 20  # below this, any ratio is harmless


@contextmanager
def office_file(data: bytes, kind: str) -> Iterator[ZipFile]:
    """Whatever a library raises in the block about a damaged file becomes a SourceError."""
    try:
        with ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about features that are not loaded, such as charts
            _check_sizes(archive.infolist())
            for part in archive.infolist():
                _refuse_doctype(archive, part)
            yield archive
    except SourceError:
        raise
    except Exception as error:
        causes = "it is damaged, has a password, or is in another format"
        raise SourceError(f"it cannot be read as {kind}: {causes} ({error})") from None


def _check_sizes(parts: list[ZipInfo]) -> None:
    """`zipfile` inflates no part past its declared size."""
    size, packed = sum(p.file_size for p in parts), sum(p.compress_size for p in parts)
    if size > min(_MOST_BYTES, max(_SMALL_BYTES, _MOST_RATIO * packed)):
        limit = f"{_MOST_BYTES >> 20} MiB or {_MOST_RATIO} times its size"
        raise SourceError(f"it unpacks to over {limit}, like a zip bomb")
    if len(parts) > _MOST_PARTS:
        raise SourceError(f"it has over {_MOST_PARTS:,} parts, like a zip bomb")
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise SourceError("it is compressed by a method that Office files do not use")


def _refuse_doctype(archive: ZipFile, part: ZipInfo) -> None:
    with archive.open(part) as content, suppress(ElementTree.ParseError):  # not XML: a picture
        try:
            next(ElementTree.iterparse(content, ("start",), forbid_dtd=True))
        except DefusedXmlException:
            raise SourceError(f"{part.filename} has a DOCTYPE, like an XML bomb") from None
