"""A proved rule and its evidence as one JSON object. internals/certificate.md specifies the format."""

from rulec.certificate.document import certify

__all__ = ["certify"]
