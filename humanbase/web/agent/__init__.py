"""A model that does web tasks by reading the page's accessibility tree."""
