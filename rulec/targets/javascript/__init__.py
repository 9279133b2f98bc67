"""JavaScript: the TypeScript target's files as ES modules, with the types erased."""
