"""A person's web tasks: the terminal's side of the linked browser."""
