"""Runs told again from the record alone, with no engine and no browser."""
