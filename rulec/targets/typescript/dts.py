"""Makes a generated TypeScript module into the declarations of its JavaScript twin.

It relies on the templates' layout: one statement to a line, two spaces to a level, and a type on
each exported constant that is not an enum, a literal or another's alias.
"""

import re

_COMMENT = r"(?:/\*\*(?:(?!\*/)[\s\S])*\*/\n|//.*\n)?"
_REWRITES = [
    (rf"^\n{_COMMENT}function .*\n(?:(?: .*)?\n)*?\}}\n", ""),
    (r"^\n(?:const .*\n)+", ""),
    (r"^(export )(function .*) \{\n(?:(?: .*)?\n)*?\}$", r"\1declare \2;"),
    (r"^(  \S.*\).*) \{\n(?:(?:   .*)?\n)*?  \}$", r"\1;"),  # a method
    (r"^export class", "export declare class"),
    (r"^export (const [^:=]+: [^=]+) = .*", r"export declare \1;"),
    (r'^export (const \S+) = (".*");', r"export declare \1: \2;"),
    (r"^export (const \S+) = Object.freeze\(\{$", r"export declare \1: {"),
    (r'^  (\S+: ["\'].*),$', r"  readonly \1;"),
    (r"^\} as const\);", "};"),
    (r"^export (const \S+) = (.*)", r"export declare \1: typeof \2"),
    (r', tag = ""\)(: string;)$', r", tag?: string)\1"),
    (r'^(import .*)\.js";', r'\1.mjs";'),
]


def declarations(module: str) -> str:
    for pattern, replacement in _REWRITES:
        module = re.sub(pattern, replacement, module, flags=re.MULTILINE)
    return module
