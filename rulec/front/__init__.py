"""The front end: from the text of a rule file to its core and its origin."""
