"""All that knows about doit. It relies on the internals of the pinned minor version."""
