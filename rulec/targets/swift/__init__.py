"""Swift: three functions, a namespace for their types, and a runner."""
