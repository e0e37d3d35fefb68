"""Figures and the record, laid out for readers: the terminal, the report and the export."""
