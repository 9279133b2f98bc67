"""Where fetched files may be written."""

from pathlib import Path

from rulec.documents.errors import Refused
from rulec.paths import as_stored

_NOT_DOCUMENTS = (".rule", ".py")


def document_destination(folder: Path, locator: str) -> Path:
    """Where a download goes. A rule must not be able to replace a hook, a script or a rule."""
    folder = folder.resolve()
    destination = Path(as_stored(folder / locator)).resolve()
    if folder not in destination.parents:
        raise Refused(f"{locator} is outside the rule's folder, so nothing is downloaded to it")
    is_hidden = any(part.startswith(".") for part in destination.relative_to(folder).parts)
    if is_hidden or destination.suffix.lower() in _NOT_DOCUMENTS:
        raise Refused(f"{locator} is hidden, a rule or a script, so it is not downloaded")
    return destination


def copy_destination(base: Path, relative: str) -> Path:
    """`relative` is made by rulec, and only a symbolic link could lead it elsewhere."""
    destination = Path(as_stored(Path(as_stored(base)).resolve() / relative))
    if destination.resolve() != destination:
        raise Refused(f"{relative} leads through a symbolic link, so it is not written")
    return destination
