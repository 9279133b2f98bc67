"""The `rulec` command."""
