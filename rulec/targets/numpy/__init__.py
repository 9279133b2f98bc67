"""NumPy: a plan in JSON, the fixed evaluator that runs it a column at a time, and a runner."""
