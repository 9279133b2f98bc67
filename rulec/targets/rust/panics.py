"""Writes the message of a Rust panic, for the module and for the model checker's probes."""

from rulec.targets.text import quoted


def panic_message(text: str) -> str:
    return quoted(text.replace("{", "{{").replace("}", "}}"))
