"""The incremental build: its graph of tasks, their keys and state, and what runs them."""
