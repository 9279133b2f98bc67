"""One module for each stage, with `run(job) -> Result`. They run in worker processes."""
