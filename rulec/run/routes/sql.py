"""The SQL query on SQLite, through its runner, which is a Python program."""

from rulec.run.route import Route
from rulec.run.routes import python

ROUTE = Route("sql", "runner", "sqlite", python.ROUTE.run, may_decline=True)
