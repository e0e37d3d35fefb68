"""Instructions, messages and results, set out for a person to read. Nothing is added or left out."""
