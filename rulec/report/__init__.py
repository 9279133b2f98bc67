"""All that rulec says to people: findings, and the documents that its reports are made of.

finding, ledger     a fault in a rule as data, and the one definition of each code
text, json_lines    findings as `rulec check` prints them
wording             sentences in English or Japanese
document, inline    the blocks and the running text of every report
writers/            a document as text, Markdown or HTML
"""
