"""JSON Schema and OpenAPI contracts, in JSON or YAML."""
