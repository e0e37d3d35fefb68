"""The CFO simulation as a benchmark: its runs, market, players, results and screens."""
