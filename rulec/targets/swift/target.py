"""Gives the Swift templates the named form, and the rule's own copy of the types module."""

from rulec.targets.swift.named import NamedForm
from rulec.targets.swift.spelling import SwiftSpelling
from rulec.targets.units import unit_texts


class SwiftTarget(SwiftSpelling):
    def page(self, template: str, **context: object) -> bytes:
        units = self.shared_units(unit_texts(port.declared for port in self.program.ports))
        named = NamedForm(self, "Self." if template == "runner.swift" else self.QUALIFIER)
        return super().page(template, named=named, units=units, **context)
