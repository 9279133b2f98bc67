"""Decision tables in the OMG's Decision Model and Notation, versions 1.1 to 1.5."""
