"""SQL: one query for PostgreSQL and SQLite, the same query as a function, and their runners."""
