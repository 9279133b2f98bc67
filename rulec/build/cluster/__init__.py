"""Runs jobs on Dask distributed. `client` is the run's side, and `remote` each worker's."""
