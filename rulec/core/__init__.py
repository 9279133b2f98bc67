"""The typed rule. Data only, and free of positions and comments, so its digest is its meaning."""
