"""How many small faults in a rule its vectors notice. docs/vectors.md defines the measure."""
