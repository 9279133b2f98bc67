"""One module for each calling route. They are all imported at start-up, so keep imports inside."""
