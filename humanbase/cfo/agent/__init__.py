"""Models, scripts and outside programs that play the CFO simulation."""
