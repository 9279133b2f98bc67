"""A proved rule and its evidence as one JSON object. internals/certificate.md has the format."""

from rulec.certificate.document import certify

__all__ = ["certify"]
