"""What the type checker and the expansion of sugar share: the scope, literals, units and terms."""
