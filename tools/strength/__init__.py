"""How many small faults in a rule its vectors notice. internals/vectors.md defines the measure."""
