"""Runs generated code by each calling route and compares what it prints with the vectors.

The targets' descriptors declare the routes. Importing this package loads no target.
"""

from rulec.descriptors import DESCRIPTORS

ROUTES = {route.id: route for each in DESCRIPTORS.values() for route in each.routes}
"""By id, in the order of reports."""
