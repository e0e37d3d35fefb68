"""A form for each command: its fields from a schema, their checks, and their widgets."""
