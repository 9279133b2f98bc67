"""Loads and runs a target's templates."""

import hashlib
import json
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from types import SimpleNamespace
from typing import NoReturn, TypeVar

import jinja2
from jinja2 import Environment, FileSystemLoader, StrictUndefined, nodes
from jinja2.bccache import Bucket, FileSystemBytecodeCache
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension

from rulec.core.refusals import BAD_LINE
from rulec.lower import Program
from rulec.lower.ports import Port
from rulec.targets.header import header_lines
from rulec.targets.scales import PERCENT_REFUSAL, named_refusal, scale_of
from rulec.targets.text import comment, listed, packed
from rulec.targets.units import describe
from rulec.user_cache import private_folder

T = TypeVar("T")

_TYPED = re.compile(r"^ *«[^»]*»\n|«[^»]*»", re.MULTILINE)

_RECORD_CUT = ',"rule":{"name":'
"""A runner leaves out a record's end from here, so that vectors do not name a version."""

# Jinja compares a template's text, but it also compiles in the options, and a filter's result for
# a constant.
_COMPILED_IN = ("rendering.py", "text.py")


class _Kept(FileSystemBytecodeCache):
    """Keeps compiled templates between runs: compiling is most of the time that `gen` takes."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Without the path, so that the folder does not grow with each install."""
        return super().get_cache_key(name)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled_templates() -> _Kept | None:
    identity = hashlib.sha256(jinja2.__version__.encode())
    try:
        for name in _COMPILED_IN:
            identity.update(Path(__file__).with_name(name).read_bytes())
        return _Kept(str(private_folder("templates")), f"{identity.hexdigest()[:16]}-%s")
    except OSError:
        return None


class _Types(Extension):
    """What a template has between « and » is left out unless `spell.typed`.

    If that is whole lines, their margin and line end go with it.
    """

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        guarded = _TYPED.sub(r"{%+ if spell.typed +%}\g<0>{% endif +%}", source)
        return re.sub("[«»]", "", guarded)


class _DirectCalls(CodeGenerator):
    """Jinja sends each call through its context, for features that no template here uses. That
    would be a fifth of the time for a long table.
    """

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.write("environment.globals['call'](")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")


@cache
def _jinja() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        extensions=[_Types],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_compiled_templates(),
    )
    jinja.code_generator_class = _DirectCalls
    jinja.filters.update(comment=comment, listed=listed, describe=describe, each=_each)
    jinja.filters.update(indent=_indent, packed=packed)
    jinja.globals.update(bad_line=BAD_LINE, unknown=unknown, call=operator.call)
    jinja.globals.update(scale_of=scale_of, percent_refusal=PERCENT_REFUSAL, record_cut=_RECORD_CUT)
    jinja.globals.update(named_refusal=named_refusal)
    return jinja


def unknown(operation: object) -> NoReturn:
    """For a walk over the lowered program that meets something which it cannot write."""
    raise NotImplementedError(f"this target cannot write a {type(operation).__name__}")


def _each(items: Iterable[T], function: Callable[[T], str]) -> list[str]:
    """`items | each(f)`: Jinja's own `map` takes only the name of a filter."""
    return [function(item) for item in items]


def _indent(text: str, width: int | str, first: bool = False) -> str:
    """Jinja's own also breaks lines at U+2028 and the like, which would change a string."""
    margin = " " * width if isinstance(width, int) else width
    indented = "\n".join([line and margin + line for line in text.split("\n")])
    return indented if first else indented.removeprefix(margin)


def _kinds(ports: Sequence[Port]) -> set[str]:
    """Which of the ports' kinds occur, and whether `optional` and `list` do."""
    found = {port.kind for port in ports} | {"list" for port in ports if port.is_list}
    return found | {"optional" for port in ports if port.type.optional}


def _record_ending(program: Program) -> str:
    """The last key of a record, which says what answered, and the closing brace."""
    rule = {"name": program.name, "version": program.rule.origin.version or None}
    record = {"rule": rule | {"digest": program.digest}}
    return f",{json.dumps(record, ensure_ascii=False, separators=(',', ':'))[1:]}"


def _about(program: Program) -> dict[str, object]:
    """What every template and macro sees."""
    return {
        "program": program,
        "rule_version": program.rule.origin.version or "",
        "record_ending": _record_ending(program),
        "machine": program.machine,
        "reading": program.reading,
        "received": program.inputs + program.fields,  # every port that a caller fills
        "kinds": _kinds(program.ports),
        "kinds_received": _kinds(program.inputs + program.fields),
        "checks_integers": any(p.type.kind == "int" for p in program.inputs + program.fields),
        "widths": sorted({port.declared.width for port in program.outputs} - {0}),  # of `digits`
        "several": len(program.outputs) > 1,
        "collects": any(port.is_list and not port.column for port in program.outputs),
        "searches": [decide for decide in program.decisions if decide.finders],
    }


def render(template: str, program: Program, marker: str, **context: object) -> bytes:
    """`template` is a path such as "python/module.py.jinja", and `marker` starts a line comment."""
    return render_with(template, header_lines(program), marker, **_about(program) | context)


def render_with(template: str, header: Sequence[str], marker: str, /, **context: object) -> bytes:
    """The template sees nothing but the header and the context."""
    context["header"] = "\n".join(f"{marker} {line}".rstrip() for line in header)
    return _jinja().get_template(template).render(context).encode()


def macros(template: str, program: Program, **context: object) -> SimpleNamespace:
    """Those of the shared statements.jinja, less those that `template` replaces, and its own."""
    write = SimpleNamespace()
    context |= _about(program) | {"write": write}
    shared = _jinja().get_template("statements.jinja").make_module(context)
    own = _jinja().get_template(template).make_module(context | {"shared": shared})
    vars(write).update(vars(shared) | vars(own))
    return write
