"""Rust: a module and its runner."""
