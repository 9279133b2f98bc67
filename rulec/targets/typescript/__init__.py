"""TypeScript: a module, its runner and its MCP server. JavaScript is the same without types."""
