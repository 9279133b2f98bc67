"""Model checking of the generated Rust, by a tool that shares no code with rulec."""
