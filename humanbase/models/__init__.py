"""Calling models, within a budget and in batches, for any benchmark."""

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
