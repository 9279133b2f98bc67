"""`rulec import --update`: a three-way merge of a rule with the earlier and the new draft."""
