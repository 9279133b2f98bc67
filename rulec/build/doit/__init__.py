"""Joins the build to doit. `plugins` is the way in; only `private` uses private names of doit."""
