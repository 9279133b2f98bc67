"""`rulec run`: answers calls that people give, and says how.

entries   values as a rule writes them
records   a call that generated code logged
cases     a CSV file with a call in each row
reply     the answer to one call, with its working, as a document and as JSON
"""
