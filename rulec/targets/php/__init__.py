"""PHP: a namespace of typed functions, and its runner."""
