"""SQL: one query that runs on PostgreSQL and SQLite, and a runner for SQLite."""
