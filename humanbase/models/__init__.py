"""Calling models, within a budget and in batches, for any benchmark."""
