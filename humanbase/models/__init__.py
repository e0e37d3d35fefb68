"""Calling models, within a budget and in batches, for any benchmark."""

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
