"""Model-checks the generated Rust, with a tool that shares no code with rulec."""
