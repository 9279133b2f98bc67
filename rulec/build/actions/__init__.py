"""Holds one module for each stage, with `run(job) -> Result`. None touches the project."""
