"""A compiler and build pipeline for table-shaped business rules."""

__version__ = "0.1.0"
