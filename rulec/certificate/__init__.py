"""A proved rule and its evidence as one JSON object. docs/certificate.md specifies the format."""

from rulec.certificate.document import certify

__all__ = ["certify"]
