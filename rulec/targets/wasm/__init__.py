"""WebAssembly: a core module, and a component that gives it the types of a WIT interface."""
