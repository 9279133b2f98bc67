"""Follows pointers and references through a schema document and the files that it names."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote, urldefrag, urljoin

import referencing.exceptions
import referencing.jsonschema

from rulec.contracts.contract import Unreadable
from rulec.contracts.ordinals import Path, escaped
from rulec.contracts.schema.drafts import LATEST, VALIDATORS, Drafts, is_valid
from rulec.contracts.schema.loading import Loaded
from rulec.front.syntax.faults import nearest
from rulec.report.finding import Prose, abridged, say

if TYPE_CHECKING:
    from referencing._core import Resolver

# References are resolved as URLs. The file's folder lies deep, to leave room for `..`.
_TOP = "file:///_/"
_FOLDER = _TOP + "_/" * 32
_MOST_FILES = 200
_ALL_COMBINATORS = "allOf", "anyOf", "oneOf", "if", "then", "else"
_MALFORMED = AttributeError, TypeError, ValueError  # how the library meets a malformed document


class Schema(NamedTuple):
    contents: Any
    resolver: "Resolver[Any]"


class Document:
    """Another file is read when a reference to it is first followed. A URL is never fetched."""

    def __init__(self, name: str, load: Callable[[str], Loaded]) -> None:
        file = load(name)
        self._name, self._load, self._root = name, load, file.root
        self.digests, self.drafts = {name: file.digest}, Drafts()
        self.unfollowed: dict[str, Prose] = {}  # a note for each such reference
        self._resources: dict[str, Any] = {}  # by path: a reader knows a schema by its identity
        self._draft = self.drafts.add(file, LATEST)
        resource, here = self._resource(name, file), _FOLDER + quote(posixpath.basename(name))
        self._url = urldefrag(urljoin(here, _own_id(resource))).url
        registry: Any = referencing.Registry(retrieve=self._retrieve)  # type: ignore[call-arg]
        self._registry = registry.with_resources([(here, resource), (self._url, resource)])

    def pointed_at(self, pointer: str) -> Any:
        """The leading `#` and `/` may be left out."""
        value = self._root
        for key in _keys(pointer):
            parts = {str(at): v for at, v in enumerate(value)} if isinstance(value, list) else value
            if not isinstance(parts, dict) or key not in parts:
                there = list(parts) if isinstance(parts, dict) else []
                note = say("The keys there are: {keys}.", keys=abridged(there) or "-")
                label = say("the pointer stops at `{key}`", key=key)
                raise Unreadable(label, note, *nearest(key, there))
            value = parts[key]
        return value

    def schema_at(self, pointer: str) -> Schema:
        self.pointed_at(pointer)
        top = Schema({"$ref": _fragment(pointer)}, self._registry.resolver(self._url))
        if (found := self.referred(top)) is None:
            raise Unreadable(say("the pointer does not lead to a schema"))
        return found

    def inner(self, outer: Schema, contents: Any) -> Schema:
        """A schema written inside another. An `$id` in it changes what its references mean."""
        if isinstance(contents, dict) and ("$id" in contents or "id" in contents):
            resource = self._specification(self._draft).create_resource(contents)
            if _own_id(resource):
                return Schema(contents, outer.resolver.in_subresource(resource))
        return Schema(contents, outer.resolver)

    def referred(self, schema: Schema) -> Schema | None:
        reference, why = schema.contents["$ref"], say("there is no schema there")
        try:
            found = schema.resolver.lookup(reference)
            if isinstance(found.contents, dict | bool):
                return Schema(found.contents, found.resolver)
        except (referencing.exceptions.Unresolvable, *_MALFORMED) as error:
            # What `_retrieve` raises comes back wrapped twice.
            if isinstance(cause := error.__cause__ and error.__cause__.__cause__, Unreadable):
                why = cause.label
        note = say("`$ref: {reference}` was not followed: {why}.", reference=reference, why=why)
        self.unfollowed[str(reference)] = note
        return None

    def describing(
        self, root: Schema, path: Path, combinators: tuple[str, ...] = _ALL_COMBINATORS
    ) -> list[Schema]:
        """The schemas of the value at the path, looking through these keywords and `$ref`."""

        def with_parts(schemas: Iterable[Schema], seen: set[int]) -> Iterator[Schema]:
            for schema in schemas:
                contents = schema.contents
                if not isinstance(contents, dict) or id(contents) in seen:
                    continue
                seen.add(id(contents))
                if "$ref" in contents:
                    yield from with_parts(filter(None, [self.referred(schema)]), seen)
                    if max(self.drafts.numbers) < 2019:
                        continue
                yield schema
                for value in map(contents.get, combinators):
                    branches = value if isinstance(value, list) else [value]
                    yield from with_parts((self.inner(schema, each) for each in branches), seen)

        parts = list(with_parts([root], set()))
        for key in path:
            children = (self.inner(part, child_of(part.contents, key)) for part in parts)
            parts = list(with_parts(children, set()))
        return parts

    def accepts(self, pointer: str, message: Any) -> bool:
        url = self._url + _fragment(pointer)
        return is_valid(message, url, self._registry, self._draft, self.drafts.has_old_openapi)

    def _retrieve(self, url: str) -> Any:
        """Under an `$id`, a neighbouring file stands for a URL only if that is its own `$id`."""
        is_file = url.startswith(_TOP)
        if not is_file and not (self._url.startswith("http") and _site(url) == _site(self._url)):
            raise Unreadable(say("only relative paths are followed, and nothing is fetched"))
        folder = _FOLDER if is_file else posixpath.dirname(self._url)
        relative = unquote(posixpath.relpath(f"/{url}", f"/{folder}"))
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self._name), relative))
        if path not in self.digests and len(self.digests) > _MOST_FILES:
            raise Unreadable(say("it imports more than {count} files", count=_MOST_FILES))
        try:
            file = self._load(path)
        except OSError as error:
            why = error.strerror or error
            raise Unreadable(say("{file} cannot be read: {why}", file=path, why=why)) from None
        self.digests[path] = file.digest
        resource = self._resource(path, file)
        if not is_file and urljoin(url, _own_id(resource) or "?") != url:
            raise Unreadable(say("{file} does not have the `$id` {url}", file=path, url=url))
        return resource

    def _resource(self, path: str, file: Loaded) -> Any:
        if path not in self._resources:
            root, draft = file.root, self.drafts.add(file, self._draft)
            if isinstance(root, dict) and draft == self._draft:
                # At a `$schema` the validator swaps itself for one without `is_valid`'s limits.
                root = {key: value for key, value in root.items() if key != "$schema"}
            self._resources[path] = self._specification(draft).create_resource(root)
        return self._resources[path]

    @staticmethod
    def _specification(draft: int) -> Any:
        return referencing.jsonschema.specification_with(VALIDATORS[draft].META_SCHEMA["$schema"])


def properties_of(schema: dict[str, Any]) -> dict[str, Any]:
    declared = schema.get("properties")
    return declared if isinstance(declared, dict) else {}


def listed_under(schema: dict[str, Any], keyword: str) -> list[Any]:
    return schema[keyword] if isinstance(schema.get(keyword), list) else []


def child_of(schema: dict[str, Any], key: str | int) -> Any:
    return schema.get("items") if isinstance(key, int) else properties_of(schema).get(key)


def _own_id(resource: Any) -> str:
    """Empty if it has none, or one that is no URL."""
    try:
        urljoin(_FOLDER, own := resource.id() or "")
    except _MALFORMED:
        return ""
    return str(own)


def _site(url: str) -> list[str]:
    return url.split("/")[:3]


def _keys(pointer: str) -> list[str]:
    text = (unquote(pointer[1:]) if pointer.startswith("#") else pointer).removeprefix("/")
    return [key.replace("~1", "/").replace("~0", "~") for key in text.split("/")] if text else []


def _fragment(pointer: str) -> str:
    return "#" + "".join(f"/{quote(escaped(key))}" for key in _keys(pointer))
