"""One writer of documents for each format: text, Markdown and HTML."""
