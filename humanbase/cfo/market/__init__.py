"""Real market series: read from files or FRED, and frozen into the study."""
