"""Spreadsheets and DMN models to draft rules, and rules back to both. Bytes in, bytes out."""
