"""Times generated code against code written by hand, with a folder for each language."""
