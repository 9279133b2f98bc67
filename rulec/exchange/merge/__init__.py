"""A three-way merge of the rule as it was exported, the edited workbook and the rule as it is."""
