"""Web tasks as a benchmark: attempts, players, imports, review, results and screens."""
