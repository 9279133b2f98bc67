"""Translates a schema into a condition on ordinals, for where it holds or where it fails."""

import itertools
from collections.abc import Iterator
from typing import Any

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import ANYTHING, NOTHING, Condition, all_of, any_of
from rulec.contracts.contract import MOST_PATHS, Reading
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Path
from rulec.contracts.schema.document import Document, Schema, properties_of
from rulec.contracts.schema.drafts import KEYWORDS, is_nullable
from rulec.contracts.schema.scalars import SCALAR_KEYWORDS, sample, scalar_outcomes
from rulec.solve import Form, facts

_MOST_EXCLUSIVE = 12  # branches of a `oneOf`; a longer one is read as an `anyOf`
_DEEPEST_TEST = 3  # how far below an object of interest an `if` or a `not` is followed


class SchemaReader:
    def __init__(self, document: Document, root: Schema, reading: Reading) -> None:
        self._document, self._root, self._reading = document, root, reading
        self._drafts = document.drafts
        self._known: dict[tuple[int, Path, bool, int], Condition] = {}

    def read(self) -> Condition:
        return self._read(self._root, (), holds=True, reach=0)

    def _read(self, schema: Schema, path: Path, holds: bool, reach: int) -> Condition:
        """For a value that is there. Fields up to `reach` below it bear on those that matter."""
        key = id(schema.contents), path, holds, reach
        if key not in self._known:
            self._known[key] = ANYTHING  # for a schema that refers to itself at the same path
            self._known[key] = self._schema(schema, path, holds, reach)
        return self._known[key]

    def _schema(self, schema: Schema, path: Path, holds: bool, reach: int) -> Condition:
        contents = schema.contents
        if not isinstance(contents, dict):
            return NOTHING if contents is (not holds) else ANYTHING
        if holds and self._reading.for_request:
            self._reading.samples.setdefault(path, {}).update(sample(contents))
        parts = []
        is_only_ref = "$ref" in contents and self._drafts.ignore_siblings_of_ref
        for keyword in (keyword for keyword in contents if keyword in KEYWORDS):
            if self._drafts.enforce(keyword) and (keyword == "$ref" or not is_only_ref):
                parts.append(self._keyword(keyword, schema, path, holds, reach))
            elif not (self._is_flag(keyword, contents) or self._reading.for_request):
                # Some validators enforce it all the same, so it may fail as well as hold.
                why = "beside $ref" if "$ref" in contents else "of another draft"
                parts.append(self._reading.leave_unread(path, f"{keyword} ({why})"))
        whole = all_of(parts) if holds else any_of(parts)
        if is_nullable(contents):
            # Validators differ on whether the other keywords still apply to null.
            return whole | self._reading.at(path, intsets.only(ordinals.NULL))
        return whole

    def _is_flag(self, keyword: str, contents: dict[str, Any]) -> bool:
        """Draft 4's `exclusiveMinimum: true` is read with the bound beside it."""
        is_draft_4 = self._drafts.numbers == {4}
        return is_draft_4 and keyword.startswith("exclusive") and type(contents[keyword]) is bool

    def _keyword(
        self, keyword: str, schema: Schema, path: Path, holds: bool, reach: int
    ) -> Condition:
        value, is_open = schema.contents[keyword], path in self._reading.opened
        among, children = all_of if holds else any_of, self._reading.children
        crossing, testing = max(reach, is_open), max(reach, is_open * _DEEPEST_TEST)

        def part(contents: Any, holds: bool = holds, reach: int = crossing) -> Condition:
            return self._read(self._document.inner(schema, contents), path, holds, reach)

        def others(paths: list[Path]) -> Condition:
            """These may not be all that the keyword covers, so it can fail when they pass."""
            parts = [self._field(schema, value, child, holds, 0) for child in paths]
            return all_of(parts) if holds else ANYTHING

        match keyword, value:
            case "$ref", _ if referent := self._document.referred(schema):
                return self._read(referent, path, holds, reach)
            case "allOf", list():
                return among([part(branch, reach=reach) for branch in value])
            case "anyOf", list() if "discriminator" in schema.contents and not holds:
                return ANYTHING
            case "anyOf", list():
                return (any_of if holds else all_of)([part(branch) for branch in value])
            case "oneOf", list() if (
                len(value) > _MOST_EXCLUSIVE or "discriminator" in schema.contents
            ):
                # With a discriminator, many validators try only the branch that it names.
                self._reading.leave_unread(path, "that only one branch of oneOf holds")
                return any_of([part(branch) for branch in value]) if holds else ANYTHING
            case "oneOf", list():
                return _exactly_one([(part(b, True), part(b, False)) for b in value], holds)
            case "not", _:
                return part(value, not holds, testing)
            case "if", _:
                then, otherwise = (part(schema.contents.get(k, True)) for k in ("then", "else"))
                met, unmet = part(value, True, testing), part(value, False, testing)
                return (met & then) | (unmet & otherwise)
            case "properties", dict():
                return among(
                    [self._field(schema, s, (*path, n), holds, reach) for n, s in value.items()]
                )
            case "additionalProperties", _ if "patternProperties" not in schema.contents:
                declared = properties_of(schema.contents)
                return others([c for c in children(path) if c[-1] != 0 and c[-1] not in declared])
            case "required", list() if all(isinstance(name, str) for name in value):
                return self._required(value, path, holds, reach)
            case "dependentRequired", dict() if all(isinstance(v, list) for v in value.values()):
                return among(list(self._dependents(value, path, holds, crossing)))
            case "items", dict() | bool() if "prefixItems" not in schema.contents:
                return others([child for child in children(path) if child[-1] == 0])
            case "multipleOf", int() if value > 0 and self._reading.for_request:
                return self._multiple(path, value, holds)
        outcomes = scalar_outcomes(keyword, schema.contents, self._reading.words, self._drafts)
        if outcomes is None:
            is_malformed = keyword in SCALAR_KEYWORDS
            return self._reading.leave_unread(
                path, f"{keyword} (malformed)" if is_malformed else keyword
            )
        if not outcomes.is_exact:
            self._reading.leave_unread(path, keyword)
        return self._reading.at(path, outcomes.holding if holds else outcomes.failing)

    def _multiple(self, path: Path, factor: int, holds: bool) -> Condition:
        """Only for a request. A proof would have to branch on it without end."""
        name = ordinals.variable(path)
        self._reading.ties[quotient := f"{name}/~q{factor}"] = ANYTHING
        rest = Form.of(name) - Form.of(quotient) * factor
        if holds:
            exact = Condition(facts=facts(rest, "=", 0))
            return self._reading.not_at(path, ordinals.INTEGERS) | exact
        between = Condition(facts=facts(rest, ">", 0) + facts(rest, "<", factor))
        return self._reading.at(path, ordinals.INTEGERS) & between

    def _field(
        self, outer: Schema, contents: Any, path: Path, holds: bool, reach: int
    ) -> Condition:
        if not self._matters(path, reach > 0):
            return ANYTHING
        inner = self._read(self._document.inner(outer, contents), path, holds, max(reach - 1, 0))
        if holds:
            return self._reading.at(path, ONLY_MISSING) | inner
        return self._reading.not_at(path, ONLY_MISSING) & inner

    def _required(self, names: list[str], path: Path, holds: bool, reach: int) -> Condition:
        reading, parts = self._reading, []
        for name in names:
            needed = reach > 0 or (reading.for_request and path in reading.opened)
            if not self._matters(child := (*path, name), needed) or self._is_exempt(child):
                parts.append(ANYTHING)
            else:
                parts.append((reading.not_at if holds else reading.at)(child, ONLY_MISSING))
        if holds:
            return reading.not_at(path, ONLY_OBJECT) | all_of(parts)
        return reading.at(path, ONLY_OBJECT) & any_of(parts)

    def _is_exempt(self, path: Path) -> bool:
        """OpenAPI 3.0 does not ask a request for a `readOnly` property, even a required one."""
        if not self._drafts.has_old_openapi or self._reading.for_request:
            return False
        parts = self._document.describing(self._root, path)
        return any(part.contents.get("readOnly") for part in parts)

    def _dependents(
        self, needs: dict[str, list[Any]], path: Path, holds: bool, reach: int
    ) -> Iterator[Condition]:
        for name, others in needs.items():
            needed = self._required(list(map(str, others)), path, holds, reach)
            trigger = self._required([name], path, not holds, reach)
            yield trigger | needed if holds else trigger & needed

    def _matters(self, path: Path, is_needed: bool) -> bool:
        if is_needed and path not in self._reading.paths:
            if len(self._reading.paths) < MOST_PATHS:
                self._reading.want(path)
            else:
                self._reading.leave_unread(path[:-1], "properties")
        return path in self._reading.paths


def _exactly_one(branches: list[tuple[Condition, Condition]], holds: bool) -> Condition:
    """Each branch is given as holding and as failing."""
    met, unmet = [branch[0] for branch in branches], [branch[1] for branch in branches]
    if holds:
        return any_of(all_of([one, *unmet[:at], *unmet[at + 1 :]]) for at, one in enumerate(met))
    return any_of([all_of(unmet), *map(all_of, itertools.combinations(met, 2))])
