"""Names that the first release offered here. Their code is in `humanbase.web`."""
