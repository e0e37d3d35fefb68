"""Web results that outside agents produced, and that were graded elsewhere."""
