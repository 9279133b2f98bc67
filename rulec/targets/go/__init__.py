"""Go: a package and its runner, each a module of its own."""
